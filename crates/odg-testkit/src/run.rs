//! What holds for the result of any chain of steps.

use odg::{Effect, Float, Metric, Origin, Resampled, Resampler, Scaling};
use proptest::prelude::{prop_assert, prop_assert_eq};

use crate::round::check_values;
use crate::{Checked, Sample, Violation, awkward, bits, for_all};

/// Checks a whole method, or a [`Step`](odg::Step) of your own, with [`check_result`].
pub fn check_resampler<F: Float>(resampler: &Resampler<F>) -> Result<(), Violation> {
    for_all(32, awkward(), |data| {
        let (sample, resampler) = (data.sample(), resampler.clone().seed(data.seed));
        let result = resampler.resample(sample.matrix()?, &sample.classes)?;
        check_result(&sample, &resampler.effects(), &result)
    })
}

/// Checks the `result` of balancing `input` by steps with these `effects`: finite values, constant
/// columns, untouched rows bit for bit, a true provenance and report, no class lost, and exact counts.
pub fn check_result<F: Float>(
    input: &Sample<F>,
    effects: &[Effect],
    result: &Resampled<F, u32>,
) -> Checked {
    let values = result.rows.iter().copied().collect();
    let output = Sample { values, columns: input.columns, classes: result.labels.clone() };
    prop_assert_eq!(result.rows.dim(), (output.classes.len(), input.columns));
    check_values(&input.space(Scaling::None, Metric::L1)?, input.row(0), &output.values)?;
    check_provenance(input, &output, result)?;
    check_counts(input, effects, result)
}

fn check_provenance<F: Float>(
    input: &Sample<F>,
    output: &Sample<F>,
    result: &Resampled<F, u32>,
) -> Checked {
    prop_assert_eq!(result.provenance.len(), output.classes.len());
    let mut survivors = input.rows_where(|_| true);
    survivors.retain(|id| result.removed.binary_search(id).is_err());
    prop_assert_eq!(survivors.len() + result.removed.len(), input.classes.len());
    for (row, (history, class)) in (0..).zip(result.provenance.iter().zip(&output.classes)) {
        let parents_class = input.classes.get(history.parent as usize);
        prop_assert_eq!(parents_class, Some(class), "a row has the class of its parent");
        prop_assert!(history.partner.is_none_or(|id| (id as usize) < input.classes.len()));
        let survivor = (history.origin != Origin::Synthetic).then_some(&history.parent);
        prop_assert_eq!(survivor, survivors.get(row as usize), "input rows come first, in order");
        if history.origin == Origin::Original {
            let is_same = bits(output.row(row)) == bits(input.row(history.parent));
            prop_assert!(is_same, "the original row {} has changed", history.parent);
        }
    }
    let new = output.classes.get(survivors.len()..);
    prop_assert!(new.is_some_and(<[u32]>::is_sorted), "new rows follow in the order of classes");
    Ok(())
}

fn check_counts<F: Float>(
    input: &Sample<F>,
    effects: &[Effect],
    result: &Resampled<F, u32>,
) -> Checked {
    let sizes: Vec<(u32, usize)> = (0..).zip(input.sizes()).filter(|&(_, size)| size > 0).collect();
    let smallest = sizes.iter().map(|&(_, size)| size).min();
    let largest = sizes.iter().map(|&(_, size)| size).max();
    prop_assert_eq!(result.report.classes.len(), sizes.len());
    for (&(class, before), report) in sizes.iter().zip(&result.report.classes) {
        let count = |origin: Origin| {
            let rows = result.provenance.iter().zip(&result.labels);
            rows.filter(|(row, label)| row.origin == origin && **label == class).count()
        };
        let (moved, new) = (count(Origin::Moved), count(Origin::Synthetic));
        let after = count(Origin::Original) + moved + new;
        prop_assert!(after > 0, "class {} is gone", class);
        prop_assert_eq!(
            (report.before, report.after, report.new, report.moved, report.removed),
            (before, after, new, moved, before + new - after),
            "the report must count the rows of the result"
        );
        let reached = match effects {
            [] => after == before && moved == 0,
            // A cleaner may remove rows, and with many classes those can be an earlier round's new ones.
            [Effect::Grows] if sizes.len() > 2 && !result.spheres.is_empty() => {
                Some(before + new) <= largest
            }
            [Effect::Grows] => Some(before + new) == largest,
            [Effect::Shrinks] => Some(after) == smallest,
            _ => effects.iter().any(|&effect| effect != Effect::Filters) || new == 0,
        };
        prop_assert!(reached, "class {class} misses its target: {before} rows became {after}");
    }
    Ok(())
}
