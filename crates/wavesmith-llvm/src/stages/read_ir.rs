//! Reads an IR input, checks it, and updates what older producers write differently.

use super::newer_ir;
use crate::{
    attributes::{self, VERSION_FLAG},
    encoding,
    ir::{Builder, Context, Module, Opcode},
    llvm19, progress,
    report::{Failed, Report, Step},
    settings::Claims,
};
use llvm_sys::LLVMCallConv;
use std::collections::BTreeSet;
use wavesmith_job::{Diagnostic, Place, Source};
use wavesmith_object::{demangle, is_bitcode};
use wavesmith_target::{
    CodeObjectVersion, Processor, Setting, TRIPLE, Target, TargetError, Triple, WaveSize,
};

/// If `context` has kept a module, that is the one in `source`, and has been verified.
pub fn read<'c>(
    context: &'c Context,
    source: &Source,
    claims: &mut Claims,
    report: &Report,
) -> Step<Module<'c>> {
    progress::begin("reading", &source.name);
    let refuse = |error: Diagnostic| report.fail(error.at(Place::file(&source.name)));
    let kept = context.take_module();
    let is_verified = kept.is_some();
    let module = if let Some(module) = kept {
        module
    } else if is_bitcode(&source.bytes) {
        let read = context.read_bitcode(llvm19::original(&source.bytes));
        read.map_err(|reason| refuse(newer_ir::bitcode_error(&source.bytes, &reason)))?
    } else {
        let text = encoding::clean_source(&source.bytes);
        let explain = |error| report.add(newer_ir::explain_parse_error(&text, error));
        context.read_text(&source.name, &text, explain).ok_or(Failed)?
    };
    let triple = parse_triple(&module.triple()).map_err(|message| refuse(Diagnostic::error(message)))?;
    module.retarget();
    modernize(&module);
    llvm19::restore_intrinsics(&module);
    if !is_verified {
        verify(&module, &source.name, report)?;
    }
    claim(&module, &source.name, claims, report)?;
    claims.triple(triple, &format!("'{}'", source.name), report)?;
    // The triple has been replaced. If it named a GPU, a later job learns that from the functions.
    if triple.target().is_some()
        && let Some(target) = claims.settled_target()
    {
        for function in module.defined_functions() {
            attributes::set_target(function, target.processor().name(), "");
        }
    }
    Ok(module)
}

fn parse_triple(text: &str) -> Result<Triple, String> {
    (if text.is_empty() { TRIPLE } else { text }).parse().map_err(|error| match error {
        TargetError::OtherTriple(_) => {
            format!("this IR is for another machine: its triple is {text}, not {TRIPLE}")
        }
        other => format!("this IR's triple is {text}: {other}"),
    })
}

fn modernize(module: &Module<'_>) {
    let replacement = |convention: u32| match convention {
        old if old == LLVMCallConv::LLVMSPIRKERNELCallConv as u32 => {
            LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32
        }
        old if old == LLVMCallConv::LLVMSPIRFUNCCallConv as u32 => LLVMCallConv::LLVMCCallConv as u32,
        current => current,
    };
    for function in module.functions() {
        function.set_convention(replacement(function.convention()));
        for instruction in function.instructions() {
            if instruction.callee().is_some() {
                instruction.set_convention(replacement(instruction.convention()));
            } else if instruction.opcode() == Opcode::LLVMAlloca
                && instruction.ty().address_space() == Some(0)
            {
                // Producers that know nothing of address spaces put the stack in the flat one.
                let moved = Builder::before(instruction).repeat_alloca();
                for marker in instruction.referrers() {
                    if marker.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime.")) {
                        marker.erase();
                    }
                }
                instruction.replace_with(moved);
                instruction.erase();
            }
        }
    }
}

fn verify(module: &Module<'_>, name: &str, report: &Report) -> Step {
    for problem in module.problems() {
        let mut lines = problem.diagnostic.message.lines().map(str::trim);
        let within =
            problem.function.map(|function| format!(" in '{}'", demangle(&function))).unwrap_or_default();
        let mut error =
            Diagnostic::error(format!("invalid IR{within}: {}", lines.next().unwrap_or_default()));
        for line in lines.take(4) {
            error = error.with_note(line);
        }
        report.add(error.at(Place::file(name)));
    }
    report.check()
}

/// Tells `claims` which GPU, wave size and code object version the module was made for.
fn claim(module: &Module<'_>, name: &str, claims: &mut Claims, report: &Report) -> Step {
    let refuse = |message: String| report.fail(Diagnostic::error(message).at(Place::file(name)));
    let by = format!("'{name}'");
    if let Some(flag) = module.integer_flag(VERSION_FLAG) {
        claims.version(
            (flag / 100).to_string().parse::<CodeObjectVersion>().map_err(refuse)?,
            &by,
            report,
        )?;
    }
    let read = |function: crate::ir::Value<'_>, key| function.attribute(key).unwrap_or_default().to_owned();
    let kinds = module
        .defined_functions()
        .map(|function| (read(function, attributes::PROCESSOR), read(function, attributes::FEATURES)));
    for (processor, features) in kinds.collect::<BTreeSet<_>>() {
        let setting = |name: &str| match features.split(',').rfind(|feature| feature.get(1..) == Some(name)) {
            Some(feature) if feature.starts_with('+') => Setting::On,
            Some(_) => Setting::Off,
            None => Setting::Any,
        };
        if !matches!(&*processor, "" | "generic" | "generic-hsa") {
            let processor = Processor::try_from(processor).map_err(|error| refuse(error.to_string()))?;
            claims.target(Target::new(processor, setting("sramecc"), setting("xnack")), &by, report)?;
        }
        for size in [WaveSize::Wave32, WaveSize::Wave64] {
            if setting(&format!("wavefrontsize{}", size.lanes())) == Setting::On {
                claims.wave_size(size, &by, report)?;
            }
        }
    }
    Ok(())
}
