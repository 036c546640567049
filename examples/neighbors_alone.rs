//! Exact neighbour search on its own, which needs only the crate `odg-neighbors`.

use odg_neighbors::odg_core::{Control, Matrix, Metric, Result, Scaling, Space};
use odg_neighbors::{Auto, NeighborIndex};

fn main() -> Result<()> {
    let rows = Matrix::new(&[0.0, 0.0, 3.0, 4.0, 6.0, 8.0, 3.0, 0.0], 2)?;
    let space = Space::fit(rows, Scaling::None, Metric::Euclidean)?;
    let searcher = Auto.build(rows.into(), &space, &Control::default())?;

    for (row, hits) in searcher.nearest_others(rows.into(), 2)?.iter().enumerate() {
        println!("nearest to row {row}: {hits:?}");
    }
    let query = Matrix::new(&[0.0, 4.0], 2)?;
    println!("within 4 of (0, 4): {:?}", searcher.within(query.into(), &[4.0])?.get(0));
    Ok(())
}
