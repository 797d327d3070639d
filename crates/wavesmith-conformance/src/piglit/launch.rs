//! Runs one case in the emulator, as piglit would on an OpenCL runtime.

use super::{argument::Data, errata::Correction, program::Case};
use wavesmith::{
    Compiler,
    run::{Argument, Check, Finding, ImageShape, Launch, Module, RunError, RunOptions, Sampler},
};
use wavesmith_object::{ArgumentKind, Kernel};

/// What an output starts as, so that a value that is never written is not taken for a right zero.
const UNWRITTEN: u8 = 0xa5;
const PAGE: usize = 4096;

pub fn load(compiler: &Compiler, code_object: &[u8]) -> Result<Module, String> {
    compiler.load(code_object, RunOptions::new()).map_err(|error| error.to_string())
}

/// With `findings`, it makes every check and adds what they find.
pub fn run(
    module: &mut Module,
    case: &Case,
    correction: Option<Correction>,
    findings: Option<&mut Vec<Finding>>,
) -> Result<(), String> {
    let mut case = case.clone();
    if let (Some(Correction::Value { index, count, right }), Some(output)) =
        (correction, case.outputs.first_mut())
    {
        output.correct(index, count, right)?;
    }
    let padding = if correction == Some(Correction::Padding) { PAGE } else { 0 };
    let must_be_refused = correction == Some(Correction::Refusal);
    match launch_and_check(module, &case, padding, findings) {
        Ok(()) if case.expects_failure || must_be_refused => Err("it passes, and must not".into()),
        Err(error) if case.expects_failure || (must_be_refused && error.contains("allows at most")) => Ok(()),
        result => result,
    }
}

enum Value {
    Bytes(Vec<u8>),
    Buffer(Vec<u8>),
    Image(ImageShape, Vec<u8>),
    Sampler(Sampler),
    Local(u32),
    Null,
}

fn launch_and_check(
    module: &mut Module,
    case: &Case,
    padding: usize,
    findings: Option<&mut Vec<Finding>>,
) -> Result<(), String> {
    let kernel = module.kernel(Some(&case.kernel)).map_err(|error| error.to_string())?;
    let mut values = values(kernel, case)?;
    let sizes = |all: [u64; 3]| all[..case.dimensions].iter().map(|&size| size as u32).collect::<Vec<_>>();
    let block = case.local_size.unwrap_or_else(|| chosen_block(kernel, case));
    let launch = Launch::new()
        .kernel(&case.kernel)
        .global(sizes(case.global_size))
        .block(sizes(block))
        .global_offset(&case.global_offset[..case.dimensions])
        .args(values.iter_mut().map(|value| match value {
            Value::Bytes(bytes) => Argument::bytes(&bytes[..]),
            Value::Buffer(bytes) => {
                bytes.resize(bytes.len() + padding, UNWRITTEN);
                Argument::buffer(bytes)
            }
            Value::Image(shape, pixels) => Argument::image(*shape, pixels),
            Value::Sampler(sampler) => Argument::sampler(*sampler),
            Value::Local(size) => Argument::local(*size),
            Value::Null => Argument::pointer(0),
        }));
    let checks: &[Check] = if findings.is_some() { Check::ALL } else { &[] };
    let outcome = module.run(launch, RunOptions::new().threads(1).check(checks));
    match (findings, &outcome) {
        (Some(findings), Ok(report)) => findings.extend_from_slice(&report.findings),
        (Some(findings), Err(RunError::Fault(fault))) => findings.extend_from_slice(&fault.report.findings),
        _ => {}
    }
    outcome.map_err(|error| error.to_string())?;
    case.outputs.iter().filter(|output| output.bytes.is_some()).try_for_each(|output| {
        match values.get(output.index) {
            Some(Value::Buffer(bytes)) => output.check(&bytes[..bytes.len() - padding]),
            Some(Value::Image(_, pixels)) => output.check(pixels),
            _ => Err(format!("argument {} is not a buffer", output.index)),
        }
    })
}

fn values(kernel: &Kernel, case: &Case) -> Result<Vec<Value>, String> {
    let value = |(index, kind): (usize, &ArgumentKind)| {
        if let Some((_, sampler)) = case.samplers.iter().find(|(at, _)| *at == index) {
            return Ok(Value::Sampler(*sampler));
        }
        let is_this = |data: &&Data| data.index == index;
        Ok(match (case.inputs.iter().rfind(is_this), case.outputs.iter().find(is_this)) {
            (Some(Data { image: Some(shape), bytes, size, .. }), _) => {
                Value::Image(*shape, bytes.clone().unwrap_or_else(|| vec![UNWRITTEN; *size]))
            }
            (None, Some(Data { image: Some(shape), size, .. })) => {
                Value::Image(*shape, vec![UNWRITTEN; *size])
            }
            (Some(Data { bytes: Some(bytes), is_buffer: true, .. }), _) => Value::Buffer(bytes.clone()),
            (Some(Data { bytes: Some(bytes), .. }), _) => Value::Bytes(bytes.clone()),
            (Some(input), _) if *kind == ArgumentKind::DynamicSharedPointer => {
                Value::Local(input.size as u32)
            }
            (_, Some(output)) if output.bytes.is_some() => Value::Buffer(vec![UNWRITTEN; output.size]),
            (None, None) => return Err(format!("the case has no argument {index}")),
            _ => Value::Null,
        })
    };
    kernel.explicit_arguments().map(|argument| &argument.kind).enumerate().map(value).collect()
}

/// The largest work-groups that divide the grid, where a case leaves the choice to the runtime.
fn chosen_block(kernel: &Kernel, case: &Case) -> [u64; 3] {
    if let Some(required) = kernel.required_workgroup_size {
        return required.map(u64::from);
    }
    let mut room = u64::from(kernel.max_flat_workgroup_size);
    case.global_size.map(|items| {
        let size = (1..=room.min(items)).rfind(|&size| items.is_multiple_of(size)).unwrap_or(1);
        room /= size;
        size
    })
}
