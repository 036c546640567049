//! ODG on one column, by arithmetic, with `eps` 1, `min_pts` 3 and `k` 3.
//!
//! | Minority rows | Role | Three nearest (majority starred) |
//! |---|---|---|
//! | 1, 2, 3 and 21 | core, in two clusters | |
//! | 0 | border, radius 2 | −0.25*, 1, 2 |
//! | 4 | border, radius 1.5 | 4.5*, 3, 5.5* |
//! | 20 | border, radius 2.25 | 21, 22, 22.25* |
//! | 22 | border, an outlier | 22.25*, 22.5*, 22.75* |
//! | 40 and 50 | noise | |

use odg::{Origin, RoleCounts};

use crate::common::{Output, balance, by_class, method, seeded};

const MINORITY: [f64; 10] = [0.0, 1.0, 2.0, 3.0, 4.0, 20.0, 21.0, 22.0, 40.0, 50.0];
const NEAR_MAJORITY: [f64; 6] = [-0.25, 4.5, 5.5, 22.25, 22.5, 22.75];

/// The minority are rows 0 to 9, and the near majority rows 10 to 15 of 60. The budget is 50.
fn run(settings: &str) -> Output<f64> {
    let majority = NEAR_MAJORITY.into_iter().chain((100..154).map(f64::from)).map(|x| [x]);
    let sample = by_class(&[&MINORITY.map(|x| [x]), &Vec::from_iter(majority)]);
    balance(&method(&format!("odg eps=1 min_pts=3 k=3 scaling=none{settings}")), &sample)
}

#[test]
fn shares() {
    let result = run("");
    let round = &result.report.rounds[0];
    assert_eq!(round.clusters, Some(2));
    assert_eq!(round.roles, Some(RoleCounts { core: 4, border: 4, noise: 2 }));
    assert_eq!(round.chosen["borderline_ratio"], 0.4f64.sqrt());
    // Noise: 50·(0.1 + 0.9·(0.2² − 0.1²) / (1 − 0.1²)) = 6.4. Border: 44·√0.4 = 27.8.
    assert_eq!(round.drawn, Some(RoleCounts { core: 16, border: 28, noise: 6 }));

    let counts = seeded(&result, 10);
    // The weights 1, 2 and 1 give 7, 14 and 7, but one row seeds at most 4·3.
    assert_eq!([counts[0], counts[4], counts[5], counts[7]], [8, 12, 8, 0]);
    // The clusters have 5 and 3 rows.
    assert_eq!([counts[1..4].iter().sum(), counts[6]], [10, 6]);
    assert_eq!(counts[8..], [3, 3]);
}

#[test]
fn shares_with_other_parameters() {
    let drawn = |settings| {
        let RoleCounts { noise, border, core } = run(settings).report.rounds[0].drawn.unwrap();
        [noise, border, core]
    };
    assert_eq!(drawn(" noise_ratio=0.25 borderline_ratio=0.2"), [0, 10, 40]);
    assert_eq!(drawn(" noise_ratio=0.2 borderline_ratio=0"), [5, 0, 45]);
    // What the cap of 3 cuts off goes to the clusters.
    assert_eq!(drawn(" multiple_k=1"), [6, 9, 35]);
    // Every row is noise, so noise seeds past its cap.
    assert_eq!(drawn(" eps=0.5 multiple_k=1"), [50, 0, 0]);
}

#[test]
fn spheres_and_moves() {
    for cleaner in [" cleaner=push", " cleaner=summed-push"] {
        let result = run(cleaner);
        assert_eq!(result.spheres[0].rows, [0, 4, 5]);
        assert_eq!(result.spheres[0].radii, [2.0, 1.5, 2.25]);
        // 5.5 and 22.25 are on a surface already, and the outlier has no sphere.
        let moved = result.provenance.iter().filter(|row| row.origin == Origin::Moved);
        assert_eq!(Vec::from_iter(moved.map(|row| row.parent)), [10, 11]);
        assert!((result.rows[(10, 0)] + 2.0).abs() < 1e-9);
        assert!((result.rows[(11, 0)] - 5.5).abs() < 1e-9);
    }
    assert_eq!(run(" cleaner=remove").removed, [10, 11]);
}

#[test]
fn noise_draws_lie_towards_one_of_three_minority_rows() {
    let result = run("");
    let new = result.provenance.iter().zip(&result.rows).skip(70);
    for (row, value) in new.filter(|(row, _)| row.parent >= 8) {
        let partner = row.partner.unwrap();
        assert!(partner >= 6 && partner != row.parent);
        let ends = [row.parent, partner].map(|id| MINORITY[id as usize]);
        assert!((value - ends[0]) * (value - ends[1]) <= 0.0);
    }
}
