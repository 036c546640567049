//! SMOTE-NC and SMOTE-N (Chawla et al., 2002): their distances, and their vote on levels.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use arrow_array::{RecordBatch, UInt32Array};
use arrow_select::take::take;

use odg_core::{Matrix, Points, Ranges, RowId, Scaling, Space};
use odg_encode::Feature;

use super::value_difference::ValueDifference;
use crate::cell::text::factorize;
use crate::{Labelled, Levels, Method, Result, pipeline};

/// Rows as points, with the ranges to scale them by.
pub(super) struct Embedding {
    pub values: Vec<f64>,
    pub ranges: Ranges,
}

impl Embedding {
    /// All of `rows` rows at one point.
    pub fn point(rows: usize) -> Self {
        let mut ranges = Ranges::empty(1);
        ranges.include(&[0.0]);
        Self { values: vec![0.0; rows], ranges }
    }

    pub fn matrix(&self) -> Result<Matrix<'_, f64>> {
        Ok(Matrix::new(&self.values, self.ranges.low().len())?)
    }
}

/// Columns that are voted on together, with a number for each row's cells in them.
pub(super) struct Ballot {
    columns: Vec<usize>,
    pub levels: Vec<u32>,
}

/// A ballot for each category and one-hot group and, for SMOTE-N, every other feature.
pub(super) fn ballots(data: &Labelled, levels: Levels) -> Result<Vec<Ballot>> {
    if levels == Levels::Nearest {
        return Ok(Vec::new());
    }
    let features = data.features()?;
    let mut groups = BTreeMap::<usize, Ballot>::new();
    for ((at, column), feature) in data.typing().feature_columns().zip(features.columns()) {
        if levels == Levels::Smoten || column.kind.is_nominal() {
            let empty = || Ballot { columns: Vec::new(), levels: vec![0; features.rows()] };
            let ballot = groups.entry(column.group.unwrap_or(at)).or_insert_with(empty);
            let key = |row: usize| match feature {
                Feature::Number(values) => (values[row] + 0.0).to_bits(),
                Feature::Category { codes, .. } => codes[row].into(),
            };
            ballot.levels =
                factorize(ballot.levels.iter().enumerate().map(|(row, &level)| (level, key(row))))
                    .1;
            ballot.columns.push(at);
        }
    }
    Ok(groups.into_values().collect())
}

fn rows_by_class(data: &Labelled, rows: impl Iterator<Item = RowId>) -> Vec<Vec<RowId>> {
    let mut members = vec![Vec::new(); data.typing().classes().len()];
    rows.for_each(|row| members[data.classes()[row as usize] as usize].push(row));
    members
}

/// SMOTE-NC's space: within a class, a differing level counts as much as the median of the
/// numeric columns' standard deviations.
pub(super) fn by_median_deviation(data: &Labelled, scaling: Scaling) -> Result<Embedding> {
    let (encoder, mut values) = (data.typing().encoder(), data.matrix()?);
    let widths = Vec::from_iter(encoder.ranges().widths());
    let (mut nominal, mut numeric) = (Vec::new(), Vec::new());
    for ((_, column), span) in data.typing().feature_columns().zip(encoder.spans()) {
        match column.kind.is_nominal() {
            true => nominal.extend(span.clone().filter(|&at| widths[at] > 0.0)),
            false => numeric.push(span.start),
        }
    }
    let mut ranges = encoder.ranges().clone();
    for rows in
        rows_by_class(data, 0..data.classes().len() as RowId).iter().filter(|rows| !rows.is_empty())
    {
        let deviation = |&at: &usize| {
            let unit = widths[at].max(f64::MIN_POSITIVE);
            let cells = || {
                rows.iter().map(|&row| {
                    (values[row as usize * widths.len() + at] - encoder.ranges().low()[at]) / unit
                })
            };
            let mean = cells().sum::<f64>() / rows.len() as f64;
            let variance =
                cells().map(|cell| (cell - mean).powi(2)).sum::<f64>() / rows.len() as f64;
            variance.sqrt() * if scaling == Scaling::MinMax { 1.0 } else { unit }
        };
        let weight = median(numeric.iter().map(deviation).collect()).unwrap_or(1.0) / SQRT_2;
        for &row in rows {
            let row = &mut values[row as usize * widths.len()..][..widths.len()];
            nominal.iter().for_each(|&at| row[at] *= weight);
            ranges.include(row);
        }
    }
    Ok(Embedding { values, ranges })
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some(values.get(values.len() / 2)?.midpoint(values[(values.len() - 1) / 2]))
}

/// Who votes for each of the sorted `rows`: its `k` nearest rows of its own class and, in SMOTE-N,
/// the row itself. `embedding` is that of all rows, unless each class has a space of its own.
pub(super) fn voters(
    data: &Labelled,
    embedding: &Embedding,
    ballots: &[Ballot],
    rows: &[RowId],
    method: &Method,
) -> Result<Vec<Vec<RowId>>> {
    let (k, geometry) = (method.neighbours()?, method.resampler.geometry());
    let by_class =
        (method.levels == Levels::Smoten).then(|| ValueDifference::new(ballots, data.classes()));
    let mut lists = Vec::new();
    let members = rows_by_class(data, 0..data.classes().len() as RowId);
    let classes = members.iter().zip(rows_by_class(data, rows.iter().copied()));
    for (members, queries) in classes.filter(|(_, queries)| !queries.is_empty()) {
        let own = by_class.as_ref().map(|space| space.embed(members)).transpose()?;
        let embedding = own.as_ref().unwrap_or(embedding);
        let (matrix, space) =
            (embedding.matrix()?, Space::new(&embedding.ranges, geometry.scaling, geometry.metric));
        let points = if own.is_some() { matrix.into() } else { Points::select(matrix, members)? };
        let ids =
            points.ids(queries.iter().map(|row| members.partition_point(|other| other < row)));
        let searcher = geometry.index.build(points, &space, method.control())?;
        let hits = searcher.nearest_others(Points::select(matrix, &ids)?, k)?;
        lists.extend(queries.iter().zip(hits.iter()).map(|(&row, hits)| {
            let itself = (own.is_some() || hits.is_empty()).then_some(row);
            (
                row,
                Vec::from_iter(
                    itself.into_iter().chain(hits.iter().map(|hit| members[hit.row as usize])),
                ),
            )
        }));
    }
    lists.sort_unstable();
    Ok(lists.into_iter().map(|(_, voters)| voters).collect())
}

/// Gives each row of `batch` the most frequent levels among its voters; of equally frequent ones,
/// the nearest voter's.
pub(super) fn elect(
    data: &Labelled,
    batch: &RecordBatch,
    ballots: &[Ballot],
    voters: &[Vec<RowId>],
) -> Result<RecordBatch> {
    let elected = pipeline::map(ballots, |Ballot { columns, levels }| {
        let mut votes = vec![0u32; levels.iter().max().map_or(0, |&last| last as usize + 1)];
        let winner = |voters: &Vec<RowId>| {
            let level = |row: &RowId| levels[*row as usize] as usize;
            voters.iter().for_each(|row| votes[level(row)] += 1);
            let winner = voters.iter().copied().min_by_key(|row| Reverse(votes[level(row)]));
            voters.iter().for_each(|row| votes[level(row)] = 0);
            winner.unwrap_or_default()
        };
        let winners = Vec::from_iter(voters.iter().map(winner));
        let mut sorted = winners.clone();
        sorted.sort_unstable();
        sorted.dedup();
        let order = UInt32Array::from_iter_values(
            winners.iter().map(|row| sorted.partition_point(|other| other < row) as u32),
        );
        let cells = |&at: &usize| Ok((at, take(&data.table().gather(at, &sorted)?, &order, None)?));
        columns.iter().map(cells).collect::<Result<Vec<_>>>()
    })?;
    let mut arrays = batch.columns().to_vec();
    elected.into_iter().flatten().for_each(|(at, cells)| arrays[at] = cells);
    Ok(RecordBatch::try_new(batch.schema(), arrays)?)
}
