//! The tests of the whole library. They share one binary, because each binary compiles every
//! part again for both float types.

mod index;
