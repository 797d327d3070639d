//! Checks a launch against its kernel, which is the only way to a [`Dispatch`].

use super::{Dispatch, Launch, arguments, images, kernargs, shape::Shape};
use crate::{
    RunError, RunOptions,
    load::{Executable, LoadedKernel},
    words::counted,
};
use wavesmith_object::demangle;

/// The most scratch for one work-item that the hardware can address.
const MOST_SCRATCH: u32 = 256 << 10;

pub fn check<'m>(
    executable: &Executable,
    kernel: &'m LoadedKernel,
    launch: &Launch,
    options: &RunOptions,
) -> Result<Dispatch<'m>, RunError> {
    let name = || demangle(&kernel.metadata.name);
    let refuse = |problem: String| RunError::Launch(format!("kernel '{}' {problem}", name()));
    arguments::check(&kernel.metadata, launch)
        .map_err(|problem| refuse(format!("{problem}\n  signature: {}", kernel.metadata.signature())))?;
    let shape = Shape::new(&kernel.metadata, launch).map_err(refuse)?;
    let (locals, lds_size) = arguments::place_locals(kernel, launch);
    let processor = executable.target.processor();
    let images = images::check(&kernel.metadata, launch, processor).map_err(|(index, problem)| {
        refuse(format!(
            "cannot take this image as {}: {problem}",
            arguments::describe_argument(&kernel.metadata, index)
        ))
    })?;
    if lds_size > processor.lds_limit().into() {
        let limit = processor.lds_limit();
        return Err(refuse(format!(
            "needs {} of LDS, and {processor} has {limit}",
            counted(lds_size, "byte")
        )));
    }
    let descriptor = &kernel.descriptor;
    let stack = if descriptor.uses_dynamic_stack() || kernel.metadata.uses_dynamic_stack {
        options.stack_size
    } else {
        0
    };
    let scratch_size = u64::from(descriptor.private_segment_size) + u64::from(stack);
    if scratch_size > MOST_SCRATCH.into() {
        return Err(refuse(format!(
            "needs {scratch_size} bytes of scratch for each work-item; the most is {MOST_SCRATCH}"
        )));
    }
    let mut dispatch = Dispatch {
        kernel,
        shape,
        entry: 0,
        lds_size: lds_size as u32,
        scratch_size: if descriptor.uses_private_segment() {
            (scratch_size as u32).next_multiple_of(4)
        } else {
            0
        },
        kernargs: Vec::new(),
        locals,
        images,
        id: 0,
        is_cooperative: launch.is_cooperative,
        is_from_queue: launch.is_from_queue,
    };
    dispatch.kernargs = kernargs::lay_out(&dispatch, executable.version, launch);
    Ok(dispatch)
}
