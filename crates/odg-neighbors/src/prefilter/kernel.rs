//! Half squared distances of quantised points, in AVX2. Compilers do not emit its byte multiply.
//!
//! Sums wrap around at 16 bits. That only makes them smaller, so it can only let a row pass.

use std::arch::x86_64::__m256i;

use bytemuck::cast;
use pulp::x86::V3;

use super::rounding::LINES_PER_STRETCH;
use super::{QUERIES, ROWS, Task};

/// A sum for each of [`QUERIES`] queries and [`ROWS`] rows.
type Sums = [[__m256i; 2]; QUERIES];

#[derive(Clone, Copy)]
pub(super) struct Kernel(V3);

impl Kernel {
    pub fn new() -> Option<Self> {
        V3::try_new().map(Self)
    }

    /// Sets a bit in `passes` for each pair whose sum is within the query's or the row's limit.
    pub fn run(self, task: Task<'_>, passes: &mut [[u32; QUERIES]]) {
        // Each case gets a loop of its own, whose sums then stay in registers.
        match (task.shift, task.row_limits.is_empty()) {
            (0, true) => self.fill::<false, false>(task, passes),
            (0, false) => self.fill::<false, true>(task, passes),
            _ => self.fill::<true, true>(task, passes),
        }
    }

    fn fill<const STRETCHES: bool, const ROW_LIMITS: bool>(
        self,
        task: Task<'_>,
        passes: &mut [[u32; QUERIES]],
    ) {
        let Task { lines, shift, rows, row_limits, queries, limits } = task;
        let groups = rows.len() / lines;
        self.0.vectorize(
            #[inline(always)]
            || {
                for (group, rows) in rows.chunks_exact(lines).enumerate() {
                    let own = row_limits.get(group).filter(|_| ROW_LIMITS).unwrap_or(&[0; ROWS]);
                    let queries = queries.chunks_exact(lines).zip(limits);
                    for (set, (queries, limits)) in queries.enumerate() {
                        passes[set * groups + group] = match STRETCHES {
                            true => self.within_all(rows, queries, shift, limits, own),
                            false => self.within(self.sums(rows, queries), limits, own),
                        };
                    }
                }
            },
        );
    }

    /// Adds up the sums of all stretches of columns, and stops early once no row can pass.
    #[inline(always)]
    fn within_all(
        self,
        rows: &[[u16; ROWS]],
        queries: &[[u32; QUERIES]],
        shift: u32,
        limits: &[u32; QUERIES],
        row_limits: &[u16; ROWS],
    ) -> [u32; QUERIES] {
        let (avx2, shift) = (self.0.avx2, cast([u64::from(shift), 0]));
        let (mut totals, mut passes): (Sums, _) = ([cast([0u16; ROWS]); QUERIES], [0; QUERIES]);
        for (rows, queries) in rows.chunks(LINES_PER_STRETCH).zip(queries.chunks(LINES_PER_STRETCH))
        {
            let sums = self.sums(rows, queries);
            for (total, &sum) in totals.as_flattened_mut().iter_mut().zip(sums.as_flattened()) {
                *total = avx2._mm256_adds_epu16(*total, avx2._mm256_srl_epi16(sum, shift));
            }
            passes = self.within(totals, limits, row_limits);
            if passes == [0; QUERIES] {
                break;
            }
        }
        passes
    }

    /// The sums over one stretch of columns.
    #[inline(always)]
    fn sums(self, rows: &[[u16; ROWS]], queries: &[[u32; QUERIES]]) -> Sums {
        let (avx, avx2) = (self.0.avx, self.0.avx2);
        let mut sums: Sums = [cast(rows[0]); QUERIES];
        for (sums, &term) in sums.iter_mut().zip(&queries[0]) {
            for sum in sums {
                *sum = avx2._mm256_add_epi16(*sum, avx._mm256_set1_epi32(term as i32));
            }
        }
        for (&rows, queries) in rows[1..].iter().zip(&queries[1..]) {
            let rows: [__m256i; 2] = cast(rows);
            for (sums, &query) in sums.iter_mut().zip(queries) {
                let query = avx._mm256_set1_epi32(query as i32);
                for (sum, rows) in sums.iter_mut().zip(rows) {
                    *sum = avx2._mm256_add_epi16(*sum, avx2._mm256_maddubs_epi16(rows, query));
                }
            }
        }
        sums
    }

    /// For each query, a bit for each row that passes.
    #[inline(always)]
    fn within(
        self,
        sums: Sums,
        limits: &[u32; QUERIES],
        row_limits: &[u16; ROWS],
    ) -> [u32; QUERIES] {
        let (avx, avx2, mut passes) = (self.0.avx, self.0.avx2, [0; QUERIES]);
        let row_limits: [__m256i; 2] = cast(*row_limits);
        for ((bits, mut excess), &limit) in passes.iter_mut().zip(sums).zip(limits) {
            for (sum, own) in excess.iter_mut().zip(row_limits) {
                let limit = avx2._mm256_max_epu16(avx._mm256_set1_epi32(limit as i32), own);
                *sum = avx2._mm256_subs_epu16(*sum, limit);
            }
            // Saturating packing keeps non-zeros non-zero. The permute undoes its interleaving.
            let packed = avx2._mm256_packs_epi16(excess[0], excess[1]);
            let passed = avx2._mm256_cmpeq_epi8(packed, avx._mm256_setzero_si256());
            *bits = avx2
                ._mm256_movemask_epi8(avx2._mm256_permute4x64_epi64::<0b11_01_10_00>(passed))
                as u32;
        }
        passes
    }
}
