//! Resampling in chunks gives the in-memory result.

use odg::stream::{CandidateScan, Chunk, ClassStatistics, Plan};
use odg::*;
use odg_testkit::proptest::prelude::{Strategy, prop_assert, prop_assert_eq};
use odg_testkit::proptest::sample::select;
use odg_testkit::reference::ranked;
use odg_testkit::{Awkward, Checked, Layout, Sample, awkward, bits, for_all, recipes};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::common::{all_methods, in_both_types, method, recipe, resample, rows_of};

in_both_types!(methods_give_the_same_bits, random_parts_give_the_same_bits);

const STREAMABLE: [&str; 15] = [
    "odg-local",
    "odg",
    "odg cleaner=remove",
    "ccr",
    "ccr energy=2 cleaner=summed-push",
    "smote",
    "smotenc",
    "borderline1",
    "borderline2",
    "adasyn",
    "geometric-smote",
    "random-over",
    "rose",
    "marginals",
    "random-under",
];

struct InChunks<F> {
    rows: Sample<F>,
    provenance: Vec<Provenance>,
    report: Report,
    candidate_rows: usize,
}

/// Cuts `sample` into chunks of random sizes, empty ones too, and deals them to up to four workers.
fn deal<'a, F: Float>(sample: &'a Sample<F>, rng: &mut Rng) -> Result<Vec<Vec<Chunk<'a, F>>>> {
    let (rows, columns) = (sample.classes.len(), sample.columns);
    let longest = [2 + rows / 100, rows / 4 + 1, rows][rng.random_range(0..3)];
    let (mut workers, mut start) = (vec![Vec::new(); rng.random_range(1..5)], 0);
    while start < rows {
        let end = rows.min(start + rng.random_range(0..=longest));
        let matrix = Matrix::new(&sample.values[start * columns..end * columns], columns)?;
        let worker = rng.random_range(0..workers.len());
        workers[worker].push(Chunk::new(start as u64, matrix, &sample.classes[start..end])?);
        start = end;
    }
    workers.iter_mut().for_each(|chunks| chunks.shuffle(rng));
    Ok(workers)
}

fn in_chunks<F: Float>(
    resampler: &Resampler<F>,
    sample: &Sample<F>,
    ratio: f64,
    max_bytes: usize,
) -> Result<InChunks<F>> {
    let mut rng = resampler.current_seed().rng();
    let mut statistics = ClassStatistics::new(resampler, sample.columns, max_bytes)?;
    let empty = statistics.clone();
    for chunks in deal(sample, &mut rng)? {
        let mut own = empty.clone();
        chunks.iter().try_for_each(|chunk| own.add(chunk))?;
        own.merge(&statistics)?;
        statistics = own;
    }
    let scan = CandidateScan::new(statistics, resampler.clone(), Target::ratio(ratio))?;
    let mut candidates = scan.start();
    for chunks in deal(sample, &mut rng)?.into_iter().filter(|_| scan.needs_pass()) {
        let mut own = scan.start();
        chunks.iter().try_for_each(|chunk| scan.add(&mut own, chunk))?;
        if rng.random() {
            scan.prune(&mut own)?;
            std::mem::swap(&mut own, &mut candidates);
        }
        scan.merge(&mut candidates, &own)?;
    }
    let candidate_rows = candidates.rows();
    let plan = scan.plan(candidates)?;
    let (rows, provenance) = execute(&plan, sample, &mut rng)?;
    Ok(InChunks { rows, provenance, report: plan.patch().report().clone(), candidate_rows })
}

/// Asks for the output in pieces of random sizes, and for the new rows backwards.
fn execute<F: Float>(
    plan: &Plan<F>,
    input: &Sample<F>,
    rng: &mut Rng,
) -> Result<(Sample<F>, Vec<Provenance>)> {
    let (mut rows, mut provenance) = (input.select(&[]), Vec::new());
    let size = rng.random_range(1..700);
    for (first, classes) in (0..).step_by(size).zip(input.classes.chunks(size)) {
        let edits = plan.edits(u64::from(first), classes);
        for (row, &class) in (0..).zip(classes).filter(|(row, _)| !edits.removed.contains(row)) {
            let (origin, values) = match edits.moved.binary_search(&row) {
                Ok(nth) => (Origin::Moved, &edits.values[nth * input.columns..][..input.columns]),
                Err(_) => (Origin::Original, input.row(first + row)),
            };
            rows.values.extend(values);
            rows.classes.push(class);
            provenance.push(Provenance { origin, parent: first + row, partner: None });
        }
    }
    let (size, new) = ([512, rng.random_range(50..1500)][rng.random_range(0..2)], plan.new_rows());
    let backwards =
        (0..new).step_by(size).rev().map(|first| plan.draw(first..new.min(first + size)));
    for drawn in backwards.collect::<Result<Vec<_>>>()?.into_iter().rev() {
        rows.values.extend(&*drawn.values);
        for NewRow { class, parent, partner } in drawn.rows {
            let (parent, partner) = (parent as RowId, partner.map(|id| id as RowId));
            rows.classes.push(class);
            provenance.push(Provenance { origin: Origin::Synthetic, parent, partner });
        }
    }
    assert!(plan.draw(0..new + 1).is_err());
    Ok((rows, provenance))
}

/// Returns the number of majority rows that the candidates held.
fn compare<F: Float>(
    recipe: &Recipe,
    data: &Awkward,
    ratio: f64,
    max_bytes: usize,
) -> Checked<usize> {
    let sample = data.sample::<F>();
    let resampler = recipe.build()?.seed(data.seed);
    let found = match in_chunks(&resampler, &sample, ratio, max_bytes) {
        Err(error) if error.to_string().contains("scheme=original") => {
            let original = recipe.set("scheme", Scheme::Original)?;
            prop_assert!(data.sizes.len() > 2 && original != *recipe, "{}", error);
            return compare::<F>(&original, data, ratio, max_bytes);
        }
        found => found?,
    };
    let expected = resample(&resampler, &sample, &Target::ratio(ratio))?;
    prop_assert_eq!(&found.provenance, &expected.provenance);
    prop_assert_eq!(&found.rows.classes, &expected.labels);
    prop_assert!(bits(&found.rows.values) == bits(&rows_of(&expected).values), "the values differ");
    prop_assert_eq!(found.report, expected.report);
    Ok(found.candidate_rows)
}

fn methods_give_the_same_bits<F: Float>() {
    for name in STREAMABLE {
        let recipe = recipe(name);
        for_all(16, (awkward(), select(&[1.0, 0.6])), |(data, ratio)| {
            compare::<F>(&recipe, &data, ratio, 1 << 20).map(drop)
        })
        .unwrap_or_else(|violation| panic!("{name}: {violation}"));
    }
}

fn random_parts_give_the_same_bits<F: Float>() {
    let first_step = |recipe: Recipe| {
        let step = Recipe::new(&recipe.steps()[..1]).ok()?;
        step.build::<F>().ok()?.check_streamable().ok().map(|()| step)
    };
    let inputs = (recipes().prop_filter_map("not streamable", first_step), awkward());
    for_all(64, inputs, |(recipe, data)| compare::<F>(&recipe, &data, 1.0, 1 << 20).map(drop))
        .unwrap();
}

#[test]
fn a_majority_past_the_limit_is_reduced_to_the_rows_near_the_minority() {
    for layout in [Layout::Blobs, Layout::Grid] {
        let data = Awkward { layout, seed: 3, ..Awkward::blobs(&[5_000, 25], 3) };
        for name in STREAMABLE {
            // The limit has room for 500 rows.
            let held = compare::<f32>(&recipe(name), &data, 0.3, 500 * 24).unwrap();
            assert!(held < 2_000, "{name} held {held} rows");
        }
    }
}

#[test]
fn methods_that_need_the_whole_majority_are_refused_at_once() {
    for name in all_methods() {
        let refusal = ClassStatistics::new(&method::<f64>(name), 2, 1 << 20).err();
        assert_eq!(refusal.is_none(), STREAMABLE.contains(&name), "{name}");
        assert!(refusal.is_none_or(|error| matches!(error, Error::Unsupported(_))));
    }
}

#[test]
fn a_minority_past_the_limit_is_refused() {
    for sizes in [&[900, 101][..], &[900, 60, 60], &[900, 90, 90, 90]] {
        let sample = Awkward::blobs(sizes, 3).sample::<f32>();
        let error = in_chunks(&method("smote"), &sample, 1.0, 100 * 24).err().unwrap();
        assert!(error.to_string().contains("allows 100 rows"), "{error}");
    }
}

#[test]
fn a_bad_value_is_named_by_its_row_in_the_whole_input() {
    let mut sample = Awkward::blobs(&[200, 20], 3).sample::<f64>();
    sample.values[170 * 3 + 2] = f64::NAN;
    for seed in 0..4 {
        let error = in_chunks(&method("smote").seed(seed), &sample, 1.0, 1 << 20).err().unwrap();
        assert!(matches!(error, Error::NotFinite { row: 170, column: 2, .. }), "{error}");
    }
}

/// The spheres of class 1 hold every real row of class 2, which lives on in its new rows.
#[test]
fn a_class_that_grows_can_lose_its_real_rows_as_in_memory() {
    let data = Awkward::blobs(&[12, 6, 1], 2);
    compare::<f64>(&recipe("ccr energy=100 cleaner=remove"), &data, 1.0, 1 << 20).unwrap();
}

/// Most rows of a rare class have only majority rows around them after a small part of the input.
#[test]
fn enclosed_rows_end_their_search_without_changing_the_result() {
    let data = Awkward { seed: 5, ..Awkward::blobs(&[9_000, 90], 7) };
    for name in ["odg-local", "odg", "borderline1", "borderline2", "adasyn"] {
        compare::<f64>(&recipe(name), &data, 0.05, 1 << 20).unwrap();
    }
    let sample = data.sample::<f64>();
    let (matrix, rows) = (sample.matrix().unwrap(), sample.rows_where(|class| class == 1));
    let space = sample.space(Scaling::None, Metric::Euclidean).unwrap();
    let samples = Samples::new(matrix, &sample.classes).unwrap();
    let scene = samples.scene().unwrap();
    let share = |&row: &RowId| {
        let hits = ranked(&space, matrix.into(), matrix.row(row), 6);
        hits[1..6].iter().filter(|hit| scene.is_majority(hit.row)).count() as f64 / 5.0
    };
    let expected = Vec::from_iter(rows.iter().map(share));
    assert!(expected.contains(&1.0) && expected.iter().any(|&share| share < 1.0));
    assert_eq!(scene.opposition(5).unwrap(), expected);
}

/// Each list in the JSON of `state` in turn, with one entry less and with one more.
fn damaged<T: serde::Serialize + serde::de::DeserializeOwned>(state: &T) -> Vec<T> {
    let text = serde_json::to_string(state).unwrap();
    let starts = text.match_indices('[').map(|(at, _)| at + 1);
    let edited = starts.flat_map(|start| {
        let rest = &text[start..];
        let shorter = &rest[rest.find(',').map_or(0, |comma| comma + 1)..];
        [format!("{}{shorter}", &text[..start]), format!("{}77,{rest}", &text[..start])]
    });
    edited.filter_map(|text| serde_json::from_str(&text).ok()).collect()
}

#[test]
fn damaged_states_are_errors_and_never_panics() -> Result<()> {
    let (sample, resampler) = (Awkward::blobs(&[80, 12], 2).sample::<f64>(), method("adasyn"));
    let chunk = Chunk::new(0, sample.matrix()?, &sample.classes)?;
    let mut statistics = ClassStatistics::new(&resampler, 2, 1 << 20)?;
    statistics.add(&chunk)?;
    let scan = |statistics| CandidateScan::new(statistics, resampler.clone(), Target::balanced());
    let whole = scan(statistics.clone())?;
    let mut candidates = whole.start();
    whole.add(&mut candidates, &chunk)?;
    whole.prune(&mut candidates)?;

    let plan = |statistics| scan(statistics).and_then(|scan| scan.plan(scan.start()));
    assert!(damaged(&statistics).into_iter().filter_map(|state| plan(state).err()).count() >= 6);
    let plan = |mut state| whole.add(&mut state, &chunk).and_then(|()| whole.plan(state));
    assert!(damaged(&candidates).into_iter().filter_map(|state| plan(state).err()).count() >= 8);
    Ok(())
}
