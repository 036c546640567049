//! Each index and clusterer on its own, and each other part within the plainest oversampler.

use odg::cluster::{Dbscan, Hdbscan, KMeans};
use odg::neighbors::{Auto, Gemm, KdTree};
use odg::{
    AsRows, Clusterer, Control, Matrix, Metric, NeighborIndex, Recipe, Registry, Result, Scaling,
    Space,
};
use odg_benches::{Timer, mixture};

fn main() -> Result<()> {
    let mut timer = Timer::from_args();
    indexes(&mut timer)?;
    clusterers(&mut timer)?;
    other_parts(&mut timer)
}

fn indexes(timer: &mut Timer) -> Result<()> {
    for columns in [2, 3, 4, 6, 8, 16, 64] {
        let (rows, _) = mixture(20_000, columns, 0);
        let (values, _) = rows.as_rows()?;
        let rows = Matrix::new(&values, columns)?;
        let space = Space::fit(rows, Scaling::None, Metric::Euclidean)?;
        let indexes: [&dyn NeighborIndex<f64>; 3] = [&Auto, &Gemm, &KdTree];
        for index in &indexes[..if columns <= 8 { 3 } else { 2 }] {
            timer.time(&format!("index/{}/{columns}", index.spec().name), || {
                index
                    .build(rows.into(), &space, &Control::default())?
                    .nearest_others(rows.into(), 5)
            })?;
        }
    }
    Ok(())
}

fn clusterers(timer: &mut Timer) -> Result<()> {
    let (rows, _) = mixture(5_000, 8, 0);
    let (values, columns) = rows.as_rows()?;
    let rows = Matrix::new(&values, columns)?;
    let clusterers: [&dyn Clusterer<f64>; 3] =
        [&Dbscan::default(), &Hdbscan::default(), &KMeans::new(8)?];
    clusterers.iter().try_for_each(|clusterer| {
        let name = format!("clusterer/{}", clusterer.spec().name);
        timer.time(&name, || clusterer.fit(rows, Scaling::MinMax, Metric::Euclidean))
    })
}

fn other_parts(timer: &mut Timer) -> Result<()> {
    let (rows, classes) = mixture(20_000, 16, 1_000);
    let (plain, registry) =
        (Recipe::method("random-over")?.set("scaling", Scaling::MinMax)?, Registry::default());
    for kind in ["policy", "generator", "cleaner"] {
        for part in registry.catalogue().parts_for(kind).map(|part| &part.defaults) {
            let resampler = plain.set(kind, part.clone())?.build()?;
            timer.time(&format!("{kind}/{}", part.name), || resampler.resample(&rows, &classes))?;
        }
    }
    Ok(())
}
