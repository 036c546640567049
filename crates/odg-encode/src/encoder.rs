use std::ops::{Range, RangeInclusive};

use odg_core::{Attribute, Error, Ranges, Result, RowId, parallel};

use crate::{Feature, Features, Levels, Resolution, Summary};

/// Rows are written in blocks that stay in the cache while each column is copied in.
const VALUES_PER_BLOCK: usize = 1 << 14;

/// A fraction of a column's range that no distance shows, and that is no round number.
const HAIR: f64 = std::f64::consts::PI * 1e-12;

/// What an [`Encoder`] knows of one feature.
#[derive(Debug, Clone, PartialEq)]
pub enum FeatureFit {
    /// A quantity.
    Number {
        /// Its smallest and largest value.
        range: (f64, f64),
        /// What stands in for a missing value.
        fill: f64,
        /// Whether some value is missing.
        has_gaps: bool,
        /// What its type can hold.
        resolution: Resolution,
    },
    /// A category.
    Category(Levels),
}

impl FeatureFit {
    fn of(
        feature: &Feature,
        resolution: Resolution,
        rows: impl ExactSizeIterator<Item = usize>,
    ) -> Self {
        match feature {
            Feature::Number(values) => {
                let count = rows.len() as u64;
                let summary = Summary::of(rows.map(|row| values[row]));
                let (range, fill) = (summary.range(), summary.mean());
                Self::Number { range, fill, has_gaps: summary.count() < count, resolution }
            }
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
            &Self::Number { range: (low, high), fill, .. } => (1, (low.min(fill), high.max(fill))),
            Self::Category(levels) => (levels.width(), levels.range()),
        }
    }
}

/// Turns [`Features`] into rows of a matrix: numbers in their own units, with the mean for a
/// missing one, and categories as [`Levels`] describes.
#[derive(Debug, Clone, PartialEq, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Encoder {
    /// What it knows of each feature.
    fits: Vec<FeatureFit>,
    /// The positions of the features in each one-hot group.
    #[field(skip)]
    groups: Vec<Range<usize>>,
    /// The matrix columns of each feature.
    spans: Vec<Range<usize>>,
    /// The ranges to scale the matrix columns by. For a [`Levels`] code, wider than its values.
    ranges: Ranges,
}

impl Encoder {
    /// An encoder for features that were summarised elsewhere, such as chunk by chunk. `groups`
    /// are as in [`Features::with_one_hot_groups`].
    pub fn new(fits: Vec<FeatureFit>, groups: Vec<Range<usize>>) -> Self {
        let (mut spans, mut low, mut high) = (Vec::new(), Vec::new(), Vec::new());
        for (width, range) in fits.iter().map(FeatureFit::width_and_range) {
            let end = low.len() + width;
            spans.push(low.len()..end);
            low.resize(end, range.0);
            high.resize(end, range.1);
        }
        let mut ranges = Ranges::empty(low.len());
        ranges.include(&low);
        ranges.include(&high);
        Self { fits, groups, spans, ranges }
    }

    /// Learns ranges, means and levels from `rows` alone; `None` is every row.
    pub fn fit(features: &Features, rows: Option<&[RowId]>) -> Result<Self> {
        let count = count(features, rows)?;
        let fit = |(at, feature)| {
            let resolution = features.resolutions.get(at).copied().unwrap_or(Resolution::DOUBLE);
            FeatureFit::of(feature, resolution, (0..count).map(|position| row(rows, position)))
        };
        let columns = features.columns().iter().enumerate();
        let fits = parallel::map(columns, count * features.columns().len(), fit);
        Ok(Self::new(fits, features.groups.clone()))
    }

    /// Moves what stands in for each missing number a hair off the mean, which a cell may equal. A
    /// row of the matrix then shows which of its cells are missing.
    #[must_use]
    pub fn with_marked_gaps(mut self) -> Self {
        for fit in &mut self.fits {
            if let FeatureFit::Number { range: (low, high), fill, has_gaps: true, .. } = fit {
                let width = if high > low { *high - *low } else { fill.abs().max(1.0) };
                let hair = (width * HAIR).max(fill.abs() * 4.0 * f64::EPSILON);
                *fill += if *fill - *low < *high - *fill { hair } else { -hair };
            }
        }
        Self::new(self.fits, self.groups)
    }

    /// The number of matrix columns.
    pub fn width(&self) -> usize {
        self.ranges.low().len()
    }

    /// The features, and the one-hot groups of them, as columns of the matrix.
    pub fn attributes(&self) -> Vec<Attribute> {
        let widen = |Attribute { columns: features, is_nominal }| Attribute {
            is_nominal: is_nominal || matches!(self.fits[features.start], FeatureFit::Category(_)),
            columns: self.spans[features.start].start..self.spans[features.end - 1].end,
        };
        Attribute::all(self.fits.len(), &self.groups).into_iter().map(widen).collect()
    }

    /// Gives `features` the one-hot groups and resolutions that this encoder knows.
    pub fn describe(&self, features: Features) -> Features {
        let resolution = |fit: &FeatureFit| match *fit {
            FeatureFit::Number { resolution, .. } => resolution,
            FeatureFit::Category(_) => Resolution::DOUBLE,
        };
        let resolutions = self.fits.iter().map(resolution).collect();
        features.with_one_hot_groups(self.groups.clone()).with_resolutions(resolutions)
    }

    /// The positions of the features that make up one of its attributes.
    pub fn features_of(&self, attribute: &Attribute) -> RangeInclusive<usize> {
        let feature_at = |column: usize| self.spans.partition_point(|span| span.end <= column);
        feature_at(attribute.columns.start)..=feature_at(attribute.columns.end.saturating_sub(1))
    }

    /// What stands for a missing number in one of its attributes, if any is missing.
    pub fn stand_in(&self, attribute: &Attribute) -> Option<f64> {
        match self.fits.get(*self.features_of(attribute).start())? {
            &FeatureFit::Number { fill, has_gaps: true, .. } if !attribute.is_nominal => Some(fill),
            _ => None,
        }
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
        Error::check_length("features", self.fits.len(), features.columns().len())?;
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
            match (feature, &self.fits[position]) {
                (Feature::Number(values), FeatureFit::Number { fill, .. }) => {
                    for (out, row) in cells {
                        out[span.start] = if values[row].is_nan() { *fill } else { values[row] };
                    }
                }
                (Feature::Category { codes, .. }, FeatureFit::Category(levels)) => {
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
