//! Dates written as one number, such as 20240131.

use chrono::{Datelike, NaiveDate};

use super::is_whole;

/// The days since 1970 of a number that spells a date from 1800 to 2199.
pub(crate) fn days(number: f64) -> Option<f64> {
    let digits = ((18e6..22e6).contains(&number) && is_whole(number)).then_some(number as u32)?;
    let date = NaiveDate::from_ymd_opt(digits as i32 / 10_000, digits / 100 % 100, digits % 100)?;
    Some(date.to_epoch_days().into())
}

/// The inverse of [`days`].
pub(crate) fn number(days: f64) -> Option<f64> {
    let date = NaiveDate::from_epoch_days(is_whole(days).then_some(days as i32)?)?;
    Some(f64::from(date.year()) * 1e4 + f64::from(date.month() * 100 + date.day()))
}
