//! What a kernel's attributes and metadata ask for.

use super::{
    arguments::text,
    exporter::{Exporter, Result},
};
use crate::ir::{Linkage, Type, TypeKind, Value, Visibility, module::node_operands};
use wavesmith_codegen::{Unsupported, source::Kernel};
use wavesmith_object::Value as Entry;
use wavesmith_target::Processor;

/// Attributes that ask for what only LLVM's back end does.
const SPECIAL_ATTRIBUTES: [&str; 9] = [
    "amdgpu-num-vgpr",
    "amdgpu-num-sgpr",
    "amdgpu-lds-size",
    "amdgpu-gds-size",
    "amdgpu-max-num-workgroups",
    "amdgpu-ieee",
    "amdgpu-dx10-clamp",
    "device-init",
    "device-fini",
];

fn numbers(values: &[Value<'_>]) -> Entry<'static> {
    Entry::List(values.iter().filter_map(|value| value.as_integer()).map(Entry::Unsigned).collect())
}

/// The first and, if there is one, the second number of an attribute such as `1,256`.
fn bounds(kernel: Value<'_>, attribute: &str) -> [Option<u32>; 2] {
    let mut numbers =
        kernel.attribute(attribute).unwrap_or_default().split(',').map(|number| number.parse().ok());
    [numbers.next().flatten(), numbers.next().flatten()]
}

/// As OpenCL writes it.
fn type_name(of: Type<'_>, is_signed: bool) -> String {
    let scalar = match (of.scalar().kind(), of.scalar().integer_bits()) {
        (_, Some(8)) => "char",
        (_, Some(16)) => "short",
        (_, Some(32)) => "int",
        (_, Some(_)) => "long",
        (TypeKind::LLVMHalfTypeKind, _) => "half",
        (TypeKind::LLVMFloatTypeKind, _) => "float",
        _ => "double",
    };
    let sign = if of.scalar().is_integer() && !is_signed { "u" } else { "" };
    format!("{sign}{scalar}{}", of.lanes().map(|lanes| lanes.to_string()).unwrap_or_default())
}

impl<'m> Exporter<'m> {
    /// `features` are those that hold for it.
    pub fn kernel(&mut self, kernel: Value<'m>, features: &str, unrolls_loops: bool) -> Result<Kernel> {
        if let Some(name) = SPECIAL_ATTRIBUTES.iter().find(|name| kernel.attribute(name).is_some()) {
            return Err(Unsupported::has(format_args!("the attribute {name}")));
        }
        if kernel.is_local()
            || kernel.section().is_some()
            || kernel.name().is_empty()
            || kernel.name().contains('\u{1}')
        {
            return Err(Unsupported::has("a symbol that is local, renamed or in a section of its own"));
        }
        let general = kernel.attribute("denormal-fp-math").unwrap_or("ieee");
        let flushes_denormals = match kernel.attribute("denormal-fp-math-f32").unwrap_or(general) {
            _ if !matches!(general, "ieee" | "ieee,ieee") => {
                return Err(Unsupported::has("a rare mode for denormals"));
            }
            "ieee" | "ieee,ieee" => false,
            "preserve-sign" | "preserve-sign,preserve-sign" => true,
            _ => return Err(Unsupported::has("a rare mode for denormals")),
        };
        let required: Option<Vec<_>> = kernel
            .metadata("reqd_work_group_size")
            .and_then(|sizes| sizes.iter().map(|it| Some(it.as_integer()? as u32)).collect());
        let largest_group =
            bounds(kernel, "amdgpu-flat-work-group-size")[1].unwrap_or(Processor::MAX_WORKGROUP_SIZE);
        if !(1..=Processor::MAX_WORKGROUP_SIZE).contains(&largest_group) {
            return Err(Unsupported::has("an impossible size of work-group"));
        }
        Ok(Kernel {
            name: kernel.name().into(),
            arguments: self.arguments(kernel)?,
            function: self.function_index(kernel),
            is_weak: kernel.linkage() != Linkage::LLVMExternalLinkage,
            visibility: match kernel.visibility() {
                Visibility::LLVMDefaultVisibility => 0,
                Visibility::LLVMHiddenVisibility => 2,
                Visibility::LLVMProtectedVisibility => 3,
            },
            required_group_size: required
                .and_then(|sizes| sizes.try_into().ok())
                .filter(|sizes: &[u32; 3]| !sizes.contains(&0)),
            largest_group,
            has_uniform_groups: kernel.attribute("uniform-work-group-size") == Some("true"),
            fewest_waves: bounds(kernel, "amdgpu-waves-per-eu")[0].unwrap_or(1),
            flushes_denormals,
            wgp_mode: !features.split(',').any(|feature| feature == "+cumode"),
            unrolls_loops,
            metadata: self.hints(kernel),
        })
    }

    fn hints(&self, kernel: Value<'m>) -> Vec<(&'static str, Entry<'static>)> {
        let mut entries = Vec::new();
        if let Some(&version) = self.module.nodes(c"opencl.ocl.version").first() {
            entries.extend([
                (".language", text("OpenCL C")),
                (".language_version", numbers(&node_operands(version))),
            ]);
        }
        entries.extend(
            kernel.metadata("work_group_size_hint").map(|sizes| (".workgroup_size_hint", numbers(&sizes))),
        );
        if let Some(&[example, is_signed]) = kernel.metadata("vec_type_hint").as_deref() {
            entries
                .push((".vec_type_hint", text(&type_name(example.ty(), is_signed.as_integer() != Some(0)))));
        }
        entries
    }
}
