//! Groups of adjacent 0/1 columns of which no two are set in a row.

use std::ops::Range;

use crate::{Attribute, Copied, Domain, Float, Lineage, Matrix, Rng};

/// A pattern is no accident if at least this many rows would break it, were its columns
/// independent. Chance then explains it six times in a million.
pub const EVIDENCE: f64 = 12.0;

/// What has to be known of a 0/1 column to find the groups.
#[derive(Debug, Clone, Copy, Default)]
pub struct Indicator {
    /// The number of rows in which it is 1.
    pub set: u64,
    /// One plus the position of the last earlier 0/1 column that is 1 in any of those rows, or 0.
    pub overlap: usize,
}

impl Indicator {
    /// The groups, in order, among columns of `rows` rows. `None` is a column with other values.
    pub fn groups(mut columns: Vec<Option<Self>>, rows: u64) -> Vec<Range<usize>> {
        let mut groups = Vec::new();
        // Groups that cover every row go first, so that a rare flag next to one cannot split it.
        for complete in [true, false] {
            let mut start = 0;
            while start < columns.len() {
                let (mut end, mut set_rows, mut set_columns) = (start, 0, 0);
                while let Some(&Some(Self { set, overlap })) = columns.get(end)
                    && overlap <= start
                    && set_rows < rows
                    && (end > start || set > 0)
                {
                    (end, set_rows) = (end + 1, set_rows + set);
                    set_columns += usize::from(set > 0);
                }
                if set_columns > 1 && (set_rows == rows || !complete) {
                    columns[start..end].fill(None);
                    groups.push(start..end);
                    start = end;
                } else {
                    start += 1;
                }
            }
        }
        groups.sort_by_key(|group| group.start);
        groups
    }

    fn of_columns<F: Float>(matrix: Matrix<'_, F>) -> Vec<Option<Self>> {
        let mut columns = vec![Some(Self::default()); matrix.columns()];
        let mut open = Vec::from_iter(0..matrix.columns());
        for row in matrix.iter() {
            let mut last = 0;
            open.retain(|&at| {
                match (row[at].to_f64(), &mut columns[at]) {
                    (0.0, _) => {}
                    (1.0, Some(Self { set, overlap })) => {
                        (*set, *overlap, last) = (*set + 1, last.max(*overlap), at + 1);
                    }
                    (_, column) => *column = None,
                }
                columns[at].is_some()
            });
            if open.len() < 2 {
                return Vec::new();
            }
        }
        columns
    }
}

/// The domain of a matrix in which some groups of columns are one-hot. Other columns are free.
#[derive(Debug, Clone)]
pub struct OneHotGroups {
    attributes: Vec<Attribute>,
}

impl OneHotGroups {
    /// The `groups`, which are in order, among `columns` columns.
    pub fn new(columns: usize, groups: &[Range<usize>]) -> Self {
        Self { attributes: Attribute::all(columns, groups) }
    }

    /// The groups of `matrix` that are no accident, if it has any.
    pub fn find<F: Float>(matrix: Matrix<'_, F>) -> Option<Self> {
        let (columns, rows) = (Indicator::of_columns(matrix), matrix.rows() as f64);
        let mut groups = Indicator::groups(columns.clone(), matrix.rows() as u64);
        groups.retain(|group| {
            let counts = || columns[group.clone()].iter().flatten().map(|of| of.set as f64);
            let set: f64 = counts().sum();
            let overlaps = counts().map(|own| own * (set - own) / rows).sum::<f64>() / 2.0;
            overlaps >= EVIDENCE || (set == rows && rows >= EVIDENCE)
        });
        (!groups.is_empty()).then(|| Self::new(matrix.columns(), &groups))
    }

    fn groups(&self) -> impl Iterator<Item = Range<usize>> {
        self.attributes.iter().filter(|of| of.is_nominal).map(|of| of.columns.clone())
    }
}

impl<F: Float> Domain<F> for OneHotGroups {
    fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    fn conform(&self, rows: &mut [F], lineages: &[Lineage<'_, F>], _: &mut Rng) -> Vec<usize> {
        let rows = rows.chunks_exact_mut((rows.len() / lineages.len().max(1)).max(1)).zip(lineages);
        let blended = rows.filter(|(_, lineage)| lineage.copied == Copied::Nothing);
        blended.for_each(|(row, lineage)| self.settle(row, lineage.template));
        Vec::new()
    }

    fn settle(&self, row: &mut [F], origin: &[F]) {
        self.groups().for_each(|group| row[group.clone()].copy_from_slice(&origin[group]));
    }
}
