//! The suites for the four parts of a round.
//!
//! Each also checks that the part is deterministic for a seed, and that its result stays the same
//! when the rows outside its declared footprint are taken away, as they are for large data.

use std::collections::BTreeSet;

use odg::cluster::Dbscan;
use odg::generate::Block;
use odg::neighbors::CachedIndex;
use odg::{AllocationPolicy, Clusterer, Float, MajorityCleaner, SampleGenerator};
use proptest::prelude::{prop_assert, prop_assert_eq};
use rand::RngExt;

use crate::round::{Round, check_rounds, check_values};
use crate::{Violation, bits};

/// Checks that `clusterer` gives each row a role, is deterministic, and keeps to its footprint.
pub fn check_clusterer<F: Float>(clusterer: &dyn Clusterer<F>) -> Result<(), Violation> {
    check_rounds(clusterer.footprint(), &Dbscan::default(), |Round { scene, .. }| {
        let rows = CachedIndex::new(scene.minority(), scene.context());
        let clustering = clusterer.cluster(&rows, scene.majority()?, scene.seed("cluster"))?;
        prop_assert_eq!(clustering.roles().len(), rows.points().len(), "each row needs one role");
        Ok(clustering)
    })
}

/// Checks that `policy` allocates exactly its budget, is deterministic, and keeps to its footprint.
pub fn check_policy<F: Float>(policy: &dyn AllocationPolicy<F>) -> Result<(), Violation> {
    check_rounds(policy.footprint(), &Dbscan::default(), |&Round { scene, budget, .. }| {
        let counts = policy.allocate(scene, budget)?;
        prop_assert_eq!(counts.len(), scene.minority().len(), "each row needs one count");
        prop_assert_eq!(counts.iter().sum::<usize>(), budget, "the counts must sum to the budget");
        Ok(counts)
    })
}

/// Checks that `generator` writes every value, finite and constant in constant columns; names
/// partners that exist; draws a block the same way at any time; and keeps to its footprint.
pub fn check_generator<F: Float>(generator: &dyn SampleGenerator<F>) -> Result<(), Violation> {
    check_rounds(generator.footprint(), &Dbscan::default(), |round| {
        let (scene, minority) = (round.scene, round.scene.minority());
        let mut rng = scene.seed("parents").rng();
        let mut parents: Vec<usize> =
            (0..round.budget).map(|_| rng.random_range(0..minority.len())).collect();
        parents.sort_unstable();
        let mut counts = vec![0; minority.len()];
        parents.iter().for_each(|&parent| counts[parent] += 1);

        let draw = generator.prepare(scene, &counts)?;
        let fill = || {
            let mut values = vec![F::from_f64(f64::NAN); parents.len() * minority.columns()];
            let mut partners = vec![None; parents.len()];
            let block = Block { parents: &parents, values: &mut values, partners: &mut partners };
            draw.fill(block, &mut scene.seed("draw").rng());
            (values, partners)
        };
        let (values, partners) = fill();
        check_values(scene.space(), minority.row(0), &values)?;
        prop_assert!(bits(&values) == bits(&fill().0), "all randomness must come from `rng`");
        let whole_id = |id| round.whole_ids.get(id as usize).copied();
        let exist = partners.iter().flatten().all(|&id| whole_id(id).is_some());
        prop_assert!(exist, "a partner must be the id of a row");
        Ok((values, Vec::from_iter(partners.into_iter().map(|id| id.and_then(whole_id)))))
    })
}

/// Checks that `cleaner` edits only majority rows, each at most once; gives them values that are
/// finite, and constant in constant columns; is deterministic; and keeps to its footprint.
pub fn check_cleaner<F: Float>(cleaner: &dyn MajorityCleaner<F>) -> Result<(), Violation> {
    check_rounds(cleaner.footprint(), &Dbscan::default(), |Round { scene, whole_ids, .. }| {
        let (mut edits, mut edited) = (cleaner.clean(scene)?, BTreeSet::new());
        for id in edits.moved.iter_mut().map(|(id, _)| id).chain(&mut edits.removed) {
            prop_assert!(scene.is_majority(*id), "only majority rows may be edited: {}", id);
            prop_assert!(edited.insert(*id), "row {} is edited twice", id);
            *id = whole_ids[*id as usize];
        }
        for (_, values) in &edits.moved {
            prop_assert_eq!(values.len(), scene.space().columns(), "a moved row needs all columns");
            check_values(scene.space(), scene.minority().row(0), values)?;
        }
        Ok(edits)
    })
}
