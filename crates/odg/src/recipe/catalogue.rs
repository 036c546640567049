//! What recipes can say, for help texts.

use odg_core::{Part, Result, Spec};

use super::args::Args;
use super::registry::{self, Family};

/// A part that recipes can name.
#[derive(Debug, Clone, PartialEq)]
pub struct PartInfo {
    /// The kind of place that it fills, such as "generator".
    pub kind: &'static str,
    /// What it does, in one line.
    pub about: &'static str,
    /// Its name, and its parameters with their defaults.
    pub defaults: Spec,
}

/// Every part that recipes can name.
#[derive(Debug, Clone, PartialEq)]
pub struct Catalogue {
    /// The parts, grouped by kind.
    pub parts: Vec<PartInfo>,
}

impl Catalogue {
    /// Lists the parts by building each with no parameters.
    pub fn new() -> Result<Self> {
        let families = [
            describe(registry::steps::<f64>())?,
            describe(registry::clusterers::<f64>())?,
            describe(registry::indexes::<f64>())?,
            describe(registry::policies::<f64>())?,
            describe(registry::generators::<f64>())?,
            describe(registry::cleaners::<f64>())?,
            describe(registry::reaches())?,
        ];
        Ok(Self { parts: families.concat() })
    }

    /// The parts that can stand under `key`; none if the key takes a plain value.
    pub fn parts_for<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a PartInfo> {
        let kind = if ["core", "border", "noise"].contains(&key) { "generator" } else { key };
        self.parts.iter().filter(move |part| part.kind == kind)
    }
}

fn describe<T: Part>(family: Family<T>) -> Result<Vec<PartInfo>> {
    let describe = |entry: &registry::Entry<T>| {
        let defaults = (entry.build)(&Args(&Spec::new(entry.name)))?.spec();
        Ok(PartInfo { kind: family.kind, about: entry.about, defaults })
    };
    family.entries.iter().map(describe).collect()
}

/// What a key means, in one line. A key means the same in every part that has it.
pub fn meaning(key: &str) -> Option<&'static str> {
    Some(match key {
        "among" => "where neighbours are looked for: minority, cluster or all",
        "border" => "the generator for border rows",
        "border_score" => "the outlier score above which a clustered row is a border row",
        "borderline_ratio" => {
            "the border rows' share of what noise leaves; auto is sqrt(border / minority)"
        }
        "bounded" => "whether draws are kept within each column's range",
        "classes" => "the classes to filter: not-minority or all",
        "cleaner" => "what happens to majority rows near the minority",
        "clusterer" => {
            "what gives rows their clusters and roles; auto is dbscan, if a part needs it"
        }
        "clusters" => "the number of clusters",
        "core" => "the generator for core rows",
        "deformation" => "how far the ball is squeezed towards a line, from 0 to 1",
        "energy" => "the largest radius, which each majority row inside uses up",
        "eps" => "DBSCAN's radius; auto makes 60% of the rows core",
        "exponent" => "the power of a cluster's spread in its sparsity",
        "generator" => "how new rows are drawn",
        "index" => "how neighbours are found; it changes the speed, never the result",
        "k" => "the number of nearest rows",
        "levels" => "the number of layers",
        "m" => "the number of nearest rows that decide whether a row is in danger",
        "metric" => "the distance: euclidean or l1",
        "min_cluster_size" => "the size of the smallest cluster",
        "min_core" => "the core rows a cluster needs for its covariance to come from them alone",
        "min_pts" => "the near rows, counting the row itself, that make it dense",
        "min_share" => "the share of a cluster that must be minority rows",
        "multiple_k" => "one border or noise row seeds at most multiple_k * k new rows",
        "neighbors" => "the number of nearest minority rows that shape a draw",
        "noise" => "the generator for noise rows",
        "noise_ratio" => "the share of noise rows below which noise seeds nothing",
        "opponent_step" => "how much of the way to a majority row a draw may go",
        "policy" => "how many new rows each minority row seeds",
        "pool" => {
            "if above neighbors, draws pick those from up to this many; auto follows the class size"
        }
        "pull" => "where draws are centred: 0 on the local mean, 1 on the parent",
        "reach" => "which rows have spheres, and how large they are",
        "replacement" => "whether a row can be drawn again",
        "scaling" => "how columns are scaled for distances: none or minmax",
        "scheme" => "who each of many classes is set against: original, sampling or complete",
        "shrinkage" => "the size of the noise; 1 is Silverman's bandwidth",
        "spread" => "the draws' deviation, as a multiple of the local one",
        "surface" => "the row that bounds the ball: minority, majority or combined",
        "theta" => "how fast the weight falls from one level to the next",
        "truncation" => "the side of the ball to keep, from -1 (far) through 0 (all) to 1 (near)",
        "vote" => "what keeps a row: all neighbours agree, or the mode does",
        "voting" => "soft keeps the centres, hard the rows nearest to them",
        "with_opponents" => "whether the other classes' rows are clustered too",
        _ => return None,
    })
}
