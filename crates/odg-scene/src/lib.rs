//! What the parts of one round look at: a minority class, the majority, and all that follows
//! from them. Each thing is computed when a part first asks, and only for the rows asked about,
//! so SMOTE never searches the majority.

mod direction;
mod energy;
mod scene;
mod spheres;

pub use direction::random_direction;
pub use odg_cluster::{Clustering, Role};
pub use odg_neighbors::{Context, Hit, Lists, Searcher, reduce_hits};
pub use scene::{BorderRow, Scene};
pub use spheres::{Reach, Sphere, Spheres};
