//! Numbering labels without sorting them all.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyReadonlyArray2, PyUntypedArrayMethods};
use odg::Classes;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList};

type Numbers<'py> = Bound<'py, PyArray1<u32>>;

#[derive(FromPyObject)]
pub(crate) enum Labels<'py> {
    Integers(PyReadonlyArray1<'py, i64>),
    /// One row of code points for each label.
    Text(PyReadonlyArray2<'py, u32>),
}

/// Each row's class number in sorted label order, and each class's first row and size.
#[pyfunction]
pub(crate) fn number_labels<'py>(
    py: Python<'py>,
    labels: Labels<'py>,
) -> PyResult<(Numbers<'py>, Vec<usize>, Vec<usize>)> {
    let (numbers, count) = match &labels {
        Labels::Integers(labels) => number(labels.as_slice()?),
        Labels::Text(labels) => {
            number(&Vec::from_iter(labels.as_slice()?.chunks(labels.shape()[1].max(1))))
        }
    };
    let (mut first_rows, mut sizes) = (vec![0; count], vec![0; count]);
    let mut row = numbers.len();
    for run in numbers.chunk_by(u32::eq).rev() {
        row -= run.len();
        first_rows[run[0] as usize] = row;
        sizes[run[0] as usize] += run.len();
    }
    Ok((numbers.into_pyarray(py), first_rows, sizes))
}

fn number<L: Ord + Clone>(labels: &[L]) -> (Vec<u32>, usize) {
    let Classes { labels, numbers } = Classes::of(labels);
    (numbers, labels.len())
}

/// Each object's index among the distinct objects, and those objects in order of appearance.
#[pyfunction]
pub(crate) fn number_objects<'py>(
    py: Python<'py>,
    objects: PyReadonlyArray1<'py, Py<PyAny>>,
) -> PyResult<(Numbers<'py>, Bound<'py, PyList>)> {
    let seen = PyDict::new(py);
    let number = |object| match seen.get_item(object)? {
        Some(number) => number.extract(),
        None => seen.set_item(object, seen.len()).map(|()| seen.len() as u32 - 1),
    };
    let numbers = objects.as_array().iter().map(number).collect::<PyResult<Vec<u32>>>()?;
    Ok((numbers.into_pyarray(py), seen.keys()))
}
