//! A generator that is ready to draw, and the blocks of rows that it fills.

use odg_core::{Float, Rng, RowId};

/// A generator that is ready to draw.
pub trait Draw<F: Float>: Send + Sync {
    /// Writes one finite row for each parent, taking all randomness from `rng`.
    fn fill(&self, block: Block<'_, F>, rng: &mut Rng);
}

/// A [`Draw`] that may borrow from its scene.
pub type Prepared<'s, F> = Box<dyn Draw<F> + 's>;

/// Some new rows, waiting for their values.
pub struct Block<'a, F> {
    /// Each row's parent, by position in the minority. Only rows with a count above 0 occur.
    pub parents: &'a [usize],
    /// The values, row after row.
    pub values: &'a mut [F],
    /// The id of the second row that each was drawn towards, if any. All start as `None`.
    pub partners: &'a mut [Option<RowId>],
}

impl<F> Block<'_, F> {
    /// The number of columns.
    pub fn columns(&self) -> usize {
        (self.values.len() / self.parents.len().max(1)).max(1)
    }

    /// Calls `draw(parent, values)` for each row in turn, and records the partner that it returns.
    #[inline(always)]
    pub fn each(self, mut draw: impl FnMut(usize, &mut [F]) -> Option<RowId>) {
        let columns = self.columns();
        let rows = self.values.chunks_exact_mut(columns);
        for ((&parent, values), partner) in self.parents.iter().zip(rows).zip(self.partners) {
            *partner = draw(parent, values);
        }
    }
}

/// Makes a [`Draw`] from a closure that fills a block.
pub fn by_block<'s, F: Float>(
    fill: impl Fn(Block<'_, F>, &mut Rng) + Send + Sync + 's,
) -> Prepared<'s, F> {
    struct Closure<C>(C);

    impl<F: Float, C: Fn(Block<'_, F>, &mut Rng) + Send + Sync> Draw<F> for Closure<C> {
        fn fill(&self, block: Block<'_, F>, rng: &mut Rng) {
            self.0(block, rng);
        }
    }

    Box::new(Closure(fill))
}

/// Makes a [`Draw`] from a closure `(parent, rng, values)` that writes a row and gives its partner.
pub fn by_row<'s, F: Float>(
    draw: impl Fn(usize, &mut Rng, &mut [F]) -> Option<RowId> + Send + Sync + 's,
) -> Prepared<'s, F> {
    by_block(move |block, rng| block.each(|parent, values| draw(parent, rng, values)))
}
