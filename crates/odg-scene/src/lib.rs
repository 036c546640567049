//! What the parts of one round look at: a minority class, the majority, and all that follows
//! from them. Each thing is computed when a part first asks, and only for the rows asked about,
//! so SMOTE never searches the majority.

mod classes;
mod direction;
mod energy;
mod input;
mod population;
mod reach;
mod samples;
mod scene;
mod spheres;

pub use classes::Classes;
pub use direction::random_direction;
pub use input::AsRows;
pub use odg_cluster::{Clustering, Role};
pub use odg_neighbors::{CachedIndex, Context, Hit, Lists, Searcher, reduce_hits};
pub use population::Population;
pub use reach::{EnergyReach, NeighborReach, Reach};
pub use samples::Samples;
pub use scene::{BorderRow, Scene};
pub use spheres::{Sphere, Spheres};
