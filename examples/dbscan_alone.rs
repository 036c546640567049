//! DBSCAN on its own, which needs only the crate `odg-cluster`.

use odg_cluster::odg_core::{Matrix, Metric, Result, Scaling};
use odg_cluster::{Clusterer, Dbscan};

fn main() -> Result<()> {
    let rows = [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [5.0, 5.0], [5.0, 6.0], [5.0, 7.0], [9.0, 0.0]];
    let dbscan = Dbscan::default().eps(1.0)?.min_pts(3)?;
    let found =
        dbscan.fit(Matrix::new(rows.as_flattened(), 2)?, Scaling::None, Metric::Euclidean)?;
    for ((row, role), cluster) in rows.iter().zip(found.roles()).zip(found.labels()) {
        println!("{row:?}: {role:6} cluster {cluster:?}");
    }
    Ok(())
}
