//! The named methods, each a few lines of assembly.
//!
//! All oversamplers reach their counts exactly, and fall back instead of failing on awkward data.
//! ODG, Local ODG and CCR measure distances on min-max scaled columns; the others, like
//! imbalanced-learn's, on the columns as given.

use odg_allocate::{
    AtRandom, ByLevel, ByMajorityShare, ByRole, BySparsity, Evenly, InDanger, InverseRadius,
};
use odg_clean::Push;
use odg_cluster::{Dbscan, KMeans, ProximityLevels};
use odg_core::{Float, Metric, Result, Scaling};
use odg_generate::{
    Among, ClusterGaussian, ClusterSegment, Duplicate, Geometric, InSphere, LocalGaussian,
    Marginals, PerRole, SampleGenerator, Segment, Smoothed, Surface, Voted, VotedSegment,
};
use odg_scene::Reach;

use crate::steps::{ClusterCentroids, Enn, Filtered, RandomUnder, TomekLinks, Voting};
use crate::{Oversampler, Resampler, Scheme};

/// The parameters of ODG's paper, for [`odg`] and [`local_odg`]. Each goes to the parts that have
/// its name, where it is explained: [`Dbscan`], [`ByRole`] and [`ClusterGaussian`].
///
/// Other parameters of those parts are set on the parts themselves, or by
/// [`Recipe::set`](crate::Recipe::set).
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs, reason = "the parts document them")]
pub struct OdgParams {
    pub k: usize,
    pub eps: Option<f64>,
    pub min_pts: usize,
    pub borderline_ratio: Option<f64>,
    pub noise_ratio: f64,
    pub multiple_k: usize,
    pub min_core: usize,
}

impl Default for OdgParams {
    fn default() -> Self {
        let (eps, min_pts, ..) = Dbscan::DEFAULT.values();
        let (k, borderline_ratio, noise_ratio, multiple_k, ..) = ByRole::DEFAULT.values();
        let (min_core, ..) = ClusterGaussian::DEFAULT.values();
        Self { k, eps, min_pts, borderline_ratio, noise_ratio, multiple_k, min_core }
    }
}

impl OdgParams {
    /// ODG's roles and shares, around a generator.
    fn assemble<F: Float>(
        &self,
        generator: impl SampleGenerator<F> + 'static,
    ) -> Result<Oversampler<F>> {
        let policy = ByRole::new(self.k)?
            .borderline_ratio(self.borderline_ratio)?
            .noise_ratio(self.noise_ratio)?
            .multiple_k(self.multiple_k)?;
        let dbscan = Dbscan::default().eps(self.eps)?.min_pts(self.min_pts)?;
        Ok(Oversampler::new(policy, generator).clusterer(dbscan).scaling(Scaling::MinMax))
    }
}

/// ODG, and MC-ODG with more than two classes (Xiao, "Multi-category oversampling based on DBSCAN
/// and Gaussian distributions"). It moves majority rows.
///
/// Unlike the paper, it takes `eps` and `borderline_ratio` from the data, and guarantees that moved
/// rows end outside every sphere. The manual's page on the algorithms lists all differences.
pub fn odg<F: Float>(params: OdgParams) -> Result<Oversampler<F>> {
    let gaussian = ClusterGaussian::default().min_core(params.min_core)?;
    let generator = PerRole::new(gaussian, gaussian, Segment::new(params.k, Among::Minority)?);
    let push = Push::new(Reach::neighbor(params.k)?);
    Ok(params.assemble(generator)?.cleaner(push).scheme(Scheme::Sampling))
}

/// Local ODG, the default method: ODG's roles and shares, with draws that follow each row's own
/// neighbourhood at a mix of widths. It leaves every real row as it is, and keeps new rows within
/// the range of each column.
pub fn local_odg<F: Float>(params: OdgParams) -> Result<Oversampler<F>> {
    params.assemble(LocalGaussian::default().pool(None)?.pull(0.1)?.spread(0.75)?.bounded(true)?)
}

/// CCR (Koziarski and Woźniak, 2017), and MC-CCR with more than two classes (Koziarski, Woźniak
/// and Krawczyk, 2020). It moves majority rows.
///
/// Unlike the papers, it guarantees that moved rows end outside every sphere.
pub fn ccr<F: Float>(energy: f64) -> Result<Oversampler<F>> {
    let reach = Reach::energy(energy)?;
    let parts =
        Oversampler::new(InverseRadius::new(reach), InSphere::new(reach)).cleaner(Push::new(reach));
    Ok(parts.metric(Metric::L1).scaling(Scaling::MinMax).scheme(Scheme::Sampling))
}

/// SMOTE (Chawla, Bowyer, Hall and Kegelmeyer, 2002).
///
/// All rows seed equally often, as in the paper; imbalanced-learn picks each parent at random.
pub fn smote<F: Float>(k: usize) -> Result<Oversampler<F>> {
    Ok(Oversampler::new(Evenly, Segment::new(k, Among::Minority)?))
}

/// SMOTE-NC (Chawla, Bowyer, Hall and Kegelmeyer, 2002): SMOTE, with each category of a new row the
/// most frequent among its parent's neighbours. A [`Dataset`](crate::Dataset)'s domain says which
/// columns are categories.
pub fn smotenc<F: Float>(k: usize) -> Result<Oversampler<F>> {
    Ok(Oversampler::new(Evenly, VotedSegment::default().k(k)?))
}

/// SMOTE-N (the same paper): every column is a category, and is voted on.
pub fn smoten<F: Float>(k: usize) -> Result<Oversampler<F>> {
    Ok(Oversampler::new(Evenly, Voted::default().k(k)?))
}

/// Borderline-SMOTE 1 (Han, Wang and Mao, 2005): SMOTE from the rows in danger among their `m`
/// nearest. If no row is in danger, all rows seed.
pub fn borderline1<F: Float>(k: usize, m: usize) -> Result<Oversampler<F>> {
    Ok(smote(k)?.policy(InDanger::new(m)?))
}

/// Borderline-SMOTE 2 (Han, Wang and Mao, 2005): like [`borderline1`], towards the `k` nearest rows
/// of any class, and at most half way to a majority row: an eighth on average, as in
/// imbalanced-learn.
pub fn borderline2<F: Float>(k: usize, m: usize) -> Result<Oversampler<F>> {
    Ok(borderline1(k, m)?.generator(Segment::new(k, Among::All)?.opponent_step(0.5)?))
}

/// ADASYN (He, Bai, Garcia and Li, 2008). Shares are rounded so that they sum to the budget, and
/// if no row has a majority neighbour, all rows seed.
pub fn adasyn<F: Float>(k: usize) -> Result<Oversampler<F>> {
    Ok(smote(k)?.policy(ByMajorityShare::new(k)?))
}

/// ProWSyn (Barua, Islam and Murase, 2013): rows near the majority seed most, towards any row of
/// their own level. Distances are Euclidean unless the metric is set.
pub fn prowsyn<F: Float>(k: usize, levels: usize, theta: f64) -> Result<Oversampler<F>> {
    Ok(Oversampler::new(ByLevel::new(theta)?, ClusterSegment)
        .clusterer(ProximityLevels::new(k, levels)?))
}

/// k-means SMOTE (Douzas, Bacao and Last, 2018): SMOTE within the clusters that the minority
/// dominates with more than `k` rows, or within others if there are none.
///
/// Sparsity uses the root mean square distance between rows in place of the mean distance, which
/// would take quadratic time.
pub fn kmeans_smote<F: Float>(k: usize, clusters: usize) -> Result<Oversampler<F>> {
    let parts = Oversampler::new(BySparsity::default().k(k)?, Segment::new(k, Among::Cluster)?);
    Ok(parts.clusterer(KMeans::new(clusters)?.with_opponents(true)))
}

/// Geometric SMOTE (Douzas and Bacao, 2019). All rows seed equally often.
pub fn geometric_smote<F: Float>(k: usize) -> Result<Oversampler<F>> {
    Ok(Oversampler::new(Evenly, Geometric::new(k, Surface::Combined)?))
}

/// Random oversampling: copies of rows drawn with replacement.
pub fn random_over<F: Float>() -> Oversampler<F> {
    Oversampler::new(AtRandom, Duplicate)
}

/// ROSE (Menardi and Torelli, 2014): random oversampling with normal noise. As in imbalanced-learn,
/// and unlike the paper, the real rows stay and the majority is not redrawn.
pub fn rose<F: Float>(shrinkage: f64) -> Result<Oversampler<F>> {
    Ok(random_over().generator(Smoothed::new(shrinkage)?))
}

/// Draws each column on its own from the class's values, which keeps no correlation.
pub fn marginals<F: Float>() -> Oversampler<F> {
    Oversampler::new(Evenly, Marginals)
}

/// SMOTE, then ENN on all classes (Batista, Prati and Monard, 2004), as in imbalanced-learn.
pub fn smote_enn<F: Float>(k: usize) -> Result<Resampler<F>> {
    Ok(Resampler::new(smote(k)?).then(Enn::default().classes(Filtered::All)))
}

/// ENN on all classes but the smallest, then SMOTE: the order in ODG's paper.
pub fn enn_smote<F: Float>(k: usize) -> Result<Resampler<F>> {
    Ok(Resampler::new(Enn::default()).then(smote(k)?))
}

/// SMOTE, then the removal of both ends of each Tomek link (Batista, Prati and Monard, 2004).
pub fn smote_tomek<F: Float>(k: usize) -> Result<Resampler<F>> {
    Ok(Resampler::new(smote(k)?).then(TomekLinks::new(Filtered::All)))
}

/// A method with its default parameters, under the name that recipes and the command line use.
#[derive(Debug, Clone, Copy)]
pub struct Named {
    /// Its name.
    pub name: &'static str,
    /// What it does, in one line.
    pub about: &'static str,
    pub(crate) build: fn() -> Result<Resampler<f64>>,
}

/// The name of the method to use when nothing says otherwise.
pub const DEFAULT: &str = "odg-local";

macro_rules! named {
    ($($name:literal, $about:literal => $build:expr;)+) => {
        &[$(Named { name: $name, about: $about, build: || Ok(Resampler::from($build)) }),+]
    };
}

/// Every built-in method. [`Method::named`](crate::Method::named) builds one.
pub const ALL: &[Named] = named! {
    "odg-local", "Local ODG: Gaussian draws shaped by each row's neighbours" => local_odg(OdgParams::default())?;
    "odg", "ODG and MC-ODG: cluster Gaussians; moves majority rows" => odg(OdgParams::default())?;
    "ccr", "CCR and MC-CCR: draws in spheres; moves majority rows" => ccr(0.25)?;
    "smote", "SMOTE: draws between neighbours" => smote(5)?;
    "smotenc", "SMOTE-NC: SMOTE with categories voted on by the neighbours" => smotenc(5)?;
    "smoten", "SMOTE-N: all columns are categories, voted on by the neighbours" => smoten(5)?;
    "borderline1", "Borderline-SMOTE 1: SMOTE from the rows in danger" => borderline1(5, 10)?;
    "borderline2", "Borderline-SMOTE 2: also draws towards majority rows" => borderline2(5, 10)?;
    "adasyn", "ADASYN: SMOTE weighted by majority neighbours" => adasyn(5)?;
    "prowsyn", "ProWSyn: draws within layers of distance from the majority" => prowsyn(5, 5, 1.0)?;
    "kmeans-smote", "k-means SMOTE: SMOTE within safe, sparse clusters" => kmeans_smote(2, 8)?;
    "geometric-smote", "Geometric SMOTE: draws in half balls" => geometric_smote(5)?;
    "random-over", "Random oversampling: copies rows" => random_over();
    "rose", "ROSE: copies rows and adds normal noise" => rose(1.0)?;
    "marginals", "Draws each column on its own from the class's values" => marginals();
    "smote-enn", "SMOTE, then edited nearest neighbours" => smote_enn(5)?;
    "enn-smote", "Edited nearest neighbours, then SMOTE" => enn_smote(5)?;
    "smote-tomek", "SMOTE, then removal of Tomek links" => smote_tomek(5)?;
    "enn", "Edited nearest neighbours: removes outvoted rows" => Enn::default();
    "tomek", "Removes the majority ends of Tomek links" => TomekLinks::default();
    "random-under", "Random undersampling: keeps a sample of each large class" => RandomUnder::default();
    "cluster-centroids", "Replaces each large class by its k-means centres" => ClusterCentroids::new(Voting::Soft);
    "none", "No resampling: the baseline" => Resampler::default();
};
