//! Moved rows end outside every sphere as their cells are written. Distances, spheres and counts
//! all come from the text of the input and the output, by brute force.

use odg::Role;
use odg_table::{Method, Report};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{cells, csv, load, method, pick, rows_of};

type Row = Vec<String>;

#[derive(Debug, Clone, Copy)]
enum Kind {
    Count,
    Price,
    MostlyZero,
    WithGaps,
    NeverCode,
    AbovePrevious,
    Flag,
    Category,
}

impl Kind {
    const ALL: [Self; 8] = {
        use Kind::*;
        [Count, Price, MostlyZero, WithGaps, NeverCode, AbovePrevious, Flag, Category]
    };

    fn cell(self, row: usize, salt: u64) -> String {
        let (number, one_in) = (pick(row, salt, 40), |odds| pick(row, salt + 99, odds) == 0);
        match self {
            Self::Count => (2 + number).to_string(),
            Self::Price => format!("{}.{:02}", 5 + number, pick(row, salt + 50, 100)),
            Self::MostlyZero => (if one_in(3) { 2 + number } else { 0 }).to_string(),
            Self::WithGaps if one_in(6) => String::new(),
            Self::WithGaps => format!("{number}.5"),
            Self::NeverCode => (if one_in(2) { number } else { 999 }).to_string(),
            Self::AbovePrevious => (2 + pick(row, salt - 1, 40) + number / 4).to_string(),
            Self::Flag => ["no", "yes"][number % 2].into(),
            Self::Category => ["red", "green", "blue"][number % 3].into(),
        }
    }
}

/// Of every ten rows, five are of class `a`, and the rest of one or two smaller classes.
fn table(kinds: &[Kind], rows: usize, classes: usize, seed: u64) -> String {
    let header = String::from_iter((0..kinds.len()).map(|at| format!("x{at}\t"))) + "class";
    csv(&header, rows, |row| {
        let cells =
            kinds.iter().zip(seed * 1000 + 1..).map(|(kind, salt)| kind.cell(row, salt) + "\t");
        String::from_iter(cells)
            + ["a", "a", "a", "a", "a", "a", "b", "b", "c", "c"][row % 10]
                .min(["b", "c"][classes - 2])
    })
}

/// Three classes in few columns, so that the spheres of different classes overlap.
pub fn crowd(rows: usize) -> String {
    table(&[Kind::Price, Kind::Count, Kind::Category], rows, 3, 0)
}

/// Min-max scaled distances, with the mean for a missing number and one-hot categories.
struct Distance {
    /// The range and the mean of each column, unless it is a category.
    columns: Vec<Option<(f64, f64)>>,
    squares: bool,
}

fn number(cell: &str) -> Option<f64> {
    cell.parse()
        .ok()
        .or_else(|| ["no", "yes"].iter().position(|word| *word == cell).map(|at| at as f64))
}

impl Distance {
    fn new(input: &[Row], squares: bool) -> Self {
        let column = |at: usize| {
            let values = Vec::from_iter(input.iter().filter_map(|row| number(&row[at])));
            let width = values.iter().copied().reduce(f64::max)?
                - values.iter().copied().reduce(f64::min)?;
            Some((width, values.iter().sum::<f64>() / values.len() as f64))
        };
        Self { columns: (0..input[0].len() - 1).map(column).collect(), squares }
    }

    fn between(&self, a: &Row, b: &Row) -> f64 {
        let term = |(at, column): (usize, &Option<(f64, f64)>)| match *column {
            Some((width, mean)) => {
                let difference = number(&a[at]).unwrap_or(mean) - number(&b[at]).unwrap_or(mean);
                (difference / width).abs().powi(1 + i32::from(self.squares))
            }
            None => 2.0 * f64::from(a[at] != b[at]),
        };
        let sum: f64 = self.columns.iter().enumerate().map(term).sum();
        if self.squares { sum.sqrt() } else { sum }
    }
}

/// The centre and radius of every sphere of the smaller classes, against all other input rows.
fn spheres(input: &[Row], distance: &Distance, roles: &[(u32, Role)]) -> Vec<(usize, f64)> {
    let label = input[0].len() - 1;
    let sphere = |centre: usize| {
        let others = (0..input.len()).filter(|&row| row != centre);
        let is_own = |row: usize| input[row][label] == input[centre][label];
        let mut near = Vec::from_iter(
            others.map(|row| (distance.between(&input[centre], &input[row]), is_own(row))),
        );
        near.sort_by(|a, b| a.0.total_cmp(&b.0));
        if distance.squares {
            // Ties at the rim leave it open whether the row is an outlier, so it then has no sphere.
            let has_friend =
                near[..5].iter().any(|&(length, is_own)| is_own && length < near[5].0 - 1e-9);
            return (has_friend && roles.contains(&(centre as u32, Role::Border)))
                .then_some((centre, near[4].0));
        }
        let (mut energy, mut inside) = (0.25, 1.0);
        for &(length, _) in near.iter().filter(|(_, is_own)| !is_own) {
            if length < energy / inside {
                (energy, inside) = (energy + length, inside + 1.0);
            }
        }
        Some((centre, energy / inside))
    };
    (0..input.len()).filter(|&row| input[row][label] != "a").filter_map(sphere).collect()
}

struct Outcome {
    report: Report,
    moved: usize,
    /// The real rows inside a sphere of another class, as computed here and as the run has them.
    inside: [usize; 2],
}

fn run(text: &str, method: &Method) -> Outcome {
    let (input, data) = (cells(text), load(text));
    let (result, output) = (data.resample(method).unwrap(), rows_of(&data, method));
    let (label, patch) = (input[0].len() - 1, result.plan.patch());
    let distance = Distance::new(&input, method.name().starts_with("odg"));
    let roles = Vec::from_iter(
        patch.roles().iter().map(|&(id, role)| (result.plan.number(id) as u32, role)),
    );
    let reported = patch.spheres().iter().flat_map(|set| set.rows.iter().zip(&set.radii));
    let reported =
        Vec::from_iter(reported.map(|(&id, &radius)| (result.plan.number(id) as usize, radius)));
    let mut outcome = Outcome { report: result.report, moved: 0, inside: [0, 0] };
    for (before, after) in input.iter().zip(&output) {
        let is_inside = |spheres: &[(usize, f64)]| {
            let others =
                spheres.iter().filter(|&&(centre, _)| input[centre][label] != after[label]);
            others
                .into_iter()
                .any(|&(centre, radius)| distance.between(&input[centre], after) < radius - 1e-9)
        };
        outcome.inside[1] += usize::from(is_inside(&reported));
        if after[label + 1] == "moved" {
            assert!(
                !is_inside(&reported) && before[..] != after[..=label],
                "{before:?} to {after:?}"
            );
            let keeps = |(old, new): (&String, &String)| {
                number(old).map_or(old == new, |_| number(new).is_some())
            };
            assert!(before.iter().zip(after).all(keeps), "{before:?} to {after:?}");
            outcome.moved += 1;
        } else {
            assert_eq!(before[..], after[..=label]);
        }
    }
    let spheres = spheres(&input, &distance, &roles);
    let is_inside = |row: &&Row| {
        let holds = |&(centre, radius): &(usize, f64)| {
            input[centre][label] != row[label]
                && distance.between(&input[centre], row) < radius - 1e-9
        };
        spheres.iter().any(holds)
    };
    outcome.inside[0] = output[..input.len()].iter().filter(is_inside).count();
    outcome
}

fn mixed_columns() -> impl Strategy<Value = Vec<Kind>> {
    let others = prop::collection::vec(prop::sample::select(&Kind::ALL[..]), 1..7);
    others.prop_map(|others| [&[Kind::Price, Kind::Count][..], &others].concat())
}

proptest! {
    #![proptest_config(Config { cases: 32, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_real_row_ends_inside_a_sphere_of_another_class(
        kinds in mixed_columns(),
        rows in 120..300usize,
        classes in 2..=3usize,
        seed in 0..1000u64,
        name in prop::sample::select(&["odg:scheme=original", "ccr:scheme=original"][..]),
    ) {
        let Outcome { report, moved, inside } = run(&table(&kinds, rows, classes, seed), &method(name));
        prop_assert_eq!((report.put_back, report.run.enclosed), (0, Some(inside[1])));
        prop_assert!(inside[0] <= inside[1] && 10 * inside[1] <= moved, "{:?} of {}", inside, moved);
    }
}

#[test]
fn many_rows_move_and_none_stays_inside() {
    let text = table(&Kind::ALL, 900, 2, 0);
    for name in ["odg", "ccr"] {
        let Outcome { moved, inside, .. } = run(&text, &method(name));
        assert!(moved > 5 && inside == [0, 0], "{name}: {moved} moved, {inside:?} inside");
    }
}

#[test]
fn classes_that_take_turns_keep_the_guarantee_or_count_the_exceptions() {
    let text = crowd(400);
    let outcome = |scheme| {
        let data = load(&text);
        let method = method(&format!("ccr:scheme={scheme}"));
        let (result, output) = (data.resample(&method).unwrap(), rows_of(&data, &method));
        let matrix = load(&csv("x0\tx1\tx2\tclass", 400, |row| output[row][..4].join("\t")))
            .matrix()
            .unwrap();
        let is_inside = |&(row, &class): &(&[f64], &u32)| {
            result.plan.patch().spheres().iter().filter(|set| set.class != class).any(|set| {
                let mut spheres = set.centres.chunks(row.len()).zip(&set.radii);
                spheres.any(|(centre, &radius)| set.space.distance(centre, row) < radius)
            })
        };
        let inside = matrix.chunks(5).zip(data.classes()).filter(is_inside).count();
        assert_eq!(
            (result.report.run.enclosed, result.report.put_back),
            (Some(inside), 0),
            "{scheme}"
        );
        inside
    };
    assert_eq!([outcome("original"), outcome("complete")], [0, 0]);
    assert!(outcome("sampling") > 0);
}

#[test]
fn a_row_with_no_valid_way_out_stays_and_is_reported() {
    let text = table(&[Kind::Category; 7], 300, 2, 0);
    let Outcome { report, moved, inside } = run(&text, &method("ccr"));
    assert!(moved == 0 && inside[0] > 0);
    assert_eq!(report.run.enclosed, Some(inside[1]));
    assert!(
        report.to_string().contains(&format!("class a: {} rows have no valid way out", inside[1]))
    );
}
