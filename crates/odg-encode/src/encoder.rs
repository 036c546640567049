use std::ops::Range;

use odg_core::{Attribute, Error, Ranges, Result, RowId, parallel};

use crate::{Feature, Features, Levels, Summary};

/// Rows are written in blocks that stay in the cache while each column is copied in.
const VALUES_PER_BLOCK: usize = 1 << 14;

/// What an [`Encoder`] knows of one feature.
#[derive(Debug, Clone, PartialEq)]
pub enum Domain {
    /// A quantity.
    Number {
        /// Its smallest and largest value.
        range: (f64, f64),
        /// What stands in for a missing value.
        fill: f64,
    },
    /// A category.
    Category(Levels),
}

impl From<&Summary> for Domain {
    fn from(summary: &Summary) -> Self {
        Self::Number { range: summary.range(), fill: summary.mean() }
    }
}

impl Domain {
    fn fit(feature: &Feature, rows: impl Iterator<Item = usize>) -> Self {
        match feature {
            Feature::Number(values) => Self::from(&Summary::of(rows.map(|row| values[row]))),
            Feature::Category { codes, levels } => {
                let (mut seen, mut missing) = (vec![false; *levels], false);
                for row in rows {
                    *seen.get_mut(codes[row] as usize).unwrap_or(&mut missing) = true;
                }
                Self::Category(Levels::new(seen, missing))
            }
        }
    }

    fn width_and_range(&self) -> (usize, (f64, f64)) {
        match self {
            Self::Number { range, .. } => (1, *range),
            Self::Category(levels) => (levels.width(), levels.range()),
        }
    }
}

/// Turns [`Features`] into rows of a matrix: numbers in their own units, with the mean for a
/// missing one, and categories as [`Levels`] describes.
#[derive(Debug, Clone, PartialEq, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Encoder {
    #[field(skip)]
    domains: Vec<Domain>,
    /// The matrix columns of each feature.
    spans: Vec<Range<usize>>,
    /// The ranges to scale the matrix columns by. For a [`Levels`] code, wider than its values.
    ranges: Ranges,
}

impl Encoder {
    /// An encoder for features that were summarised elsewhere, such as chunk by chunk.
    pub fn new(domains: Vec<Domain>) -> Self {
        let (mut spans, mut low, mut high) = (Vec::new(), Vec::new(), Vec::new());
        for (width, range) in domains.iter().map(Domain::width_and_range) {
            let end = low.len() + width;
            spans.push(low.len()..end);
            low.resize(end, range.0);
            high.resize(end, range.1);
        }
        let mut ranges = Ranges::empty(low.len());
        ranges.include(&low);
        ranges.include(&high);
        Self { domains, spans, ranges }
    }

    /// Learns ranges, means and levels from `rows` alone; `None` is every row.
    pub fn fit(features: &Features, rows: Option<&[RowId]>) -> Result<Self> {
        let count = count(features, rows)?;
        let fit = |feature| Domain::fit(feature, (0..count).map(|position| row(rows, position)));
        Ok(Self::new(parallel::map(features.columns(), count * features.columns().len(), fit)))
    }

    /// The number of matrix columns.
    pub fn width(&self) -> usize {
        self.ranges.low().len()
    }

    /// Describes the columns of the matrix of `rows`; `None` is every row.
    pub fn attributes(
        &self,
        features: &Features,
        rows: Option<&[RowId]>,
    ) -> Result<Vec<Attribute>> {
        Error::check_length("features", self.spans.len(), features.columns().len())?;
        let (count, mut attributes, mut first) = (count(features, rows)?, Vec::new(), 0);
        let mut groups = features.groups.iter().filter(|group| !group.is_empty()).peekable();
        while let Some(feature) = features.columns().get(first) {
            let group = groups.next_if(|group| group.start == first);
            let end = group.map_or(first + 1, |group| group.end.min(self.spans.len()));
            let mut imputed = Vec::new();
            for feature in &features.columns()[first..end] {
                if let Feature::Number(values) = feature {
                    let is_missing = |&at: &RowId| values[row(rows, at as usize)].is_nan();
                    imputed.extend((0..count as RowId).filter(is_missing));
                }
            }
            imputed.sort_unstable();
            let is_nominal = group.is_some() || matches!(feature, Feature::Category { .. });
            let columns = self.spans[first].start..self.spans[end - 1].end;
            attributes.push(Attribute { columns, is_nominal, imputed });
            first = end;
        }
        Ok(attributes)
    }

    /// The matrix of `rows`, row after row; `None` is every row.
    pub fn encode(&self, features: &Features, rows: Option<&[RowId]>) -> Result<Vec<f64>> {
        let mut values = vec![0.0; count(features, rows)? * self.width()];
        self.encode_into(features, rows, &mut values)?;
        Ok(values)
    }

    /// Like [`Self::encode`], into a buffer of zeros.
    pub fn encode_into(
        &self,
        features: &Features,
        rows: Option<&[RowId]>,
        zeros: &mut [f64],
    ) -> Result<()> {
        let width = self.width();
        Error::check_length("features", self.domains.len(), features.columns().len())?;
        Error::check_length("values", count(features, rows)? * width, zeros.len())?;
        let (work, block_rows) = (zeros.len(), VALUES_PER_BLOCK.div_ceil(width));
        let blocks = zeros.chunks_mut(block_rows * width).enumerate();
        parallel::try_map(blocks, work, |(block, out)| {
            let first = block * block_rows;
            self.write(features, (first..).map(|position| row(rows, position)), out)
        })?;
        Ok(())
    }

    fn write(
        &self,
        features: &Features,
        rows: impl Iterator<Item = usize> + Clone,
        out: &mut [f64],
    ) -> Result<()> {
        for (position, feature) in features.columns().iter().enumerate() {
            let span = &self.spans[position];
            let cells = out.chunks_exact_mut(self.width()).zip(rows.clone());
            match (feature, &self.domains[position]) {
                (Feature::Number(values), Domain::Number { fill, .. }) => {
                    for (out, row) in cells {
                        out[span.start] = if values[row].is_nan() { *fill } else { values[row] };
                    }
                }
                (Feature::Category { codes, .. }, Domain::Category(levels)) => {
                    cells.for_each(|(out, row)| levels.write(codes[row], &mut out[span.clone()]));
                }
                _ => {
                    let name = &features.names()[position];
                    return Err(Error::parameter(name, "of the kind that was fitted", "another"));
                }
            }
        }
        Ok(())
    }
}

fn count(features: &Features, rows: Option<&[RowId]>) -> Result<usize> {
    let Some(rows) = rows else { return Ok(features.rows()) };
    match rows.iter().map(|&row| row as usize).max() {
        Some(row) if row >= features.rows() => Err(Error::NoSuchRow { row, rows: features.rows() }),
        _ => Ok(rows.len()),
    }
}

#[inline(always)]
fn row(rows: Option<&[RowId]>, position: usize) -> usize {
    rows.map_or(position, |rows| rows[position] as usize)
}
