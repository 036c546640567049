//! New and moved rows obey the rules that were put into the table, as their cells are written.

use std::collections::HashSet;

use chrono::{Datelike, Days, NaiveDate};
use odg::{Control, methods};
use odg_table::{Labelled, Options};

use crate::{cells, class, csv, load, method, pick, rows_of, try_load};

type Row = Vec<String>;

const HEADER: &str =
    "net\ttax\tgross\trefund\tcalled\tcar\tfuel\tmiles\tborn\tjoined\tleft\tstep\twealth\tclass";

pub fn shop(rows: usize) -> String {
    csv(HEADER, rows, |row| {
        let cents = |cents: usize| format!("{}.{:02}", cents / 100, cents % 100);
        let (net, tax) = (1000 + pick(row, 0, 9000), pick(row, 1, 900));
        let refund = if pick(row, 2, 4) == 0 { 1 + pick(row, 3, 5000) } else { 0 };
        let called = if pick(row, 4, 4) == 0 { pick(row, 5, 22) } else { 999 };
        let (car, fuel, miles) = match pick(row, 6, 3) {
            0 => ("No", "no car", String::new()),
            1 => ("Yes", "diesel", (500 + pick(row, 7, 900)).to_string()),
            _ => ("Yes", "petrol", (10 + pick(row, 7, 600)).to_string()),
        };
        let monday = |weeks: usize| {
            NaiveDate::from_ymd_opt(2020, 1, 6).unwrap() + Days::new(7 * weeks as u64)
        };
        let (joined, born) = (pick(row, 8, 200), 1950 + pick(row, 9, 50));
        let (joined, left) = (monday(joined), monday(joined + 1 + pick(row, 10, 9)));
        let wealth =
            if class(row) == "yes" { 100 + pick(row, 11, 100) } else { pick(row, 11, 1000) };
        let [net, tax, gross, refund] = [net, tax, net + tax, refund].map(cents);
        let step = 3 + 5 * pick(row, 12, 60);
        format!(
            "{net}\t{tax}\t{gross}\t{refund}\t{called}\t{car}\t{fuel}\t{miles}\t{born}\t{joined}\t{left}\t{step}\t{wealth}\t{}",
            class(row)
        )
    })
}

fn number(row: &Row, column: usize) -> f64 {
    row[column].parse().unwrap()
}

/// The names of the rules of [`shop`] that a row breaks.
fn broken(row: &Row) -> Vec<&'static str> {
    let cents = |column| (number(row, column) * 100.0).round();
    let date = |column: usize| row[column].parse::<NaiveDate>().unwrap();
    let rules = [
        (
            "cents",
            (0..4)
                .all(|column| row[column].split('.').nth(1).is_some_and(|cents| cents.len() <= 2)),
        ),
        ("sum", cents(0) + cents(1) == cents(2)),
        ("gap", !(22.0..999.0).contains(&number(row, 4))),
        ("combination", (row[5] == "No") == (row[6] == "no car")),
        ("missing", (row[5] == "No") == row[7].is_empty()),
        ("implication", row[6] != "diesel" || number(row, 7) >= 500.0),
        ("order", date(9) < date(10)),
        ("mondays", [9, 10].iter().all(|&column| date(column).weekday() == chrono::Weekday::Mon)),
        ("step", number(row, 11) % 5.0 == 3.0),
        ("class range", row[13] == "no" || (85.0..215.0).contains(&number(row, 12))),
    ];
    rules.into_iter().filter(|(_, holds)| !holds).map(|(name, _)| name).collect()
}

fn new_rows(data: &Labelled, name: &str) -> Vec<Row> {
    let mut rows = rows_of(data, &method(name));
    rows.retain(|row| row[row.len() - 3] == "synthetic");
    rows
}

fn without_rules(text: &str) -> Labelled {
    try_load(text, &Options { no_rules: true, ..Options::default() }).unwrap()
}

fn sentences(text: &str) -> Vec<String> {
    load(text).rules(&Control::default()).unwrap().rules.into_iter().map(|rule| rule.text).collect()
}

#[test]
fn every_method_obeys_every_rule() {
    let data = load(&shop(500));
    for name in methods::ALL.iter().map(|method| method.name).chain(["odg:cleaner=summed-push"]) {
        for row in rows_of(&data, &method(name)) {
            assert_eq!(broken(&row), [""; 0], "{name}: {row:?}");
        }
    }
}

#[test]
fn without_rules_each_of_them_is_broken() {
    let data = without_rules(&shop(500));
    let rows = [new_rows(&data, "rose"), new_rows(&data, "borderline2")].concat();
    assert_eq!(HashSet::<&str>::from_iter(rows.iter().flat_map(broken)).len(), 10);
    assert_eq!(data.rules(&Control::default()).unwrap().rules, []);
}

#[test]
fn repaired_rows_are_no_copies_and_pile_up_nowhere() {
    let text = shop(2000);
    let (input, data) = (cells(&text), load(&text));
    let minority = Vec::from_iter(input.iter().filter(|row| row[13] == "yes").cloned());
    let share = |rows: &[Row], column: usize, cell: f64| {
        rows.iter().filter(|row| number(row, column) == cell).count() as f64 / rows.len() as f64
    };
    for name in ["odg-local", "smote", "rose", "odg"] {
        let new = new_rows(&data, name);
        let is_copy = |row: &&Row| {
            minority.iter().any(|old| old[..3] == row[..3] && old[8..13] == row[8..13])
        };
        assert!(new.iter().filter(is_copy).count() < new.len() / 200, "{name}");
        for (column, shared) in [(3, 0.0), (4, 999.0)] {
            assert!(
                (share(&new, column, shared) - share(&minority, column, shared)).abs() < 0.05,
                "{name}"
            );
        }
        for column in [0, 1, 11] {
            let values = || input.iter().map(|row| number(row, column));
            for bound in [values().fold(f64::MAX, f64::min), values().fold(0.0, f64::max)] {
                assert!(
                    share(&new, column, bound) < share(&minority, column, bound) + 0.02,
                    "{name}"
                );
            }
        }
    }
}

#[test]
fn a_draw_that_a_rule_turns_into_a_copy_is_drawn_again() {
    // Half of each row's neighbours lie across the gap, and the others leave room between them.
    let minority = [0, 1_000, 2_000, 900_000, 901_000, 902_000];
    let text = csv("x\tclass", 400, |row| match minority.get(row) {
        Some(value) => format!("{value}\tyes"),
        None => format!("{}\tno", row % 2 * 900_000 + pick(row, 0, 2000)),
    });
    let new = new_rows(&load(&text), "smote");
    assert!(new.iter().all(|row| !(2_001.0..900_000.0).contains(&number(row, 0))));
    assert!(new.iter().filter(|row| number(row, 0) % 1000.0 == 0.0).count() < new.len() / 20);
}

#[test]
fn a_filter_judges_the_rows_that_are_written() {
    let text = shop(500);
    let (data, oversampled) = (load(&text), rows_of(&load(&text), &method("smote")));
    let chained = rows_of(&data, &method("smote-enn"));
    // The same filter, run on the written rows as a table of its own.
    let written = csv(HEADER, oversampled.len(), |row| oversampled[row][..14].join("\t"));
    let matrix = data.typing().encode(&load(&written).table().chunks()[0]).unwrap();
    let classes = load(&written).classes().to_vec();
    let rows = odg::Matrix::new(&matrix, data.typing().encoder().width()).unwrap();
    let filter = odg::steps::Enn::default().classes(odg::steps::Filtered::All);
    let filter = odg::Resampler::new(filter).scaling(odg::Scaling::MinMax);
    let patch = filter
        .apply(&odg::Dataset::new(rows, &classes).unwrap(), &odg::Target::balanced())
        .unwrap();
    assert!(patch.removed().len() > 20);
    assert!(patch.survivors().map(|row| &oversampled[row as usize]).eq(&chained));
}

#[test]
fn the_rules_are_listed_in_plain_words() {
    let listed = sentences(&shop(500));
    for expected in [
        "net has at most 2 decimals",
        "step goes in steps of 5 from 3",
        "joined goes in steps of 7 days",
        "called is never between 21 and 999",
        "refund is often exactly 0.00",
        "joined is always before left",
        "gross = net + tax",
        "fuel decides car: where it is \"no car\", car is No",
        "where car is No, miles is missing",
        "where fuel is \"diesel\", miles is at least 50",
    ] {
        assert!(listed.iter().any(|rule| rule.starts_with(expected)), "{expected} in {listed:#?}");
    }
}

#[test]
fn independent_columns_have_no_rule_between_them() {
    let header = String::from_iter((0..24).map(|at| format!("x{at}\t"))) + "class";
    for rows in [30, 200, 3000] {
        let text = csv(&header, rows, |row| {
            let cell = |at: usize| match pick(row, at as u64, [2, 5, 12, 1000][at % 4]) {
                level if at.is_multiple_of(3) && at % 4 < 3 => format!("l{level}\t"),
                number => format!("{number}\t"),
            };
            String::from_iter((0..24).map(cell)) + class(row)
        });
        let mut listed = sentences(&text);
        listed.retain(|rule| !rule.ends_with("is often exactly 0"));
        assert_eq!(listed, [""; 0], "{rows} rows");
    }
}

#[test]
fn one_exception_is_enough_to_drop_a_rule() {
    let text = |last: &str| {
        csv("a\tb\tclass", 300, |row| {
            let a = pick(row, 0, 500);
            if row == 299 {
                last.into()
            } else {
                format!("{a}\t{}\t{}", a + pick(row, 1, 50), class(row))
            }
        })
    };
    assert_eq!(sentences(&text("7\t7\tno")), ["a is never above b"]);
    assert_eq!(sentences(&text("8\t7\tno")), [""; 0]);
}

#[test]
fn sums_of_floats_and_of_shares_hold() {
    let text = csv("a\tb\tboth\tp\tq\tr\tclass", 300, |row| {
        let [a, b] = [0, 1].map(|salt| (pick(row, salt, 100_000) as f64).sqrt());
        let [p, q] = [2, 3].map(|salt| pick(row, salt, 50));
        format!("{a}\t{b}\t{}\t{p}\t{q}\t{}\t{}", a + b, 100 - p - q, class(row))
    });
    assert!(sentences(&text).contains(&"r + p + q = 100".into()));
    for row in new_rows(&load(&text), "rose") {
        assert!((number(&row, 0) + number(&row, 1) - number(&row, 2)).abs() < 1e-9);
        assert_eq!((3..6).map(|column| number(&row, column)).sum::<f64>(), 100.0);
    }
}

#[test]
fn ties_and_a_value_that_one_class_favours_keep_their_share() {
    let text = csv("here\ttotal\tmonths\tclass", 3000, |row| {
        let total = pick(row, 0, 500);
        let is_new = class(row) == "yes" && pick(row, 2, 10) == 0;
        let months = if is_new { 1 } else { 1 + pick(row, 3, 50) };
        format!("{}\t{total}\t{months}\t{}", total.min(pick(row, 1, 600)), class(row))
    });
    let (real, new) = (cells(&text), new_rows(&load(&text), "rose"));
    let real = Vec::from_iter(real.into_iter().filter(|row| row[3] == "yes"));
    for has in [|row: &Row| row[0] == row[1], |row: &Row| row[2] == "1"] {
        let share =
            |rows: &[Row]| rows.iter().filter(|row| has(row)).count() as f64 / rows.len() as f64;
        assert!((share(&new) / share(&real) - 1.0).abs() < 0.15);
    }
}

#[test]
fn round_numbers_keep_their_share() {
    let text = csv("loan\tother\tclass", 1000, |row| {
        let odd = if pick(row, 0, 5) == 0 { pick(row, 1, 100) } else { 0 };
        format!("{}\t{}\t{}", 100 * pick(row, 2, 300) + odd, pick(row, 3, 1000), class(row))
    });
    let new = new_rows(&load(&text), "smote");
    let round = new.iter().filter(|row| number(row, 0) % 100.0 == 0.0).count();
    assert!((0.72..0.88).contains(&(round as f64 / new.len() as f64)));
}

#[test]
fn a_large_table_is_sampled_with_all_its_minority() {
    let text = csv("a\tb\tclass", 80_000, |row| {
        let (a, is_rare) = (pick(row, 0, 5000), row % 4000 == 0);
        format!(
            "{a}\t{}\t{}",
            a + if row == 8000 { 0 } else { 1 + pick(row, 1, 50) },
            ["no", "yes"][usize::from(is_rare)]
        )
    });
    let list = load(&text).rules(&Control::default()).unwrap();
    assert!((64_000..67_000).contains(&list.rows));
    assert_eq!(list.rules[0].text, "a is never above b");
}

/// Checks that real and new rows obey `holds`, that without rules some would not, and that one of
/// the listed rules starts with `sentence`.
fn check(
    header: &str,
    row: impl Fn(usize) -> String,
    sentence: &str,
    holds: impl Fn(&Row) -> bool,
) {
    let text = csv(&format!("{header}\tclass"), 1000, |at| format!("{}\t{}", row(at), class(at)));
    let listed = sentences(&text);
    assert!(listed.iter().any(|rule| rule.starts_with(sentence)), "{sentence} in {listed:#?}");
    for name in ["odg-local", "odg", "rose", "smotenc"] {
        let broken = rows_of(&load(&text), &method(name)).into_iter().find(|row| !holds(row));
        assert_eq!(broken, None, "{name}: {sentence}");
    }
    assert!(!new_rows(&without_rules(&text), "rose").iter().all(holds), "{sentence}");
}

#[test]
fn sums_hold_beside_other_units_and_missing_cells() {
    let parts = |row| [0, 1].map(|salt| pick(row, salt, 300));
    let adds_up = |row: &Row| {
        let [a, b, total] = [0, 1, 2].map(|at| row[at].parse::<f64>().unwrap_or(0.0));
        a + b == total
    };
    let with_mean = |row| {
        let [a, b] = parts(row);
        format!("{a}\t{b}\t{}\t{}", a + b, (a + b) as f64 / 3.0)
    };
    check("a\tb\ttotal\tthird", with_mean, "total = a + b", adds_up);
    check("a\tb\ttotal\tthird", with_mean, "third = a / 3 + b / 3", |row| {
        (3.0 * number(row, 3) - number(row, 2)).abs() < 1e-9
    });
    let either = |row| match parts(row) {
        [a, b] if pick(row, 2, 5) < 2 => format!("{a}\t{b}\t{}\t", a + b),
        [a, _] => format!("\t\t\t{a}"),
    };
    check("a\tb\ttotal\tother", either, "total = a + b", adds_up);
    let blank = |row| match parts(row) {
        [a, _] if pick(row, 2, 3) == 0 => format!("{a}\t\t{a}"),
        [a, b] => format!("{a}\t{b}\t{}", a + b),
    };
    check("a\tb\ttotal", blank, "total = a + b, where a missing part counts as 0", adds_up);
}

#[test]
fn a_rare_level_keeps_the_number_that_it_decides() {
    let price = |product: usize| format!("{}.25", 3 + pick(product, 9, 900));
    let row =
        |row| format!("p{}\t{}\t{}", pick(row, 0, 200), price(pick(row, 0, 200)), pick(row, 1, 99));
    check("product\tprice\tother", row, "product decides price", |row| {
        row[1] == price(row[0][1..].parse().unwrap())
    });
}

#[test]
fn zero_in_an_ordinary_count_keeps_its_share_and_its_meaning() {
    let count = |row| (0..).take_while(|&nth| pick(row, nth, 100) < 85).count();
    let row = |row| format!("{}\t{}", count(row), count(row).min(1) * (1 + pick(row, 99, 500)));
    check("visits\tspent", row, "visits is often exactly 0", |row| {
        (row[0] == "0") == (row[1] == "0")
    });
}

#[test]
fn an_outlier_hides_no_gap() {
    let row = |row| {
        format!("{}", if row == 7 { 5000 } else { pick(row, 0, 2) * 900 + pick(row, 1, 100) })
    };
    check("x", row, "x is never between 99 and 900", |row| {
        !(100.0..900.0).contains(&number(row, 0))
    });
}

#[test]
fn dates_keep_to_working_days_and_to_their_order_in_any_spelling() {
    let day = |days: usize| NaiveDate::from_ymd_opt(2021, 1, 4).unwrap() + Days::new(days as u64);
    let row = |row| {
        let start = 7 * pick(row, 0, 100) + pick(row, 1, 5);
        format!("{}\t{}", day(start), day(start + pick(row, 2, 30)).format("%Y%m%d"))
    };
    let start = |row: &Row| row[0].parse::<NaiveDate>().unwrap();
    check("start\tend", row, "start is never a Saturday or Sunday", |row| {
        start(row).weekday().number_from_monday() < 6
    });
    check("start\tend", row, "start is never after end", |row| row[0].replace('-', "") <= row[1]);
}

#[test]
fn cents_that_have_been_through_single_precision_stay_cents() {
    let single = |cents: f64| f64::from((cents / 100.0) as f32);
    let row = |row| single(pick(row, 0, 8000).pow(2) as f64).to_string();
    check("amount", row, "amount has at most 2 decimals", |row| {
        single((number(row, 0) * 100.0).round()) == number(row, 0)
    });
}
