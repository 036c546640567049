//! Cuts a set of rows in two, through the gap between its groups if a sample shows one.

use odg_core::{Float, Points, RowId, Space, parallel, sum_columns};

/// Up to this many columns, a cut is along one column, which keeps the halves' boxes disjoint. With
/// more, it is along the principal direction, unless the widest column has just two values.
const AXIS_COLUMNS: usize = 12;

/// Reorders `rows` into two non-empty halves, and returns the length of the first.
pub(crate) fn split<F: Float>(points: Points<'_, F>, space: &Space, rows: &mut [RowId]) -> usize {
    let size = (rows.len() / 8).clamp(32, 256).min(rows.len());
    let sample: Vec<RowId> = (0..size).map(|i| rows[i * rows.len() / size]).collect();
    let origin = points.row(sample[0] as usize);
    let spread = centred(points, space, &sample);

    let column = widest_column(&spread, space.columns());
    let value = |row: RowId| points.row(row as usize)[column].to_f64();
    let mut others =
        sample.iter().map(|&row| value(row)).filter(|&other| other != value(sample[0]));
    let is_two_valued = others.next().is_some_and(|second| others.all(|other| other == second));

    if space.columns() <= AXIS_COLUMNS || is_two_valued {
        cut(rows, &sample, 4, value)
    } else {
        let mut direction = principal_direction(&spread, space.columns());
        direction.iter_mut().zip(space.weights()).for_each(|(value, weight)| *value *= weight);
        let key = |row: RowId| project(points.row(row as usize), origin, &direction);
        cut(rows, &sample, space.columns(), key)
    }
}

fn cut(
    rows: &mut [RowId],
    sample: &[RowId],
    cost: usize,
    key: impl Fn(RowId) -> f64 + Sync,
) -> usize {
    let threshold = best_threshold(sample.iter().map(|&row| key(row)).collect());
    let halves = parallel::map(rows.chunks(8192), rows.len() * cost, |chunk| {
        // Both halves keep their order, so that later passes read memory forwards.
        let (mut first, mut second) = (vec![0; chunk.len()], vec![0; chunk.len()]);
        let mut seconds = 0;
        for (seen, &row) in chunk.iter().enumerate() {
            // Writing to both sides spares a branch that no processor could predict.
            (first[seen - seconds], second[seconds]) = (row, row);
            seconds += usize::from(key(row) > threshold);
        }
        first.truncate(chunk.len() - seconds);
        second.truncate(seconds);
        [first, second]
    });
    let first: usize = halves.iter().map(|[first, _]| first.len()).sum();
    if first.min(rows.len() - first) <= rows.len() / 32 {
        // The cut is lopsided, so use the median instead, which keeps the tree shallow.
        let middle = rows.len() / 2;
        rows.select_nth_unstable_by(middle, |&a, &b| key(a).total_cmp(&key(b)));
        return middle;
    }
    let mut rest = rows;
    for half in (0..2).flat_map(|side| halves.iter().map(move |halves| &halves[side])) {
        let (head, tail) = rest.split_at_mut(half.len());
        head.copy_from_slice(half);
        rest = tail;
    }
    first
}

/// The cut with the most variance between its sides, leaving at least an eighth on each.
fn best_threshold(mut keys: Vec<f64>) -> f64 {
    keys.sort_unstable_by(f64::total_cmp);
    let (count, lowest) = (keys.len(), keys[0]);
    let mean = keys.iter().map(|key| key - lowest).sum::<f64>() / count as f64;
    let (mut deviation, mut best) = (0.0, (0.0, keys[count / 2]));
    for (before, pair) in (1..).zip(keys.windows(2)) {
        deviation += pair[0] - lowest - mean;
        let gain = deviation.abs() / ((before * (count - before)) as f64).sqrt();
        if before.min(count - before) >= count / 8 && pair[0] < pair[1] && gain > best.0 {
            best = (gain, pair[0].midpoint(pair[1]));
        }
    }
    best.1
}

/// The sample's normalised offsets from its mean, row after row.
fn centred<F: Float>(points: Points<'_, F>, space: &Space, sample: &[RowId]) -> Vec<f64> {
    let centre = points.mean(sample.iter().map(|&row| row as usize));
    let mut offsets = vec![0.0; sample.len() * space.columns()];
    for (out, &row) in offsets.chunks_exact_mut(space.columns()).zip(sample) {
        space.offset(&centre, points.row(row as usize), out);
    }
    offsets
}

fn widest_column(offsets: &[f64], columns: usize) -> usize {
    let variance = |column: usize| offsets[column..].iter().step_by(columns).map(|x| x * x).sum();
    let variances = (0..columns).map(|column| (column, variance(column)));
    variances.max_by(|a: &(usize, f64), b| a.1.total_cmp(&b.1)).map_or(0, |(column, _)| column)
}

/// A few rounds of power iteration, which is all that a cut needs.
fn principal_direction(offsets: &[f64], columns: usize) -> Vec<f64> {
    let zero = vec![0.0; columns];
    let mut direction = offsets[..columns].to_vec();
    for _ in 0..4 {
        let mut next = zero.clone();
        for row in offsets.chunks_exact(columns) {
            let along = project(row, &zero, &direction);
            next.iter_mut().zip(row).for_each(|(next, value)| *next += along * value);
        }
        let largest = next.iter().fold(f64::MIN_POSITIVE, |largest, x| largest.max(x.abs()));
        direction = next.iter().map(|value| value / largest).collect();
    }
    direction
}

#[inline(always)]
fn project<F: Float>(row: &[F], origin: &[F], direction: &[f64]) -> f64 {
    sum_columns(row, origin, origin, direction, |value, origin, _, along| (value - origin) * along)
}
