use odg_core::{Matrix, Metric, Result, Scaling, Space};

#[test]
fn distances_match_a_worked_example() -> Result<()> {
    let rows = Matrix::new(&[0.0, 0.0, 3.0, 4.0, 6.0, 16.0], 2)?;
    let cases = [
        (Scaling::None, Metric::Euclidean, 5.0),
        (Scaling::None, Metric::L1, 7.0),
        (Scaling::MinMax, Metric::L1, 0.75),
    ];
    for (scaling, metric, expected) in cases {
        assert_eq!(Space::fit(rows, scaling, metric)?.distance(rows.row(0), rows.row(1)), expected);
    }
    Ok(())
}

#[test]
fn rows_of_another_length_have_no_distance() -> Result<()> {
    let space = Space::fit(Matrix::new(&[0.0, 0.0, 3.0, 4.0], 2)?, Scaling::None, Metric::L1)?;
    assert!(space.distance(&[0.0, 0.0], &[3.0]).is_nan());
    assert!(space.distance(&[0.0; 3], &[3.0; 3]).is_nan());
    Ok(())
}
