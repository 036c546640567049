//! What a column's name says about it.

use crate::cell::words::is_any;

/// What a label is called.
const LABELS: [&str; 7] = ["class", "classes", "label", "labels", "target", "targets", "outcome"];
/// Words that may accompany a label's name: `target_variable` is a label, but `cabin_class` is not.
const PADDING: [&str; 11] =
    ["binary", "col", "column", "id", "is", "name", "true", "value", "var", "variable", "y"];
/// The last words of names whose whole numbers are codes, not amounts.
const CODES: [&str; 13] = [
    "id",
    "uuid",
    "guid",
    "key",
    "code",
    "zip",
    "zipcode",
    "postcode",
    "postalcode",
    "plz",
    "phone",
    "telephone",
    "ssn",
];
/// Things that are told apart by a number, as in `cust_no` or `USERID`.
const NUMBERED: [&str; 20] = [
    "account",
    "acct",
    "card",
    "case",
    "client",
    "cust",
    "customer",
    "employee",
    "invoice",
    "item",
    "member",
    "order",
    "patient",
    "phone",
    "policy",
    "product",
    "serial",
    "store",
    "transaction",
    "user",
];
const NUMBER: [&str; 5] = ["id", "no", "nr", "num", "number"];
/// Measures that may well take each value once.
const ORDINALS: [&str; 3] = ["rank", "ranking", "year"];

/// The runs of letters in a name, also split at camel case, as in `PassengerId`.
fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for run in name.split(|c: char| !c.is_alphabetic()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        for (at, c) in run.char_indices() {
            if c.is_uppercase() && run[..at].ends_with(char::is_lowercase) {
                words.push(&run[start..at]);
                start = at;
            }
        }
        words.push(&run[start..]);
    }
    words
}

/// Whether the name is like `Class`, `class_label` or `TargetVariable`.
pub(crate) fn is_label(name: &str) -> bool {
    let words = words(name);
    words.iter().any(|word| is_any(word, &LABELS))
        && words.iter().all(|word| is_any(word, &LABELS) || is_any(word, &PADDING))
}

/// Like [`is_label`], but also for `y`, which is as often a coordinate.
pub(crate) fn may_be_label(name: &str) -> bool {
    is_label(name) || is_any(name, &["y"])
}

/// Whether a column has no name, or one that pandas gives to such a column.
pub(crate) fn is_unnamed(name: &str) -> bool {
    name.is_empty() || name.starts_with("Unnamed: ")
}

/// Whether a cell is a name that a label may have and a class would not, unlike `class 1`.
pub(crate) fn heads_label(cell: &str) -> bool {
    is_any(cell, &LABELS) || is_any(cell, &["category"])
}

/// Whether the name is like `customer_id`, `id_customer`, `CUSTOMERID`, `cust_no` or `ZIP5`.
pub(crate) fn is_code(name: &str) -> bool {
    let numbers = |thing, number| is_any(thing, &NUMBERED) && is_any(number, &NUMBER);
    match words(name)[..] {
        [] => false,
        [.., before, _] if is_any(before, &["of", "per", "by"]) => false,
        [.., thing, number] if numbers(thing, number) => true,
        [number, thing] if is_any(number, &["id"]) && numbers(thing, number) => true,
        // `key1` and `code_2` are as likely to be one of a series of measures.
        [.., last] if name.ends_with(char::is_numeric) => is_any(last, &["id", "zip", "phone"]),
        [.., last] => {
            let mut cuts = (1..last.len()).filter_map(|at| last.split_at_checked(at));
            is_any(last, &CODES) || cuts.any(|(thing, number)| numbers(thing, number))
        }
    }
}

pub(crate) fn is_ordinal(name: &str) -> bool {
    words(name).iter().any(|word| is_any(word, &ORDINALS))
}
