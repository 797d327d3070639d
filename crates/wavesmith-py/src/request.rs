//! A job as Python hands it over.

use crate::failure::value_error;
use pyo3::{prelude::*, pybacked::PyBackedBytes};
use std::path::PathBuf;
use wavesmith::{Backend, Build, Emit, Input, Target, default_backend, native};

/// `Request` of `_job.py`, with its texts encoded.
#[derive(FromPyObject)]
pub struct Request {
    name: String,
    source: PyBackedBytes,
    is_path: bool,
    arch: String,
    language: Option<String>,
    options: Vec<String>,
    headers: Vec<(String, PyBackedBytes)>,
    pub disk: Option<Vec<(String, PyBackedBytes)>>,
    working_dir: Option<PathBuf>,
}

impl Request {
    pub fn into_build(self) -> PyResult<Build> {
        let mut input = if self.is_path {
            Input::read_from(self.name, &*self.source)
        } else {
            Input::new(self.name, &*self.source)
        };
        if let Some(language) = self.language {
            input = input.language(language.parse().map_err(value_error)?);
        }
        let mut build =
            Build::new(parse_target(&self.arch)?).emit(Emit::Executable).input(input).options(self.options);
        for (name, text) in self.headers {
            build = build.header(name, &*text);
        }
        if let Some(folder) = self.working_dir {
            build = build.working_dir(folder);
        }
        if let Some(files) = self.disk {
            build = build.sealed(files.into_iter().map(|(path, contents)| (path, contents.to_vec())));
        }
        Ok(build)
    }
}

/// The flag that chooses the back end `name`, or without one the environment's.
#[pyfunction]
#[pyo3(signature = (name))]
pub fn backend_flag(name: Option<&str>) -> PyResult<String> {
    let default = default_backend().map_err(value_error)?;
    let backend: Backend = name.map_or(Ok(default), str::parse).map_err(value_error)?;
    Ok(format!("--backend={backend}"))
}

/// The canonical name of a target, which may be `native`.
#[pyfunction]
pub fn resolve_target(name: &str) -> PyResult<String> {
    parse_target(name).map(String::from)
}

pub fn parse_target(name: &str) -> PyResult<Target> {
    if name == "native" { native::target().map_err(value_error) } else { name.parse().map_err(value_error) }
}
