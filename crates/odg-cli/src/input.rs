//! The flags that say which table to read, and how.

use std::io::stdin;
use std::path::{Path, PathBuf};

use anyhow::Context;
use bytesize::ByteSize;
use clap::ValueHint;
use clap::builder::BoolishValueParser;
use odg_core::Control;
use odg_table::{Encoding, Labelled, Options, ReadOptions, Reader, Typing, stream};

use crate::memory::Budget;
use crate::output::is_standard;

#[derive(Clone, clap::Args)]
pub struct Input {
    /// CSV, TSV, ARFF or KEEL (also gzipped), .xlsx, Parquet, a folder of Parquet files, or - for standard input
    #[arg(value_name = "IN", value_hint = ValueHint::AnyPath)]
    pub path: PathBuf,
    /// The column of classes, by name or by position from 1 [default: the last]
    #[arg(long, value_name = "COL", help_heading = "Table")]
    label: Option<String>,
    /// Carry this column along without measuring distances by it
    #[arg(long, value_name = "COL", help_heading = "Table")]
    ignore: Vec<String>,
    /// Take this column's values as levels, whatever they look like
    #[arg(long, value_name = "COL", help_heading = "Table")]
    categorical: Vec<String>,
    /// Take this column's values as amounts or dates, even if they look like codes or are typed as text
    #[arg(long, value_name = "COL", help_heading = "Table")]
    numeric: Vec<String>,
    /// Keep new rows only to each column's type and range, not to the rules that `odg inspect` lists
    #[arg(long, help_heading = "Table")]
    no_rules: bool,
    /// Whether the first row of a text file names the columns [default: as it looks]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true, help_heading = "Table")]
    header: Option<bool>,
    /// The character between cells, or `tab` or `space` [default: as it looks]
    #[arg(long, value_name = "CHAR", value_parser = separator, help_heading = "Table")]
    separator: Option<u8>,
    /// The encoding of a text file, such as windows-1252 or shift_jis [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding, help_heading = "Table")]
    encoding: Option<&'static Encoding>,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes())
        .ok_or("expected a name such as latin1, windows-1252, utf-16le, shift_jis or gbk")
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        b"space" => Ok(b' '),
        &[byte] => Ok(byte),
        _ => Err("expected one ASCII character, `tab` or `space`"),
    }
}

impl Input {
    /// The input as messages name it.
    pub fn name(&self) -> String {
        if is_standard(&self.path) {
            "standard input".into()
        } else {
            self.path.display().to_string()
        }
    }

    /// Another table that is read in the same way.
    pub fn at(&self, path: &Path) -> Self {
        let mut other = self.clone();
        other.path = path.into();
        other
    }

    pub fn options(&self) -> Options {
        let Self { label, categorical, numeric, ignore, no_rules, .. } = self.clone();
        Options { label, categorical, numeric, ignore, no_rules, ..Options::default() }
    }

    fn read_options(&self) -> ReadOptions {
        ReadOptions { header: self.header, separator: self.separator, encoding: self.encoding }
    }

    /// Opens the input. Unlike [`Self::open`], it does not add the input's name to errors.
    pub fn reader(&self) -> odg_table::Result<Reader> {
        match is_standard(&self.path) {
            true => Reader::new(stdin(), self.read_options()),
            false => Reader::open(&self.path, self.read_options()),
        }
    }

    /// Reads as far as the header.
    pub fn open(&self) -> anyhow::Result<Reader> {
        self.reader().with_context(|| self.name())
    }

    /// Reads the rest and types its columns, unless that would leave less than half of the `budget`
    /// to work in.
    pub fn load_within(
        &self,
        reader: Reader,
        budget: Budget,
        control: &Control,
    ) -> anyhow::Result<Option<Labelled>> {
        let options = self.options();
        budget.confine(reader.header().thread_bytes(), || {
            reader.labelled_within(budget.0 / 2, &options, control).with_context(|| self.name())
        })
    }

    /// Types the columns in a pass of its own, without keeping the rows.
    pub fn typing(&self, budget: Budget, control: &Control) -> anyhow::Result<Typing> {
        let reader = self.open()?;
        budget.confine(reader.header().thread_bytes(), || {
            stream::typing(reader, &self.options(), control).with_context(|| self.name())
        })
    }

    /// Fails for an input that can be read only once.
    pub fn check_reopens(&self) -> anyhow::Result<()> {
        let reopens = !is_standard(&self.path) && (self.path.is_file() || self.path.is_dir());
        anyhow::ensure!(reopens, "a pipe cannot be read in several passes; save it as a file");
        Ok(())
    }

    /// The start of a message about an input that does not fit.
    pub fn too_large(&self, budget: Budget) -> String {
        format!("{} needs more than {} of memory", self.name(), ByteSize(budget.0).display().si())
    }
}
