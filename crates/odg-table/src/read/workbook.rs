//! The first sheet of an Excel workbook as comma-separated text, to be read like any other.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx, XlsxError};
use chrono::NaiveTime;
use foldhash::HashSet;

use crate::cell::text::quote;
use crate::limits::MAX_SHEET_CELLS;
use crate::{Error, Result, Sheet};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// The text of each row of a sheet, and the number of cells in it.
type Lines = Vec<(String, usize)>;

pub(super) fn to_text(bytes: Vec<u8>) -> Result<(String, Sheet)> {
    let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let shown = book.sheets_metadata().iter().filter(|sheet| {
        (sheet.typ, sheet.visible) == (SheetType::WorkSheet, SheetVisible::Visible)
    });
    let names = Vec::from_iter(shown.map(|sheet| sheet.name.clone()));
    for name in &names {
        let lines = lines(&mut book, name)?;
        let width = lines.iter().map(|&(_, cells)| cells).max().unwrap_or(0);
        if lines.iter().filter(|(_, cells)| *cells > 0).count() * width > MAX_SHEET_CELLS {
            return Err(too_large());
        }
        // A cover sheet or a page of notes has no two rows of two cells.
        if lines.iter().filter(|(_, cells)| *cells > 1).count() > 1 {
            let filled = lines.iter().filter(|(_, cells)| *cells > 0);
            let margin =
                filled.map(|(line, _)| line.len() - line.trim_start_matches(',').len()).min();
            let padded = |(line, cells): (String, usize)| match (cells, margin) {
                (1.., Some(margin)) => {
                    format!("{}{}\n", &line[margin..], ",".repeat(width - cells))
                }
                _ => "\n".into(),
            };
            let sheet = Sheet { name: name.clone(), others: names.len() - 1 };
            return Ok((lines.into_iter().map(padded).collect(), sheet));
        }
    }
    Err(Error::Unsupported("no sheet of the workbook holds a table".into()))
}

fn unreadable(error: XlsxError) -> Error {
    Error::Unsupported(format!(
        "the file is a zip archive, but no whole Excel workbook ({error}); unpack it, or save it as \
         .xlsx, CSV or Parquet"
    ))
}

fn too_large() -> Error {
    Error::Unsupported(format!(
        "the sheet spans more than the limit of {MAX_SHEET_CELLS} cells; is there a stray one far \
         to the right?"
    ))
}

/// Reads the cells one by one. Loading the sheet as a dense range could exhaust memory if it has a
/// stray cell in a far corner.
fn lines(book: &mut Workbook, name: &str) -> Result<Lines> {
    const EXCEL_ROWS: u32 = 1 << 20;
    let (mut reader, mut lines, mut total) =
        (book.worksheet_cells_reader(name).map_err(unreadable)?, Lines::new(), 0);
    let (mut midnights, mut timed) = (Vec::new(), HashSet::default());
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(unreadable)? {
        let ((row, column), (text, has_time)) = (cell.pos, spell(&cell.value));
        let fail =
            |problem: &str| Error::Syntax { line: u64::from(row) + 1, problem: problem.into() };
        if cell.formula.is_some() && cell.value == DataRef::Empty {
            return Err(fail(
                "a formula has no stored result; open the workbook in a spreadsheet program, and save it",
            ));
        }
        if text.is_empty() {
            continue;
        }
        if row >= EXCEL_ROWS {
            return Err(fail("it lies past the end of the sheet"));
        }
        lines.resize(lines.len().max(row as usize + 1), Default::default());
        let (line, cells) = &mut lines[row as usize];
        let skipped = (column as usize).checked_sub(*cells);
        let skipped = skipped.ok_or_else(|| fail("its cells are out of order"))?;
        total += skipped + 1;
        if total > MAX_SHEET_CELLS {
            return Err(too_large());
        }
        *line += &",".repeat(skipped + usize::from(*cells > 0));
        *line += &quote(&text, b',');
        *cells += skipped + 1;
        timed.extend((has_time == Some(true)).then_some(column));
        midnights.extend((has_time == Some(false)).then_some((row as usize, line.len(), column)));
    }
    // New cells copy their parent's format, so in a column with times, write out midnight too.
    for (row, end, _) in midnights.into_iter().rev().filter(|(.., column)| timed.contains(column)) {
        lines[row].0.insert_str(end, " 00:00:00");
    }
    Ok(lines)
}

/// A cell's text and, for a date, whether that includes a time.
fn spell(value: &DataRef<'_>) -> (String, Option<bool>) {
    let DataRef::DateTime(days) = value else {
        return (calamine::Data::from(value.clone()).to_string(), None);
    };
    match days.as_datetime().filter(|_| days.is_datetime()) {
        Some(moment) if days.as_f64() < 1.0 => (moment.time().to_string(), None),
        Some(moment) if moment.time() == NaiveTime::MIN => (moment.date().to_string(), Some(false)),
        Some(moment) => (moment.to_string(), Some(true)),
        None => (days.as_f64().to_string(), None),
    }
}
