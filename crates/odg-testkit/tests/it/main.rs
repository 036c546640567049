//! The tests of the whole library. They share one binary, because each binary compiles every
//! part again for both float types.

mod apportion;
mod awkward_input;
mod broken;
mod chains;
mod clusterers;
mod common;
mod conformance;
mod control;
mod depth;
mod draws;
mod filters;
mod guarantee;
mod index;
mod inputs;
mod policies;
mod recipes;
mod repeatable;
mod schemes;
mod stream;
mod targets;
mod worked_example;
