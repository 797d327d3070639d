//! Arrays as images, and samplers.

use crate::types::Element;
use pyo3::{exceptions::PyValueError, prelude::*};
use wavesmith::run::{self, ImageOptions};

#[pyclass(frozen, module = "wavesmith._native")]
pub struct ImageShape(pub run::ImageShape);

#[pyclass(frozen, module = "wavesmith._native")]
pub struct Sampler(pub run::Sampler);

/// The image that an array is for a parameter of this type, and a warning if that is a guess.
#[pyfunction]
pub fn image_shape(
    type_name: &str,
    options: &str,
    element: Element,
    axes: Vec<usize>,
) -> PyResult<(ImageShape, Option<String>)> {
    let options: ImageOptions = options.parse().map_err(PyValueError::new_err)?;
    let (shape, warning) =
        options.shape_of(type_name, element.number_type(), &axes).map_err(PyValueError::new_err)?;
    Ok((ImageShape(shape), warning))
}

#[pymethods]
impl Sampler {
    #[new]
    fn new(words: &str) -> PyResult<Self> {
        words.parse().map(Self).map_err(PyValueError::new_err)
    }
}
