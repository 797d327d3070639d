//! Lays out a kernel's arguments, and describes them as LLVM's metadata does.

use super::exporter::{Exporter, Result, space_of};
use crate::ir::{Value, raw::enum_attribute_kind};
use llvm_sys::core::*;
use wavesmith_codegen::source::{Argument, Space};
use wavesmith_object::Value as Entry;

pub fn text(text: &str) -> Entry<'static> {
    Entry::Text(text.as_bytes().to_vec().into())
}

impl<'m> Exporter<'m> {
    pub(super) fn arguments(&self, kernel: Value<'m>) -> Result<Vec<Argument>> {
        let lists = ["name", "type", "base_type", "access_qual", "type_qual"]
            .map(|kind| kernel.metadata(&format!("kernel_arg_{kind}")).unwrap_or_default());
        let (mut arguments, mut end) = (Vec::new(), 0u32);
        for index in 0..unsafe { LLVMCountParams(kernel.raw) } {
            let parameter = Value::new(unsafe { LLVMGetParam(kernel.raw, index) });
            let attribute = |name| {
                Some(unsafe { LLVMGetEnumAttributeAtIndex(kernel.raw, index + 1, enum_attribute_kind(name)) })
                    .filter(|it| !it.is_null())
            };
            let stated_align =
                attribute("align").map(|align| unsafe { LLVMGetEnumAttributeValue(align) } as u32);
            let referenced = kernel.referenced_parameter(index as usize).map(|(of, _)| of);
            let of = referenced.unwrap_or(parameter.ty());
            let align = stated_align
                .filter(|_| referenced.is_some())
                .unwrap_or_else(|| self.module.alignment_of(of) as u32);
            let (offset, size) = (end.next_multiple_of(align), self.module.size_of(of) as u32);
            end = offset + size;

            let [name, type_name, base_type, access, qualifiers] =
                lists.each_ref().map(|list| list.get(index as usize).map_or("", |it| it.metadata_text()));
            let (space, is_restrict) =
                (of.address_space().map(space_of).transpose()?, attribute("noalias").is_some());
            let pointee_align = stated_align.filter(|_| referenced.is_none()).unwrap_or(1);
            let kind = match (base_type, space) {
                _ if qualifiers.contains("pipe") => "pipe",
                _ if base_type.starts_with("image")
                    && base_type.ends_with("_t")
                    && !access.is_empty()
                    && access != "none" =>
                {
                    "image"
                }
                ("sampler_t", _) => "sampler",
                ("queue_t", _) => "queue",
                (_, Some(Space::Local)) => "dynamic_shared_pointer",
                (_, Some(_)) => "global_buffer",
                (_, None) => "by_value",
            };
            let space_name =
                match space.filter(|_| kind == "global_buffer" || kind == "dynamic_shared_pointer") {
                    None => "",
                    Some(Space::Generic) => "generic",
                    Some(Space::Global) => "global",
                    Some(Space::Constant) => "constant",
                    Some(Space::Local) => "local",
                    Some(Space::Private) => "private",
                };
            let actual_access =
                match (attribute("readonly").or(attribute("readnone")), attribute("writeonly")) {
                    (Some(_), _) if is_restrict => "read_only",
                    (_, Some(_)) if is_restrict => "write_only",
                    _ => "",
                };
            let texts = [
                (".name", if name.is_empty() { parameter.name() } else { name }),
                (".type_name", type_name),
                (".value_kind", kind),
                (".address_space", space_name),
                (".access", if access == "none" { "" } else { access }),
                (".actual_access", actual_access),
            ];
            let mut metadata: Vec<_> = texts
                .into_iter()
                .filter(|it| !it.1.is_empty())
                .map(|(key, value)| (key, text(value)))
                .collect();
            metadata.extend(
                (space == Some(Space::Local))
                    .then_some((".pointee_align", Entry::Unsigned(pointee_align.into()))),
            );
            for (word, key) in [
                ("const", ".is_const"),
                ("restrict", ".is_restrict"),
                ("volatile", ".is_volatile"),
                ("pipe", ".is_pipe"),
            ] {
                metadata
                    .extend(qualifiers.split(' ').any(|it| it == word).then_some((key, Entry::Bool(true))));
            }
            let is_by_reference = referenced.is_some();
            arguments.push(Argument {
                offset,
                size,
                align,
                is_by_reference,
                is_restrict,
                pointee_align,
                metadata,
            });
        }
        Ok(arguments)
    }
}
