//! The tests share one binary, because each binary compiles the parts again.

#[path = "../../../odg-testkit/tests/common/mod.rs"]
mod common;

mod awkward_input;
mod chains;
mod conformance;
mod control;
mod filters;
mod own_parts;
mod recipes;
mod repeatable;
mod schemes;
mod stream;
mod targets;
mod worked_example;
