//! Small fixed-size loops that the compiler turns into vector instructions.

/// Runs `work` compiled for the widest vectors that this machine has. Only code that is inlined
/// into it benefits, so mark the closure `#[inline(always)]`. Results are the same on any machine.
#[inline(always)]
pub(crate) fn vectorised<T>(work: impl FnMut() -> T) -> T {
    // pulp would call a bare closure through a shim that is compiled without those instructions.
    struct Work<W>(W);

    impl<T, W: FnMut() -> T> pulp::WithSimd for Work<W> {
        type Output = T;

        #[inline(always)]
        fn with_simd<S: pulp::Simd>(mut self, _: S) -> T {
            self.0()
        }
    }

    pulp::Arch::new().dispatch(Work(work))
}

/// Values that are handled together. Matrix products are fastest on multiples of this.
pub(crate) const LANES: usize = 24;

pub(crate) type Group = [f32; LANES];

/// A set of lanes, as bits. It iterates over their numbers.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub u32);

impl Lanes {
    #[inline(always)]
    pub fn at_most(values: &Group, limits: &Group) -> Self {
        let mut bits = 0;
        for lane in 0..LANES {
            bits |= u32::from(values[lane] <= limits[lane]) << lane;
        }
        Self(bits)
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let lane = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(lane)
    }
}

/// The lesser of two values, in one instruction: unlike `f32::min` it makes no promise about NaN.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Lowers each lane of `least` to `value(lane)`.
#[inline(always)]
pub(crate) fn lower(least: &mut Group, value: impl Fn(usize) -> f32) {
    for (lane, least) in least.iter_mut().enumerate() {
        *least = lesser(*least, value(lane));
    }
}

/// The `k`-th smallest value, counting from 1. Counting ranks takes no branch, unlike sorting.
#[inline(always)]
pub(crate) fn kth_smallest(values: &Group, k: usize) -> f32 {
    let mut ranks = [0u32; LANES];
    for &other in values {
        for lane in 0..LANES {
            ranks[lane] += u32::from(other <= values[lane]);
        }
    }
    let mut kth = f32::INFINITY;
    for lane in 0..LANES {
        kth = lesser(kth, if ranks[lane] >= k as u32 { values[lane] } else { f32::INFINITY });
    }
    kth
}

/// Writes one column of up to [`LANES`] `rows`, times `scale`.
#[inline(always)]
pub(crate) fn narrow_column(
    rows: &[f64],
    width: usize,
    column: usize,
    scale: f64,
    out: &mut Group,
) {
    for (out, row) in out.iter_mut().zip(rows.chunks_exact(width)) {
        *out = (row[column] * scale) as f32;
    }
}
