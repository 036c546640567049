//! SMOTE-NC and SMOTE-N (Chawla et al., 2002): their distances, and their vote on levels.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use arrow_array::{RecordBatch, UInt32Array};
use arrow_select::take::take;

use odg_core::{Matrix, Points, Ranges, RowId, Scaling, Space};
use odg_encode::Feature;

use crate::cell::text::factorize;
use crate::labelled::zeros;
use crate::{Labelled, Levels, Method, Result, pipeline};

/// Rows as points, with the ranges to scale them by.
pub(super) struct Embedding {
    pub values: Vec<f64>,
    pub ranges: Ranges,
}

impl Embedding {
    pub fn matrix(&self) -> Result<Matrix<'_, f64>> {
        Ok(Matrix::new(&self.values, self.ranges.low().len())?)
    }
}

/// Columns that are voted on together, with a number for each row's cells in them.
pub(super) struct Ballot {
    columns: Vec<usize>,
    levels: Vec<u32>,
}

/// A ballot for each category and one-hot group and, for SMOTE-N, every other feature.
pub(super) fn ballots(data: &Labelled, levels: Levels) -> Result<Vec<Ballot>> {
    if levels == Levels::Nearest {
        return Ok(Vec::new());
    }
    let features = data.features()?;
    let mut groups = BTreeMap::<usize, Ballot>::new();
    for ((at, column), feature) in data.plan().feature_columns().zip(features.columns()) {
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
    let mut members = vec![Vec::new(); data.plan().classes().len()];
    rows.for_each(|row| members[data.classes()[row as usize] as usize].push(row));
    members
}

/// SMOTE-NC's space: within a class, a differing level counts as much as the median of the
/// numeric columns' standard deviations.
pub(super) fn by_median_deviation(data: &Labelled, scaling: Scaling) -> Result<Embedding> {
    let (encoder, mut values) = (data.plan().encoder(), data.matrix()?);
    let widths = Vec::from_iter(encoder.ranges().widths());
    let (mut nominal, mut numeric) = (Vec::new(), Vec::new());
    for ((_, column), span) in data.plan().feature_columns().zip(encoder.spans()) {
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

/// SMOTE-N's space: a level lies at the shares that the classes have among its rows. With two
/// classes, neighbours there are those of the value difference metric.
pub(super) fn by_value_difference(data: &Labelled, ballots: &[Ballot]) -> Result<Embedding> {
    let (classes, count) = (data.classes(), data.plan().classes().len());
    let width = ballots.len() * count;
    let mut values = zeros(classes.len(), width)?;
    for (nth, Ballot { levels, .. }) in ballots.iter().enumerate() {
        let mut shares = zeros(levels.iter().max().map_or(0, |&last| last as usize + 1), count)?;
        levels
            .iter()
            .zip(classes)
            .for_each(|(&level, &class)| shares[level as usize * count + class as usize] += 1.0);
        for level in shares.chunks_exact_mut(count) {
            let rows: f64 = level.iter().sum();
            level.iter_mut().for_each(|share| *share /= rows);
        }
        for (row, &level) in values.chunks_exact_mut(width).zip(levels) {
            row[nth * count..][..count].copy_from_slice(&shares[level as usize * count..][..count]);
        }
    }
    let mut ranges = Ranges::empty(width);
    [0.0, 1.0].into_iter().for_each(|bound| ranges.include(&vec![bound; width]));
    Ok(Embedding { values, ranges })
}

/// The `k` nearest rows of its own class for each of the sorted `rows`.
pub(super) fn neighbours(
    data: &Labelled,
    embedding: &Embedding,
    rows: &[RowId],
    method: &Method,
) -> Result<Vec<Vec<RowId>>> {
    let (k, geometry) = (method.neighbours()?, method.resampler.geometry());
    let (matrix, space) =
        (embedding.matrix()?, Space::new(&embedding.ranges, geometry.scaling, geometry.metric));
    let mut lists = Vec::new();
    let members = rows_by_class(data, 0..matrix.rows() as RowId);
    for (members, queries) in members.iter().zip(rows_by_class(data, rows.iter().copied())) {
        if !queries.is_empty() {
            let searcher =
                geometry.index.build(Points::select(matrix, members)?, &space, method.control())?;
            let hits = searcher.nearest_others(Points::select(matrix, &queries)?, k)?;
            lists.extend(queries.iter().zip(hits.iter()).map(|(&row, hits)| {
                (row, Vec::from_iter(hits.iter().map(|hit| members[hit.row as usize])))
            }));
        }
    }
    lists.sort_unstable();
    Ok(lists
        .into_iter()
        .map(|(row, hits)| if hits.is_empty() { vec![row] } else { hits })
        .collect())
}

/// Gives each row of `batch` the most frequent levels among its neighbours; of equally frequent
/// ones, the nearest neighbour's.
pub(super) fn elect(
    data: &Labelled,
    batch: &RecordBatch,
    ballots: &[Ballot],
    neighbours: &[Vec<RowId>],
) -> Result<RecordBatch> {
    let elected = pipeline::map(ballots, |Ballot { columns, levels }| {
        let winner = |voters: &Vec<RowId>| {
            let votes = |row: RowId| {
                voters
                    .iter()
                    .filter(|&&voter| levels[voter as usize] == levels[row as usize])
                    .count()
            };
            voters.iter().copied().min_by_key(|&row| Reverse(votes(row))).unwrap_or_default()
        };
        let winners = Vec::from_iter(neighbours.iter().map(winner));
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
