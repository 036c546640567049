use rand::SeedableRng;

/// The portable random generator behind every draw.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// A key for a random stream. Streams are derived by purpose and position rather than consumed in
/// turn, so results do not depend on threads or on the order of work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[must_use]
pub struct Seed(pub u64);

impl Seed {
    /// The independent seed for item `index`, such as a step, a class or a block.
    pub fn child(self, index: u64) -> Self {
        Self(mix(mix(self.0) ^ index))
    }

    /// The independent seed for a named purpose.
    pub fn named(self, purpose: &str) -> Self {
        purpose.bytes().fold(self, |seed, byte| seed.child(byte.into()))
    }

    /// The stream itself.
    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }
}

/// SplitMix64's output function: a bijection in which every bit affects every other.
fn mix(state: u64) -> u64 {
    let z = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
