//! Slow, plain versions of the algorithms, to compare fast ones with.
//!
//! They share nothing with the library but [`Space::distance`], which defines what a tie is.

use odg::neighbors::Hit;
use odg::{Float, Points, Role, Space};

/// The `depth` nearest of `points` and all that tie with the last, by distance and then by position.
pub fn ranked<F: Float>(space: &Space, points: Points<'_, F>, to: &[F], depth: usize) -> Vec<Hit> {
    let measure = |(values, row)| Hit { row, distance: space.distance(to, values) };
    let mut hits: Vec<Hit> = points.iter().zip(0..).map(measure).collect();
    let order = |a: &Hit, b: &Hit| a.distance.total_cmp(&b.distance).then(a.row.cmp(&b.row));
    if depth < hits.len() {
        let last = hits.select_nth_unstable_by(depth.saturating_sub(1), order).1.distance;
        hits.retain(|hit| depth > 0 && hit.distance <= last);
    }
    hits.sort_by(order);
    hits
}

/// The `k` nearest other points of the point at `position`.
pub fn others<F: Float>(
    space: &Space,
    points: Points<'_, F>,
    position: usize,
    k: usize,
) -> Vec<Hit> {
    let hits = ranked(space, points, points.row(position), k.saturating_add(1));
    hits.into_iter().filter(|hit| hit.row as usize != position).take(k).collect()
}

/// DBSCAN: each point's cluster and role. Clusters are numbered in the order of their first core
/// points, and a border point joins its nearest core point.
pub fn dbscan<F: Float>(
    space: &Space,
    points: Points<'_, F>,
    eps: f64,
    min_pts: usize,
) -> Vec<(Option<usize>, Role)> {
    let in_reach = |row| -> Vec<usize> {
        let hits = ranked(space, points, row, usize::MAX).into_iter();
        hits.filter(|hit| hit.distance <= eps).map(|hit| hit.row as usize).collect()
    };
    let reached: Vec<Vec<usize>> = points.iter().map(in_reach).collect();
    let is_core = |row: &usize| reached[*row].len() >= min_pts;
    let (mut labels, mut clusters) = (vec![None; points.len()], 0);
    for first in (0..points.len()).filter(is_core) {
        if labels[first].is_some() {
            continue;
        }
        let mut frontier = vec![first];
        while let Some(row) = frontier.pop() {
            if labels[row].replace(clusters).is_none() {
                frontier.extend(reached[row].iter().copied().filter(is_core));
            }
        }
        clusters += 1;
    }
    let place = |row: usize| match reached[row].iter().copied().find(is_core) {
        _ if is_core(&row) => (labels[row], Role::Core),
        Some(core) => (labels[core], Role::Border),
        None => (None, Role::Noise),
    };
    (0..points.len()).map(place).collect()
}

/// The radius r of CCR's sphere around `centre`, which solves r + Σ max(0, r − d) = `energy`.
///
/// The left side is the largest of the lines (m + 1)·r − (the sum of the m smallest d), so r is
/// the smallest of their solutions.
pub fn energy_radius<F: Float>(
    space: &Space,
    majority: Points<'_, F>,
    centre: &[F],
    energy: f64,
) -> f64 {
    let (mut sum, mut radius) = (energy, energy);
    for (hit, terms) in ranked(space, majority, centre, usize::MAX).iter().zip(2..) {
        sum += hit.distance;
        radius = radius.min(sum / f64::from(terms));
    }
    radius
}
