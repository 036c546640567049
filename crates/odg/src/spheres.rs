use odg_core::parallel::Flags;
use odg_core::{Control, Float, Matrix, Points, Result, RowId, Space};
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
        Self::around(scene, class, with_sphere)
    }

    /// The spheres with these positions in the minority, and these radii.
    pub(crate) fn around(
        scene: &Scene<'_, F>,
        class: u32,
        spheres: impl Iterator<Item = (usize, f64)>,
    ) -> Self {
        let (positions, radii): (Vec<usize>, _) = spheres.unzip();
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
}

/// The positions of the `rows` that are inside a sphere of another class than their own.
pub(crate) fn enclosed<F: Float>(
    sets: &[SphereSet<F>],
    rows: Points<'_, F>,
    class_of: impl Fn(usize) -> u32 + Sync,
    control: &Control,
) -> Result<Vec<usize>> {
    let flags = Flags::new(rows.len());
    for sets in sets.chunk_by(|a, b| a.space == b.space).filter(|_| !rows.is_empty()) {
        let space = &sets[0].space;
        let centres = Vec::from_iter(sets.iter().flat_map(|set| &set.centres).copied());
        let spheres =
            sets.iter().flat_map(|set| set.radii.iter().map(|&radius| (set.class, radius)));
        let (classes, radii): (Vec<u32>, Vec<f64>) = spheres.unzip();
        let centres = Matrix::new(&centres, space.columns())?.into();
        Auto.build(rows, space, control)?.visit_within(centres, &radii, &|sphere, hit| {
            if hit.distance < radii[sphere] && class_of(hit.row as usize) != classes[sphere] {
                flags.set(hit.row as usize);
            }
        })?;
    }
    Ok(flags.positions().collect())
}
