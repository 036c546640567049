use std::collections::BTreeSet;

/// The result of anything in odg that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. Rows and columns count from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("the data has no rows")]
    NoRows,
    #[error("the data has no feature columns")]
    NoColumns,
    #[error("{values} values do not make whole rows of {columns} columns")]
    Shape { values: usize, columns: usize },
    #[error("{rows} rows are more than the limit of {limit}")]
    TooManyRows { rows: usize, limit: usize },
    #[error("row {row} does not exist: there are {rows} rows")]
    NoSuchRow { row: usize, rows: usize },
    #[error("expected {expected} {what}, but got {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("row {row}, column {column} is {value}; every value must be finite")]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("row {row}, column {column} is {value:e}; magnitudes are limited to {limit:e}")]
    TooLarge { row: usize, column: usize, value: f64, limit: f64 },
    #[error("every row has the class {class}; resampling needs at least two classes")]
    OneClass { class: String },
    #[error("the target for class {class} {problem}")]
    Target { class: String, problem: String },
    #[error("`{name}` must be {expected}, but is {found}")]
    Parameter { name: String, expected: String, found: String },
    #[error("an output of {rows} rows by {columns} columns does not fit in memory")]
    OutputTooLarge { rows: usize, columns: usize },
    #[error("{part}: {problem}")]
    Part { part: String, problem: String },
    #[error("{0}")]
    Recipe(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// A parameter outside its range. `expected` completes the phrase "must be".
    pub fn parameter(name: &str, expected: impl ToString, found: impl ToString) -> Self {
        let (expected, found) = (expected.to_string(), found.to_string());
        Self::Parameter { name: name.to_owned(), expected, found }
    }

    /// A part that failed, or broke its trait's contract.
    pub fn part(part: impl ToString, problem: impl ToString) -> Self {
        Self::Part { part: part.to_string(), problem: problem.to_string() }
    }

    /// A name in a recipe that is not among the `known` ones. The message suggests the nearest.
    pub fn unknown<'a>(what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let mut seen = BTreeSet::new();
        let names = Vec::from_iter(known.into_iter().filter(|known| seen.insert(*known)));
        let name: String = name.chars().take(80).collect();
        let likeness = |known: &str| strsim::jaro_winkler(&name.to_lowercase(), known);
        let nearest = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let hint = nearest.filter(|known| likeness(known) > 0.7);
        let hint = hint.map_or(String::new(), |known| format!(" Did you mean `{known}`?"));
        let choices = match names[..] {
            [] => "There are none".to_owned(),
            _ => format!("Choose from: {}", names.join(", ")),
        };
        Self::Recipe(format!("unknown {what} `{name}`.{hint} {choices}."))
    }

    /// Succeeds when there are as many `what` as expected.
    pub fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }
}
