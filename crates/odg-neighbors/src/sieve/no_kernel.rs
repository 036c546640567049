//! Other processors have no kernel, and so no sieve.

use super::{Buffers, ROWS};

#[derive(Clone, Copy)]
pub(super) enum Kernel {}

impl Kernel {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn run(self, _: &[[u16; ROWS]], _: u32, _: usize, _: &mut Buffers) {
        match self {}
    }
}
