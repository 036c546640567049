#![doc = include_str!("../README.md")]

mod buffer;
mod clearance;
mod dataset;
mod draft;
mod method;
pub mod methods;
mod oversampler;
mod patch;
mod recipe;
mod registry;
mod report;
mod resampled;
mod resampler;
mod round;
mod rows;
mod scheme;
mod spheres;
mod step;
pub mod steps;
pub mod stream;
mod target;

pub use dataset::Dataset;
pub use draft::{Draft, View};
pub use method::Method;
pub use odg_allocate::{self as allocate, AllocationPolicy};
pub use odg_clean::{self as clean, MajorityCleaner};
pub use odg_cluster::{self as cluster, Clusterer, Role};
pub use odg_core::{
    Attribute, Catalogue, Control, Copied, Declared, Domain, Error, Fallback, Float, Footprint,
    Kind, KindOf, Lineage, Matrix, Metric, OneHotGroups, Part, PartInfo, Points, Progress, Ranges,
    Result, Rng, RowId, Scaling, Seed, Space, Spec, Value, apportion, choice, param, part,
};
pub use odg_generate::{self as generate, SampleGenerator};
pub use odg_neighbors::{self as neighbors, NeighborIndex};
pub use odg_scene::{self as scene, AsRows, Classes, Reach, Samples, Scene};
pub use oversampler::Oversampler;
pub use patch::{NewRow, Origin, Patch, Provenance};
pub use recipe::Recipe;
pub use registry::Registry;
pub use report::{ClassReport, Report, RoleCounts, RoundReport};
pub use resampled::Resampled;
pub use resampler::Resampler;
pub use scheme::Scheme;
pub use spheres::SphereSet;
pub use step::{Effect, Geometry, Job, Step, Streamed};
pub use target::Target;
