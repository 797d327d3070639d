//! Lowers OpenCL's printf, and keeps the list of formats right.

use crate::{
    ir::{Builder, Machine, Module, Opcode, PassOptions, Type, Value},
    report::{Report, Step},
};
use llvm_sys::LLVMTypeKind;
use std::ffi::CStr;
use wavesmith_job::Diagnostic;

const FORMATS: &CStr = c"llvm.printf.fmts";
const CONSTANT_SPACE: u32 = 4;

/// HIP's formats are found by their hash, and all have the id 0.
fn is_hips(format: &[u8]) -> bool {
    format.starts_with(b"0:0:")
}

fn has_numbered_formats(module: &Module<'_>) -> bool {
    module.strings(FORMATS).into_iter().any(|format| !is_hips(format))
}

pub fn has_formats(module: &Module<'_>) -> bool {
    !module.strings(FORMATS).is_empty()
}

/// Another compiler numbers each module's formats from 1, and the numbers are in the code.
pub fn refuse_colliding_formats(modules: &[(&str, Module<'_>)], report: &Report) -> Step {
    let mut lowered = modules.iter().filter(|(_, module)| has_numbered_formats(module));
    let (Some((first, _)), Some((second, _))) = (lowered.next(), lowered.next()) else { return Ok(()) };
    let error = Diagnostic::error(format!("the printf format ids of '{first}' and '{second}' collide"));
    Err(report.fail(error.with_note(
        "both have had printf lowered; build them together from source, or from Wavesmith's bitcode",
    )))
}

fn is_opencls(call: &Value<'_>) -> bool {
    call.arguments().first().is_some_and(|format| format.ty().address_space() == Some(CONSTANT_SPACE))
}

/// Whether `symbol` is OpenCL's printf, which a later job will lower, and not C's, which the library has.
pub fn awaits_lowering(symbol: Value<'_>) -> bool {
    symbol.name() == "printf" && symbol.calls().iter().any(is_opencls)
}

/// Turns OpenCL's calls into writes to the printf buffer, which need the library.
pub fn lower(module: &Module<'_>, machine: &Machine, optimize: bool, report: &Report) -> Step {
    let Some(printf) =
        module.symbol("printf").filter(|printf| printf.is_function() && printf.is_declaration())
    else {
        return Ok(());
    };
    let (opencl, others): (Vec<_>, Vec<_>) = printf.calls().into_iter().partition(is_opencls);
    if opencl.is_empty() {
        return Ok(());
    }
    if has_formats(module) {
        let other = if has_numbered_formats(module) {
            "printf that another compiler has lowered"
        } else {
            "HIP's buffered printf"
        };
        return Err(report
            .fail(Diagnostic::error(format!("OpenCL's printf cannot share a code object with {other}"))));
    }
    // C's printf is the library's, so it steps aside while the pass runs.
    const ASIDE: &str = "wavesmith.printf";
    others.iter().for_each(|call| call.set_callee(module.declare(ASIDE, printf.value_type())));
    // The pass sees a format or string only where it is a constant operand, not behind a variable.
    if optimize {
        machine.run(module, "function(sroa,early-cse)", PassOptions::default());
    }
    with_terminated_strings(module, printf, || {
        machine.run(module, "amdgpu-printf-runtime-binding", PassOptions::default());
    });
    if let (Some(aside), Some(printf)) = (module.symbol(ASIDE), module.symbol("printf")) {
        aside.replace_with(printf);
        aside.erase();
    }
    Ok(())
}

/// For a string whose length is a multiple of 4, LLVM 22 leaves room for a word with the NUL but does not
/// write it, so that every later argument is misplaced. Such a string gets a stand-in for that word here.
fn with_terminated_strings(module: &Module<'_>, printf: Value<'_>, lower: impl FnOnce()) {
    let calls = printf.calls();
    let numbers: Vec<_> =
        calls.iter().flat_map(|call| call.arguments()).filter_map(Value::as_integer).collect();
    // Three bytes that are no text, and that no call prints as a number.
    let stand_in = (0xff_f801u32..).step_by(2).find(|word| !numbers.contains(&(*word).into())).unwrap_or(0);
    let mut swapped = Vec::new();
    for call in calls {
        for (at, original) in (0..).zip(call.arguments()).skip(1) {
            let text = original.text().filter(|text| !text.is_empty() && text.len().is_multiple_of(4));
            if let Some((text, space)) = text.zip(original.ty().address_space()) {
                let longer = module.add_text(&[text, &stand_in.to_le_bytes()[..3]].concat(), space);
                call.set_operand(at, longer);
                swapped.push((longer, original));
            }
        }
    }
    lower();
    let allocate = module.symbol("__printf_alloc").filter(|_| !swapped.is_empty());
    let mut pointers: Vec<_> = allocate.into_iter().flat_map(Value::calls).collect();
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users().collect::<Vec<_>>() {
            match (user.opcode(), user.operands().next()) {
                (Opcode::LLVMGetElementPtr, _) => pointers.push(user),
                (Opcode::LLVMStore, Some(word)) if word.as_integer() == Some(stand_in.into()) => {
                    user.set_operand(0, word.ty().constant(0));
                }
                _ => {}
            }
        }
    }
    for (longer, original) in swapped {
        longer.replace_with(original);
        longer.erase();
    }
}

/// AMD's runtime takes a repeated hash for a collision, and fails the launch.
pub fn drop_repeated_formats(module: &Module<'_>) {
    if has_formats(module) {
        module.drop_repeated_nodes(FORMATS);
    }
}

/// Clang converts a `_Float16` for hostcall as if it were a pointer, which is invalid. C's rule is to pass a double.
pub fn widen_half_arguments(module: &Module<'_>) {
    let Some(append) = module.symbol("__ockl_printf_append_args").filter(|append| append.is_function())
    else {
        return;
    };
    for call in append.calls() {
        for (at, argument) in (0..).zip(call.arguments()).filter(|(_, argument)| argument.has_operands()) {
            let is_cast = !argument.is_instruction() || argument.opcode() == Opcode::LLVMPtrToInt;
            let is_half = |value: &Value<'_>| {
                matches!(value.ty().kind(), LLVMTypeKind::LLVMHalfTypeKind | LLVMTypeKind::LLVMBFloatTypeKind)
            };
            if let Some(half) = argument.operands().next().filter(|operand| is_cast && is_half(operand)) {
                let builder = Builder::before(call);
                let double = builder.resize(half, Type::double(module.context));
                call.set_operand(at, builder.reinterpret(double, Type::integer(module.context, 64)));
                if argument.is_instruction() {
                    argument.erase();
                }
            }
        }
    }
}
