/// The majority rows that can affect a part's result. Passes over large data keep only those.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Footprint {
    /// Each minority row's nearest majority rows, up to this many.
    pub nearest: usize,
    /// Like `nearest`, for a part that only counts majority rows. If this many are nearer to a row
    /// than any row of its own class, it does not matter which of them are kept.
    pub opposition: usize,
    /// As `opposition`, but only around the rows at the edge of a cluster.
    pub border: usize,
    /// The majority rows inside spheres of at most this radius; see [`Self::spheres`].
    pub spheres: f64,
    /// All of them, wherever they lie.
    pub everything: bool,
}

impl Footprint {
    /// The part looks at the minority alone.
    pub const NOTHING: Self =
        Self { nearest: 0, opposition: 0, border: 0, spheres: 0.0, everything: false };
    /// The part may look at any row.
    pub const EVERYTHING: Self = Self { everything: true, ..Self::NOTHING };

    /// The part looks at each minority row's `k` nearest rows.
    pub fn nearest(k: usize) -> Self {
        Self { nearest: k, ..Self::NOTHING }
    }

    /// The part counts the majority rows among each minority row's `k` nearest rows.
    #[doc(alias = "majority_fraction")]
    pub fn opposition(k: usize) -> Self {
        Self { opposition: k, ..Self::NOTHING }
    }

    /// The part looks at each border row's `k` nearest rows, unless all are majority rows.
    pub fn border(k: usize) -> Self {
        Self { border: k, ..Self::NOTHING }
    }

    /// The part looks inside a sphere around each minority row. Its radius is the mean of `largest`
    /// and the distances to the majority rows inside.
    pub fn spheres(largest: f64) -> Self {
        Self { spheres: largest, ..Self::NOTHING }
    }

    /// The footprint that covers both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            nearest: self.nearest.max(other.nearest),
            opposition: self.opposition.max(other.opposition),
            border: self.border.max(other.border),
            spheres: self.spheres.max(other.spheres),
            everything: self.everything || other.everything,
        }
    }
}
