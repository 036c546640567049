//! A progress bar, on a terminal and only for work that takes a while.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use odg_core::Control;

const QUIET_FOR: Duration = Duration::from_millis(500);

/// Runs `work` with a [`Control`] that shows its progress, and clears the bar afterwards.
pub fn show<T>(work: impl FnOnce(&Control) -> T) -> T {
    if !stderr().is_terminal() {
        return work(&Control::default());
    }
    let style = |template| {
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar())
    };
    let (known, unknown) =
        (style("{msg:12} {wide_bar} {percent:>3}%"), style("{msg:12} {human_pos}"));
    let (bar, start) = (ProgressBar::no_length(), Instant::now());
    let shown = bar.clone();
    let outcome = work(&Control::default().on_progress(move |progress| {
        if start.elapsed() >= QUIET_FOR {
            shown.set_style(if progress.total > 0 { &known } else { &unknown }.clone());
            shown.set_message(progress.stage);
            shown.update(|state| {
                state.set_len(progress.total.max(progress.done) as u64);
                state.set_pos(progress.done as u64);
            });
        }
    }));
    bar.finish_and_clear();
    outcome
}
