//! A scene straight from rows and labels, against brute force.

use odg_core::{Attribute, Control, Error, Matrix, Metric, RowId, Scaling, Space};
use odg_scene::{Context, Population, Samples};
use odg_testkit::reference::others;
use odg_testkit::{Awkward, Sample};

fn majority_fractions(sample: &Sample<f64>, space: &Space, class: u32, k: usize) -> Vec<f64> {
    let fraction = |&row: &RowId| {
        let hits = others(space, sample.matrix().unwrap().into(), row as usize, k);
        hits.iter().filter(|hit| sample.classes[hit.row as usize] != class).count() as f64
            / k as f64
    };
    sample.rows_where(|other| other == class).iter().map(fraction).collect()
}

#[test]
fn the_scene_is_that_of_the_smallest_class_unless_one_is_named() -> Result<(), Error> {
    let sample = Awkward::blobs(&[90, 20, 40], 3).sample::<f64>();
    let labels = Vec::from_iter(sample.classes.iter().map(|class| format!("class {class}")));
    for (scaling, metric) in [(Scaling::None, Metric::Euclidean), (Scaling::MinMax, Metric::L1)] {
        let samples = Samples::new(sample.matrix()?, &labels)?.measured(scaling, metric);
        let space = sample.space(scaling, metric)?;
        assert_eq!(samples.scene()?.opposition(5)?, majority_fractions(&sample, &space, 1, 5));
        assert_eq!(samples.scene_of(2)?.opposition(3)?, majority_fractions(&sample, &space, 2, 3));
        assert!(samples.scene_of(3).is_err());
    }
    Ok(())
}

#[test]
fn bad_samples_are_refused() {
    assert!(matches!(Samples::new([[0.0], [1.0]], &[0]), Err(Error::Length { .. })));
    assert!(matches!(Samples::new([[0.0], [f64::NAN]], &[0, 1]), Err(Error::NotFinite { .. })));
    let none = Samples::<f64>::new::<u8>([[0.0; 1]; 0], &[]).unwrap();
    assert!(matches!(none.scene(), Err(Error::NoRows)));
}

#[test]
fn attributes_must_cover_the_columns_in_order() -> Result<(), Error> {
    let rows = Matrix::new(&[0.0; 6], 3)?;
    let (space, control) = (Space::fit(rows, Scaling::None, Metric::L1)?, Control::default());
    let context = Context { space: &space, index: &odg::neighbors::Auto, control: &control };
    for (columns, is_valid) in [(3, true), (2, false), (4, false)] {
        let domain = odg::OneHotGroups::new(columns, &[0..1, 1..3]);
        assert_eq!(Population::new(rows.into(), &[0, 1], Some(&domain), context).is_ok(), is_valid);
    }
    let swapped = [1..3, 0..1].map(|columns| Attribute { columns, is_nominal: true });
    assert!(Attribute::check(&swapped, 3).is_err());
    Ok(())
}
