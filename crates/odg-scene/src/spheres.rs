use odg_core::RowId;

/// The spheres of one minority class, before anything moves.
#[derive(Debug, Clone, PartialEq)]
pub struct Spheres {
    /// The radius of each minority row that has a sphere.
    pub radii: Vec<Option<f64>>,
    /// The spheres in the order of their centres. One may stand for those of identical rows.
    pub distinct: Vec<Sphere>,
    /// The majority rows that are nearer to some centre than its radius, by rising id.
    pub enclosed: Vec<RowId>,
}

/// A sphere around a minority row.
#[derive(Debug, Clone, PartialEq)]
pub struct Sphere {
    /// The row's position in the minority.
    pub centre: usize,
    /// The radius, as a distance in the scene's space.
    pub radius: f64,
    /// The number of identical spheres that this one stands for.
    pub copies: usize,
}
