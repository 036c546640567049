//! The tests share one binary, because each binary compiles the parts again.

mod apportion;
mod parts;
mod space;
