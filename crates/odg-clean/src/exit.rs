use odg_core::Metric;

/// The `t` at which the ray `start + t·direction` leaves a sphere centred on the origin.
/// `direction` has length 1 in the metric. The result is meaningless if the ray misses the sphere.
pub(crate) fn exit_time(metric: Metric, start: &[f64], direction: &[f64], radius: f64) -> f64 {
    let ray = || start.iter().zip(direction);
    match metric {
        Metric::Euclidean => {
            let closest = -ray().map(|(start, step)| start * step).sum::<f64>();
            let miss: f64 = ray().map(|(start, step)| (start + closest * step).powi(2)).sum();
            closest + (radius * radius - miss).max(0.0).sqrt()
        }
        Metric::L1 => {
            // The distance is convex and piecewise linear in t, so Newton's steps from beyond the
            // exit never overshoot, and each passes at least one corner.
            let mut time = radius + start.iter().map(|value| value.abs()).sum::<f64>();
            for _ in 0..=start.len() {
                let (mut distance, mut slope) = (0.0, 0.0);
                for (start, step) in ray() {
                    let position = start + time * step;
                    distance += position.abs();
                    slope += step * position.signum();
                }
                let next = time - (distance - radius) / slope;
                if slope <= 0.0 || next >= time {
                    break;
                }
                time = next;
            }
            time
        }
    }
}
