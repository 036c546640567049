//! SMOTE-NC and SMOTE-N on matrices. `odg-table` checks them against their definitions.

use odg::{Attribute, Dataset, Matrix, Method, Result};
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
    let attributes = [(0..1, false), (1..3, true)].map(|(columns, is_nominal)| Attribute {
        columns,
        is_nominal,
        imputed: Vec::new(),
    });
    let data = Dataset::new(Matrix::new(&rows, 3)?, &classes)?.with_attributes(attributes.into());
    let patch = Method::parse("smotenc:k=3")?.apply(&data)?;
    assert_eq!(patch.added().len(), 8);
    assert!(
        patch.added_values().chunks(3).all(|row| row[0].fract() > 0.0 && row[1..] == [0.0, 1.0])
    );
    assert_eq!(patch.donations().len(), 4);
    assert!(patch.donations().iter().all(|gift| gift.attribute == 1 && gift.donor > 0));
    Ok(())
}

#[test]
fn a_missing_value_is_no_vote_for_its_stand_in() -> Result<()> {
    let (rows, classes) =
        ([1.0, 5.0, 5.0, 1.0, 9.0, 9.0, 9.0, 9.0, 9.0], [1, 1, 1, 1, 0, 0, 0, 0, 0]);
    let donors = |imputed: Vec<u32>| -> Result<Vec<u32>> {
        let attributes = vec![Attribute { columns: 0..1, is_nominal: false, imputed }];
        let data = Dataset::new(Matrix::new(&rows, 1)?, &classes)?.with_attributes(attributes);
        let method = Method::parse("smoten:k=3")?.with_target(odg::Target::counts([(1, 8)]));
        Ok(method.apply(&data)?.donations().iter().map(|gift| gift.donor).collect())
    };
    // Two against two, so each parent keeps its own value, until one of the fives is missing.
    assert_eq!(donors(Vec::new())?, [0, 1, 2, 3]);
    assert_eq!(donors(vec![2])?, [0, 0, 0, 3]);
    Ok(())
}
