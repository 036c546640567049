//! Exact nearest-neighbour and radius search for batches of queries.
//!
//! Every index gives the hits that brute force would, ordered by distance and then by row. Fast
//! filters with proven error margins only pick candidates; [`Space::distance`] decides.
//! No table of all distances is ever held.
//!
//! ```
//! use odg_core::{Control, Matrix, Metric, Scaling, Space};
//! use odg_neighbors::{Auto, Hit, NeighborIndex};
//!
//! let rows = Matrix::new(&[0.0, 0.0, 3.0, 4.0, 9.0, 9.0], 2)?;
//! let space = Space::fit(rows, Scaling::None, Metric::Euclidean)?;
//! let searcher = Auto.build(rows.into(), &space, &Control::default())?;
//! let lists = searcher.nearest_others(rows.into(), 1)?;
//! assert_eq!(lists.get(0), [Hit { row: 1, distance: 5.0 }]);
//! # Ok::<(), odg_core::Error>(())
//! ```
//!
//! [`Space::distance`]: odg_core::Space::distance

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
