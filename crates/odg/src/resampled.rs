use odg_core::{Float, Result, RowId};

use crate::{Dataset, Patch, Provenance, Report, SphereSet};

/// A resampled data set: the surviving input rows in their order, then the new rows by class.
#[derive(Debug, Clone, PartialEq)]
pub struct Resampled<F, L> {
    /// One row per sample, in row-major order.
    pub rows: ndarray::Array2<F>,
    /// Each row's label.
    pub labels: Vec<L>,
    /// Each row's origin and parents.
    pub provenance: Vec<Provenance>,
    /// The input rows that were removed, in rising order.
    pub removed: Vec<RowId>,
    /// The spheres of each round that had any. A class's number is its label's rank.
    pub spheres: Vec<SphereSet<F>>,
    /// Counts, values chosen from the data, and fallbacks.
    pub report: Report,
}

impl<F: Float, L: Clone> Resampled<F, L> {
    pub(crate) fn new(mut patch: Patch<F>, data: &Dataset<'_, F>, labels: &[L]) -> Result<Self> {
        let mut provenance = Vec::with_capacity(patch.output_rows());
        patch.provenance().for_each(|row| provenance.push(row));
        let labels = provenance.iter().map(|row| labels[row.parent as usize].clone()).collect();
        let (spheres, report) =
            (std::mem::take(&mut patch.spheres), std::mem::take(&mut patch.report));
        let (removed, shape) = (patch.removed.clone(), (provenance.len(), patch.columns));
        let rows = ndarray::Array2::from_shape_vec(shape, patch.into_rows(data)?)
            .map_err(|_| odg_core::Error::OutputTooLarge { rows: shape.0, columns: shape.1 })?;
        Ok(Self { rows, labels, provenance, removed, spheres, report })
    }
}
