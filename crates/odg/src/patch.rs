use odg_cluster::Role;
use odg_core::{Control, Error, Float, Matrix, Result, RowId};

use crate::buffer::reserve_rows;
use crate::rows::{compact, copy_without, without};
use crate::spheres::enclosed;
use crate::{Dataset, Report, SphereSet};

odg_core::choice! {
    /// Where an output row comes from.
    pub enum Origin {
        /// It is an input row, bit for bit.
        Original = "original",
        /// It is an input row that a cleaner moved.
        Moved = "moved",
        /// It is new.
        Synthetic = "synthetic",
    }
}

/// The history of an output row, in terms of input rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Provenance {
    /// What kind of row it is.
    pub origin: Origin,
    /// The input row that it is, or that it was drawn from.
    pub parent: RowId,
    /// The input row that it was drawn towards, if any.
    pub partner: Option<RowId>,
}

/// The class and history of a new row. If drawn from a new row, it names that row's parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct NewRow<Id = RowId> {
    /// Its class number.
    pub class: u32,
    /// The input row that it was drawn from.
    pub parent: Id,
    /// The input row that it was drawn towards, if any.
    pub partner: Option<Id>,
}

/// What a run changes: rows removed, moved and added. It needs no copy of the input.
///
/// The output is the surviving input rows in their order, then the new rows by class.
#[derive(Debug, Clone, fieldwork::Fieldwork)]
#[fieldwork(get(doc_template = "{}"))]
pub struct Patch<F> {
    #[field(skip)]
    pub(crate) columns: usize,
    #[field(skip)]
    pub(crate) input_rows: usize,
    /// The input rows that are removed, in rising order.
    pub(crate) removed: Vec<RowId>,
    /// The input rows that are moved, in rising order.
    pub(crate) moved: Vec<RowId>,
    /// The new values of the [moved](Self::moved) rows, row after row.
    pub(crate) moved_values: Vec<F>,
    #[field(skip)]
    pub(crate) moved_classes: Vec<u32>,
    #[field(skip)]
    pub(crate) new: Vec<NewRow>,
    /// Room for the input rows, then the new rows, which are drawn where they will stay. Empty if
    /// nothing needed it.
    #[field(skip)]
    pub(crate) buffer: Vec<F>,
    /// Whether that room already holds the input rows, moves included.
    #[field(skip)]
    pub(crate) holds_input: bool,
    /// The spheres of each round that had any.
    pub(crate) spheres: Vec<SphereSet<F>>,
    /// The role of each input row that was clustered, round after round.
    pub(crate) roles: Vec<(RowId, Role)>,
    /// Counts, values chosen from the data, and fallbacks.
    pub(crate) report: Report,
}

impl<F: Float> Patch<F> {
    /// The class and history of each new row.
    pub fn added(&self) -> &[NewRow] {
        &self.new
    }

    /// The values of the [added](Self::added) rows, row after row.
    pub fn added_values(&self) -> &[F] {
        let start = self.input_rows * self.columns;
        self.buffer.get(start..start + self.new.len() * self.columns).unwrap_or_default()
    }

    /// The number of output rows.
    pub fn output_rows(&self) -> usize {
        self.input_rows - self.removed.len() + self.new.len()
    }

    /// The input rows that are not removed, in rising order.
    pub fn survivors(&self) -> impl Iterator<Item = RowId> {
        without(0..self.input_rows as RowId, &self.removed)
    }

    /// The history of each output row.
    pub fn provenance(&self) -> impl Iterator<Item = Provenance> {
        let mut moved = self.moved.iter().peekable();
        let kept = self.survivors().map(move |parent| {
            let origin = moved.next_if_eq(&&parent).map_or(Origin::Original, |_| Origin::Moved);
            Provenance { origin, parent, partner: None }
        });
        let drawn = |&NewRow { parent, partner, .. }: &NewRow| Provenance {
            origin: Origin::Synthetic,
            parent,
            partner,
        };
        kept.chain(self.new.iter().map(drawn))
    }

    /// Searches for the moved rows that are inside a sphere of another class, and counts them.
    /// [`Push`](crate::clean::Push) leaves none.
    pub fn count_put_back(&self) -> Result<usize> {
        let rows = Matrix::new(&self.moved_values, self.columns)?.into();
        let class_of = |row: usize| self.moved_classes[row];
        Ok(enclosed(&self.spheres, rows, class_of, &Control::default())?.len())
    }

    /// The whole output, row after row, given the data that this is a patch of.
    pub fn into_rows(mut self, data: &Dataset<'_, F>) -> Result<Vec<F>> {
        let (columns, input) = (self.columns, data.matrix.values());
        Error::check_length("input values", self.input_rows * columns, input.len())?;
        let kept = self.input_rows - self.removed.len();
        let mut buffer = match self.buffer.is_empty() {
            true => reserve_rows(kept, columns)?,
            false => std::mem::take(&mut self.buffer),
        };
        if self.holds_input {
            compact(&mut buffer[..input.len()], columns, &self.removed);
        } else {
            copy_without(input, columns, &self.removed, &mut buffer[..kept * columns]);
            for (&row, values) in self.moved.iter().zip(self.moved_values.chunks_exact(columns)) {
                let place = row as usize - self.removed.partition_point(|&gone| gone < row);
                buffer[place * columns..][..columns].copy_from_slice(values);
            }
        }
        if !self.removed.is_empty() && !self.new.is_empty() {
            buffer.copy_within(input.len()..input.len() + self.new.len() * columns, kept * columns);
        }
        buffer.truncate(self.output_rows() * columns);
        buffer.shrink_to_fit();
        Ok(buffer)
    }
}
