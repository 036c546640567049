use odg_core::{Matrix, Seed};
use odg_eval::Data;
use rand::RngExt;

/// Bell-shaped classes of these `sizes`, each `shift` further along the first of three columns.
pub fn rows(sizes: &[usize], shift: f64, seed: u64) -> (Vec<f64>, Vec<u32>) {
    let mut rng = Seed(seed).rng();
    let classes: Vec<u32> = (0..).zip(sizes).flat_map(|(class, &size)| vec![class; size]).collect();
    let centres = classes.iter().flat_map(|&class| [f64::from(class) * shift, 0.0, 0.0]);
    let mut scatter = || (0..3).map(|_| rng.random_range(-1.0..1.0)).sum::<f64>();
    (centres.map(|centre| centre + scatter()).collect(), classes)
}

pub fn table((values, classes): &(Vec<f64>, Vec<u32>)) -> Data {
    Data::from_matrix(Matrix::new(values, 3).unwrap(), classes).unwrap()
}

pub fn blobs(sizes: &[usize], shift: f64) -> Data {
    table(&rows(sizes, shift, 0))
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
