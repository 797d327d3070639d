//! Sends LLVM's maths intrinsics to the library where the back end has no code for them, or only crude code.

use crate::ir::{Builder, Module, Type, Value};
use llvm_sys::LLVMTypeKind;

/// Marks a function that has been routed. Library code inlined into it since uses the intrinsics on purpose.
const ROUTED: &str = "wavesmith-routed";

#[derive(Clone, Copy, PartialEq)]
enum Support {
    /// The back end has nothing.
    Missing,
    /// It has a hardware approximation below 64 bits.
    Approximate,
    /// It has accurate code below 64 bits, which the library itself relies on.
    Accurate,
}

/// The library's name for an intrinsic's operation, and what the back end makes of it.
fn operation(intrinsic: &str) -> Option<(&str, Support)> {
    Some(match intrinsic.strip_prefix("llvm.")?.split('.').next()? {
        "powi" => ("pown", Support::Approximate),
        name @ ("sin" | "cos" | "sincos" | "pow") => (name, Support::Approximate),
        name @ ("exp" | "exp2" | "exp10" | "log" | "log2" | "log10") => (name, Support::Accurate),
        name @ ("tan" | "asin" | "acos" | "atan" | "atan2" | "sinh" | "cosh" | "tanh" | "sincospi"
        | "modf") => (name, Support::Missing),
        _ => return None,
    })
}

/// The calls that need the library, each with the library's name for its operation.
fn calls<'m>(module: &'m Module<'_>, is_library: &dyn Fn(&str) -> bool) -> Vec<(Value<'m>, &'m str)> {
    let mut found = Vec::new();
    for intrinsic in module.functions() {
        let Some((name, support)) = operation(intrinsic.name()) else { continue };
        for call in intrinsic.calls() {
            let arguments = call.arguments();
            let is_double = arguments[0].ty().scalar().kind() == LLVMTypeKind::LLVMDoubleTypeKind;
            let becomes_products = name == "pown" && arguments[1].as_integer().is_some();
            let caller = call.owner();
            let on_purpose = || caller.attribute(ROUTED).is_some() || is_library(caller.name());
            let too_crude = support == Support::Approximate && !call.may_approximate() && !on_purpose();
            if !becomes_products && (is_double || support == Support::Missing || too_crude) {
                found.push((call, name));
            }
        }
    }
    found
}

/// `is_library` knows the library's own functions, which a user may supply as bitcode.
pub fn any_to_route(module: &Module<'_>, is_library: &dyn Fn(&str) -> bool) -> bool {
    !calls(module, is_library).is_empty()
}

pub fn route(module: &Module<'_>, is_library: &dyn Fn(&str) -> bool) {
    for (call, name) in calls(module, is_library) {
        replace(module, call, name);
    }
}

pub fn mark_routed(module: &Module<'_>) {
    module.defined_functions().for_each(|function| function.set_attribute(ROUTED, ""));
}

fn replace<'m>(module: &'m Module<'_>, call: Value<'m>, name: &str) {
    let arguments = call.arguments();
    let shape = arguments[0].ty();
    let (suffix, working) = match shape.scalar().kind() {
        LLVMTypeKind::LLVMHalfTypeKind => ("f16", shape.scalar()),
        LLVMTypeKind::LLVMFloatTypeKind | LLVMTypeKind::LLVMBFloatTypeKind => {
            ("f32", Type::float(module.context))
        }
        LLVMTypeKind::LLVMDoubleTypeKind => ("f64", shape.scalar()),
        _ => return,
    };
    let builder = Builder::before(call);
    // These return a pair, whose second half the library writes through a pointer.
    let second_slot = matches!(name, "sincos" | "sincospi" | "modf").then(|| builder.slot(working));
    let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
    for lane in 0..shape.lanes().unwrap_or(1) {
        let convert = |argument: &Value<'m>| {
            let to =
                if argument.ty().scalar().is_integer() { Type::integer(module.context, 32) } else { working };
            builder.resize(builder.lane(*argument, lane), to)
        };
        let operands: Vec<_> = arguments.iter().map(convert).chain(second_slot).collect();
        let function = module.declare(
            &format!("__ocml_{name}_{suffix}"),
            Type::function(working, operands.iter().map(|operand| operand.ty())),
        );
        firsts.push(builder.resize(builder.call(function, working, &operands), shape.scalar()));
        seconds.extend(second_slot.map(|slot| builder.resize(builder.load(working, slot), shape.scalar())));
    }
    let first = builder.gather(shape, firsts);
    call.replace_with(if second_slot.is_some() {
        builder.gather(call.ty(), [first, builder.gather(shape, seconds)])
    } else {
        first
    });
    call.erase();
}
