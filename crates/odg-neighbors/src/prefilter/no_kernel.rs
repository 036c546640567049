//! Other processors have no kernel, and so no prefilter.

use super::{QUERIES, Task};

#[derive(Clone, Copy)]
pub(super) enum Kernel {}

impl Kernel {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn run(self, _: Task<'_>, _: &mut [[u32; QUERIES]]) {
        match self {}
    }
}
