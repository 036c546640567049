use std::collections::BTreeMap;

use odg::{Dataset, Patch, Role};
use odg_core::{Error, Result, RowId};

use crate::projection::{Point, Projection};

/// More marks of one kind and class would only hide each other, so they are thinned evenly.
const MOST_MARKS: usize = 2_000;
const MOST_SPHERES: usize = 300;

/// What a mark stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Row,
    Role(Role),
    New,
    Moved,
    Removed,
    Sphere,
}

/// One method's result in the plane.
#[derive(Default)]
pub struct Panel {
    pub title: String,
    /// The places of each kind of mark, for each class.
    pub marks: BTreeMap<(Mark, u32), Vec<Point>>,
    /// Where each moved row was, and where it is.
    pub moves: Vec<[Point; 2]>,
    /// The class and the outline of each sphere.
    pub spheres: Vec<(u32, Vec<Point>)>,
    /// Whether some rows or spheres are left out.
    pub thinned: bool,
}

impl Panel {
    /// The data as it is, or as `patch` leaves it.
    pub fn new(
        title: &str,
        data: &Dataset<'_, f64>,
        patch: Option<&Patch<f64>>,
        plane: &Projection,
    ) -> Result<Self> {
        let (matrix, classes) = (data.matrix(), data.classes());
        let mut panel = Self { title: title.to_owned(), ..Self::default() };
        let mut kinds = vec![Mark::Row; matrix.rows()];
        let mut rows = Vec::from_iter(matrix.iter());
        let mut layers = BTreeMap::<_, Vec<&[f64]>>::new();

        if let Some(patch) = patch {
            let input_rows = patch.survivors().count() + patch.removed().len();
            Error::check_length("rows in the patch", matrix.rows(), input_rows)?;
            let changed = patch.added().len() + patch.moved().len();
            let values = patch.added_values().len() + patch.moved_values().len();
            Error::check_length("values in the patch", changed * matrix.columns(), values)?;

            patch.roles().iter().for_each(|&(row, role)| kinds[row as usize] = Mark::Role(role));
            patch.removed().iter().for_each(|&row| kinds[row as usize] = Mark::Removed);
            let moves =
                patch.moved().iter().zip(patch.moved_values().chunks_exact(matrix.columns()));
            let mut moves: Vec<(&RowId, _)> = moves.collect();
            moves.iter().for_each(|&(&row, to)| {
                (kinds[row as usize], rows[row as usize]) = (Mark::Moved, to)
            });
            moves.retain(|(_, to)| plane.shows(to));
            let trail = |&(&row, to): &(&RowId, _)| [plane.point(matrix.row(row)), plane.point(to)];
            panel.moves = panel.thin(&moves, MOST_MARKS).map(trail).collect();
            for (new, row) in
                patch.added().iter().zip(patch.added_values().chunks_exact(matrix.columns()))
            {
                layers.entry((Mark::New, new.class)).or_default().push(row);
            }
            panel.outline(patch, plane);
        }
        for ((kind, &class), row) in kinds.into_iter().zip(classes).zip(rows) {
            layers.entry((kind, class)).or_default().push(row);
        }
        for (layer, mut rows) in layers {
            rows.retain(|row| plane.shows(row));
            let points = panel.thin(&rows, MOST_MARKS).map(|row| plane.point(row)).collect();
            panel.marks.insert(layer, points);
        }
        Ok(panel)
    }

    fn outline(&mut self, patch: &Patch<f64>, plane: &Projection) {
        for set in patch.spheres().iter().filter(|_| plane.is_linear()) {
            let outline = plane.outline(&set.space);
            let spheres = set.centres.chunks_exact(set.space.columns()).zip(&set.radii);
            let spheres = Vec::from_iter(spheres.filter(|(centre, _)| plane.shows(centre)));
            for &(centre, radius) in self.thin(&spheres, MOST_SPHERES) {
                let (x, y) = plane.point(centre);
                let corners = outline.iter().map(|(dx, dy)| (x + radius * dx, y + radius * dy));
                self.spheres.push((set.class, corners.collect()));
            }
        }
    }

    fn thin<'a, T>(
        &mut self,
        items: &'a [T],
        most: usize,
    ) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.thinned |= items.len() > most;
        items.iter().step_by(items.len().div_ceil(most).max(1))
    }

    /// The kinds of mark that the panel has.
    pub fn kinds(&self) -> impl Iterator<Item = Mark> {
        self.marks.keys().map(|layer| layer.0).chain(self.spheres.first().map(|_| Mark::Sphere))
    }
}
