//! `wavesmith._native`: the Rust API in plain values. The classes that users see are in `python/wavesmith`.

mod compiler;
mod emulator;
mod failure;
mod gather;
mod images;
mod input;
mod inspect;
mod json;
mod printed;
mod request;
mod types;
mod waiting;

use failure::Failure;
use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("Failure", module.py().get_type::<Failure>())?;
    module.add_class::<compiler::Compiler>()?;
    module.add_class::<emulator::Module>()?;
    module.add_class::<gather::Gathered>()?;
    module.add_class::<gather::Gatherer>()?;
    module.add_class::<images::ImageShape>()?;
    module.add_class::<images::Sampler>()?;
    module.add_function(wrap_pyfunction!(images::image_shape, module)?)?;
    module.add_class::<types::ParameterType>()?;
    module.add_function(wrap_pyfunction!(types::parameter_types, module)?)?;
    module.add_function(wrap_pyfunction!(types::triton_type, module)?)?;
    module.add_function(wrap_pyfunction!(types::encode_small_float, module)?)?;
    module.add_class::<waiting::Cancel>()?;
    module.add_function(wrap_pyfunction!(request::backend_flag, module)?)?;
    module.add_function(wrap_pyfunction!(request::resolve_target, module)?)?;
    module.add_function(wrap_pyfunction!(input::read_stream, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::choose_kernel, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::is_compiled, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::short_name, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::extract, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::metadata, module)?)?;
    module.add_function(wrap_pyfunction!(inspect::report, module)?)
}
