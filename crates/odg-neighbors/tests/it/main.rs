//! The tests share one binary, because each binary compiles the parts again.

#[path = "../../../odg-testkit/tests/common/mod.rs"]
mod common;

mod index;
