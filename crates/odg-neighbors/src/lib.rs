#![doc = include_str!("../README.md")]

mod best;
mod cached_index;
mod collector;
mod distinct;
mod engine;
mod filter;
mod forest;
mod gather;
mod index;
#[cfg(feature = "kd-tree")]
mod kd;
mod lists;
mod partition;
mod prefilter;
mod scores;
mod screen;
mod simd;
mod split;
mod sweep;
mod tile;
mod walk;

odg_core::built_in! { NeighborIndex<F>:
    engine::Auto,
    #[cfg(feature = "kd-tree")] engine::KdTree,
    engine::Gemm,
}

pub use cached_index::{CachedIndex, Context};
pub use distinct::Distinct;
pub use gather::reduce_hits;
pub use index::{NeighborIndex, Searcher};
pub use lists::{Hit, Lists};
pub use odg_core;
