#![doc = include_str!("../README.md")]

mod classes;
mod direction;
mod energy;
mod input;
mod population;
mod reach;
mod samples;
mod scene;
mod spheres;

pub use classes::{Classes, members_by_class};
pub use direction::random_direction;
pub use input::AsRows;
pub use odg_cluster::{Clustering, Role};
pub use odg_neighbors::{CachedIndex, Context, Hit, Lists, Searcher, reduce_hits};
pub use population::Population;
pub use reach::{EnergyReach, NeighborReach, Reach};
pub use samples::Samples;
pub use scene::{BorderRow, Scene};
pub use spheres::{Sphere, Spheres};
