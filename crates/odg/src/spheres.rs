use odg_core::parallel::Flags;
use odg_core::{Control, Float, Matrix, Result, RowId, Space};
use odg_neighbors::{Auto, NeighborIndex};
use odg_scene::{Scene, Spheres};

/// The spheres of one round, as they stood before anything moved.
#[derive(Debug, Clone, PartialEq)]
pub struct SphereSet<F> {
    /// The number of the class that they surround.
    pub class: u32,
    /// The input row at each centre, or its parent if an earlier step drew that row.
    pub rows: Vec<RowId>,
    /// The centres in the original units, row after row.
    pub centres: Vec<F>,
    /// The radii, as distances in `space`.
    pub radii: Vec<f64>,
    /// The scaling and metric of the round.
    pub space: Space,
}

impl<F: Float> SphereSet<F> {
    pub(crate) fn new(scene: &Scene<'_, F>, class: u32, spheres: &Spheres) -> Self {
        let with_sphere =
            spheres.radii.iter().enumerate().filter_map(|(row, &radius)| Some((row, radius?)));
        let (positions, radii): (Vec<usize>, _) = with_sphere.unzip();
        let centres =
            positions.iter().flat_map(|&row| scene.minority().row(row)).copied().collect();
        Self {
            class,
            rows: scene.minority().ids(positions),
            centres,
            radii,
            space: scene.space().clone(),
        }
    }

    /// Flags each row that is inside a sphere in `after`, but was outside that sphere in `before`.
    pub(crate) fn flag_entries(
        &self,
        before: Matrix<'_, F>,
        after: Matrix<'_, F>,
        flags: &Flags,
    ) -> Result<()> {
        let centres = Matrix::new(&self.centres, self.space.columns())?;
        let searcher = Auto.build(after.into(), &self.space, &Control::default())?;
        searcher.visit_within(centres.into(), &self.radii, &|sphere, hit| {
            let (centre, radius) = (centres.row(sphere as RowId), self.radii[sphere]);
            if hit.distance < radius && self.space.distance(centre, before.row(hit.row)) >= radius {
                flags.set(hit.row as usize);
            }
        })
    }
}
