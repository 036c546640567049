use odg::Dataset;
use odg_core::{Control, Error as CoreError, Float, Matrix};
use odg_encode::Features;

use crate::limits::MAX_CLASSES;
use crate::profile::Parsed;
use crate::{Chunk, Class, Options, Profile, Profiler, Reader, Result, Table, Typing, pipeline};

/// A table whose columns are typed and whose rows have classes: ready to be resampled.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Labelled {
    /// The cells.
    table: Table,
    /// How the columns are read, and the classes.
    typing: Typing,
    /// The class number of each row.
    classes: Vec<u32>,
    /// The features of each chunk.
    #[field(skip)]
    features: Vec<Features>,
}

impl Table {
    /// Types the columns, and takes the classes from the label column.
    pub fn labelled(self, options: &Options, control: &Control) -> Result<Labelled> {
        let profiler = Profiler::new(self.header(), options)?;
        Labelled::new(self, &profiler, control)
    }

    /// Types the columns of a table that has no label column. Row `i` has the class
    /// `names[classes[i]]`.
    pub fn with_classes(
        self,
        classes: Vec<u32>,
        names: Vec<String>,
        options: &Options,
        control: &Control,
    ) -> Result<Labelled> {
        CoreError::check_length("labels", self.rows(), classes.len())?;
        if names.len() > MAX_CLASSES {
            let limit = format!("at most {MAX_CLASSES}");
            return Err(CoreError::parameter("classes", limit, names.len()).into());
        }
        let empty =
            |name: String| Class { spelling: name.clone(), name, rows: 0, variants: vec![] };
        let mut all = Vec::from_iter(names.into_iter().map(empty));
        for &class in &classes {
            let unknown = || CoreError::parameter("class", "the position of a name", class);
            all.get_mut(class as usize).ok_or_else(unknown)?.rows += 1;
        }
        let profiler = Profiler::unlabelled(self.header(), options)?;
        let data = Labelled::new(self, &profiler, control)?;
        Ok(Labelled { typing: data.typing.with_classes(all), classes, ..data })
    }
}

impl Reader {
    /// Like [`Table::labelled`] on all the rows, unless they and their features would take more
    /// than `memory` bytes.
    pub fn labelled_within(
        self,
        memory: u64,
        options: &Options,
        control: &Control,
    ) -> Result<Option<Labelled>> {
        let profiler = Profiler::new(self.header(), options)?;
        let profiled =
            self.gather_within(memory, control, |chunks| Profiled::new(chunks, &profiler))?;
        profiled.map(|profiled| Labelled::from_profiled(profiled, &profiler, control)).transpose()
    }
}

/// Chunks that were each profiled while they were still in the cache from being read.
#[derive(Default)]
struct Profiled {
    chunks: Vec<Chunk>,
    parsed: Vec<Parsed>,
    profile: Profile,
}

impl Profiled {
    fn new(
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        profiler: &Profiler,
    ) -> Result<Self> {
        let mut all = Self::default();
        let profile = |chunk| Ok((profiler.profile_and_parse(&chunk)?, chunk));
        pipeline::run(chunks, profile, |((profile, parsed), chunk)| {
            all.chunks.push(chunk);
            all.parsed.push(parsed);
            all.profile.merge(profile)
        })?;
        Ok(all)
    }
}

impl Labelled {
    fn new(table: Table, profiler: &Profiler, control: &Control) -> Result<Self> {
        let profiled = Profiled::new(table.watched("typing", control), profiler)?;
        Self::from_profiled(profiled, profiler, control)
    }

    fn from_profiled(
        Profiled { chunks, parsed, profile }: Profiled,
        profiler: &Profiler,
        control: &Control,
    ) -> Result<Self> {
        let (table, typing) =
            (Table::from_chunks(profiler.header.clone(), chunks)?, profiler.typing(&profile)?);
        let parts = pipeline::map(table.chunks().iter().zip(parsed), |(chunk, parsed)| {
            control.check()?;
            let classes = typing.label().map(|label| label.classes_of(chunk)).transpose()?;
            Ok((typing.features_from(chunk, parsed)?, classes.unwrap_or_default()))
        })?;
        let (features, classes): (_, Vec<_>) = parts.into_iter().unzip();
        Ok(Self { table, typing, classes: classes.concat(), features })
    }

    /// The classes of one of the table's chunks.
    pub(crate) fn classes_in(&self, chunk: &Chunk) -> &[u32] {
        &self.classes[chunk.start as usize..chunk.end() as usize]
    }

    /// The features of one of the table's chunks.
    pub(crate) fn features_in(&self, chunk: &Chunk) -> &Features {
        &self.features[self.table.chunks().partition_point(|other| other.end() < chunk.end())]
    }

    /// The columns that distances are measured on.
    pub fn features(&self) -> Result<Features> {
        let mut whole = self.features[0].clone();
        self.features[1..].iter().try_for_each(|part| whole.append(part))?;
        Ok(whole)
    }

    /// All rows as [`Typing::encoder`] encodes them, one after the other.
    pub fn matrix(&self) -> Result<Vec<f64>> {
        let encoder = self.typing.encoder();
        let mut values = f64::zeros(self.table.rows(), encoder.width())?;
        let mut rest = &mut values[..];
        let parts = self.features.iter().map(|features| {
            (features, rest.split_off_mut(..features.rows() * encoder.width()).unwrap_or_default())
        });
        pipeline::map(parts, |(features, out)| Ok(encoder.encode_into(features, None, out)?))?;
        Ok(values)
    }

    /// The result of [`Self::matrix`] as a data set, with its ranges, rules and class names.
    pub fn dataset<'a>(&'a self, values: &'a [f64]) -> Result<Dataset<'a, f64>> {
        let encoder = self.typing.encoder();
        let data = Dataset::new(Matrix::new(values, encoder.width())?, &self.classes)?;
        let data = data.with_names(&self.typing.class_names()).with_domain(self.domain()?)?;
        Ok(data.with_ranges(encoder.ranges().clone())?)
    }
}
