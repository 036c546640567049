//! SMOTE-NC and SMOTE-N on matrices. `odg-table` checks them against their definitions.

use std::sync::Arc;

use odg::{Dataset, Matrix, Method, OneHotGroups, Result};
use odg_generate::{SampleGenerator, Samples, Segment, Voted, VotedSegment};
use odg_testkit::Awkward;

#[test]
fn with_no_categories_smotenc_is_smote() -> Result<()> {
    let sample = Awkward::blobs(&[90, 30], 3).sample::<f64>();
    let samples = Samples::new(sample.matrix()?, &sample.classes)?;
    let (scene, counts) = (samples.scene()?, [40; 30]);
    let voted = VotedSegment::default().generate(&scene, &counts)?;
    assert_eq!((voted.nrows(), &voted), (1200, &Segment::default().generate(&scene, &counts)?));
    assert!(Voted::default().generate(&scene, &[1]).is_err());
    assert!(Voted::default().generate(&scene, &[usize::MAX; 30]).is_err());
    Ok(())
}

#[test]
fn a_category_is_taken_whole_from_the_most_frequent_neighbour() -> Result<()> {
    let minority = [[0.0f64, 1.0, 0.0], [1.0, 0.0, 1.0], [2.0, 0.0, 1.0], [3.0, 0.0, 1.0]];
    let rows = [&minority[..], &[[9.0, 1.0, 0.0]; 12]].concat().concat();
    let classes = Vec::from_iter((0..16).map(|row| u32::from(row < 4)));
    let groups = Arc::new(OneHotGroups::new(3, std::slice::from_ref(&(1..3))));
    let data = Dataset::new(Matrix::new(&rows, 3)?, &classes)?.with_domain(Some(groups))?;
    let patch = Method::parse("smotenc:k=3")?.apply(&data)?;
    assert_eq!(patch.added().len(), 8);
    assert!(
        patch.added_values().chunks(3).all(|row| row[0].fract() > 0.0 && row[1..] == [0.0, 1.0])
    );
    Ok(())
}
