//! Every type that rows and labels can come in.

use ndarray::{Array2, ShapeBuilder, s};
use odg::{AsRows, Dataset, Error, Matrix, Ranges, Target};

use crate::common::method;

const ROWS: [[f64; 2]; 6] = [[0., 1.], [2., 0.], [1., 3.], [3., 2.], [9., 8.], [7., 12.]];
const LABELS: [u32; 6] = [0, 0, 0, 0, 1, 1];

#[test]
fn all_types_of_rows_give_the_same_result() {
    let smote = method::<f64>("smote");
    let expected = smote.resample(ROWS, &LABELS).unwrap();
    assert_eq!(expected.rows.slice(s![..6, ..]), ndarray::arr2(&ROWS));

    let by_column = Array2::from_shape_fn((6, 2).f(), |(row, column)| ROWS[row][column]);
    let padded = Array2::from_shape_fn((13, 3), |(row, column)| ROWS[5 - row / 2 % 6][column % 2]);
    let faer = faer::Mat::from_fn(6, 2, |row, column| ROWS[row][column]);
    let inputs: [&dyn AsRows<f64>; _] = [
        &&ROWS[..],
        &ROWS.to_vec(),
        &Vec::from_iter(ROWS.map(Vec::from)),
        &Matrix::new(ROWS.as_flattened(), 2).unwrap(),
        &ndarray::arr2(&ROWS),
        &by_column,
        &padded.slice(s![..12;-2, ..2]),
        &faer,
        &faer.as_ref(),
        &faer::MatRef::from_row_major_slice(ROWS.as_flattened(), 6, 2),
    ];
    for (number, rows) in inputs.into_iter().enumerate() {
        assert_eq!(smote.resample(rows, &LABELS).unwrap(), expected, "input {number}");
    }
}

#[test]
fn rows_of_no_shape_are_refused() {
    let refusal = |rows: &dyn AsRows<f64>| method("smote").resample(rows, &[0u32, 1]).unwrap_err();
    assert!(matches!(refusal(&vec![vec![0.0, 1.0], vec![2.0]]), Error::Length { found: 1, .. }));
    assert_eq!(refusal(&Vec::<Vec<f64>>::new()), Error::NoRows);
    assert_eq!(refusal(&Array2::zeros((2, 0))), Error::NoColumns);
    assert_eq!(Matrix::new(&[0.0; 5], 2).unwrap_err(), Error::Shape { values: 5, columns: 2 });
}

#[test]
fn labels_can_be_of_any_ordered_type() {
    let labels = ["pear", "fig", "pear", "apple", "pear", "fig"].map(String::from);
    let target = Target::counts([("fig".to_owned(), 3), ("apple".to_owned(), 2)]);
    let result = method("smote").resample_to(ROWS, &labels, &target).unwrap();
    assert_eq!(result.labels[..6], labels);
    assert_eq!(result.labels[6..], ["apple", "fig"]);
}

#[test]
fn a_class_number_may_be_unused() {
    let data =
        Dataset::new(Matrix::new(ROWS.as_flattened(), 2).unwrap(), &[3, 3, 3, 3, 1, 1]).unwrap();
    for name in crate::common::all_methods() {
        let patch = method(name).apply(&data, &Target::balanced()).unwrap();
        let present = patch.report().classes.iter().map(|class| class.after > 0);
        assert_eq!(Vec::from_iter(present), [false, true, false, true], "{name}");
    }
}

#[test]
fn given_ranges_set_the_scale() {
    let data = Dataset::new(Matrix::new(&[0.0, 1.0, 4.0], 1).unwrap(), &[0, 0, 1]).unwrap();
    let wide = Ranges::of(Matrix::new(&[0.0, 20.0], 1).unwrap()).unwrap();
    let radius =
        |data| method("ccr").apply(&data, &Target::balanced()).unwrap().spheres()[0].radii[0];
    assert_eq!(radius(data.clone()), 0.25);
    // The majority rows are now at 0.15 and 0.2, and (0.25 + 0.15) / 2 just reaches the second.
    assert!((radius(data.with_ranges(wide).unwrap()) - 0.2).abs() < 1e-12);
}
