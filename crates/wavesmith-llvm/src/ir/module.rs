//! LLVM's modules.

use super::{
    Context, LlvmMessage, Type, Value,
    context::DATA_LAYOUT,
    raw::{borrowed_text, walk},
};
use crate::ffi::{self, Callback, Message, Slice};
use llvm_sys::{
    LLVMModuleFlagBehavior,
    core::*,
    prelude::*,
    target::{LLVMABIAlignmentOfType, LLVMABISizeOfType, LLVMGetModuleDataLayout},
};
use std::ffi::{CStr, CString};

const FLAGS: &CStr = c"llvm.module.flags";

pub struct Module<'c> {
    pub(super) raw: LLVMModuleRef,
    pub context: &'c Context,
}

impl<'c> Module<'c> {
    pub(super) fn new(context: &'c Context, raw: LLVMModuleRef) -> Self {
        Self { raw, context }
    }

    pub fn triple(&self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.raw)) }.to_string_lossy().into()
    }

    /// Gives the module the canonical triple and data layout.
    pub fn retarget(&self) {
        unsafe {
            LLVMSetTarget(self.raw, c_string(wavesmith_target::TRIPLE).as_ptr());
            LLVMSetDataLayout(self.raw, c_string(DATA_LAYOUT.as_slice()).as_ptr());
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = Value<'_>> {
        walk(unsafe { LLVMGetFirstFunction(self.raw) }, LLVMGetNextFunction).map(Value::new)
    }

    pub fn defined_functions(&self) -> impl Iterator<Item = Value<'_>> {
        self.functions().filter(|function| !function.is_declaration())
    }

    pub fn variables(&self) -> impl Iterator<Item = Value<'_>> {
        walk(unsafe { LLVMGetFirstGlobal(self.raw) }, LLVMGetNextGlobal).map(Value::new)
    }

    /// Functions and then variables.
    pub fn globals(&self) -> impl Iterator<Item = Value<'_>> {
        self.functions().chain(self.variables())
    }

    pub fn has_aliases(&self) -> bool {
        unsafe {
            !LLVMGetFirstGlobalAlias(self.raw).is_null() || !LLVMGetFirstGlobalIFunc(self.raw).is_null()
        }
    }

    pub fn aliases(&self) -> impl Iterator<Item = Value<'_>> {
        walk(unsafe { LLVMGetFirstGlobalAlias(self.raw) }, LLVMGetNextGlobalAlias).map(Value::new)
    }

    /// Functions, variables and aliases, but not LLVM's intrinsics and tables.
    pub fn symbols(&self) -> impl Iterator<Item = Value<'_>> {
        self.functions()
            .chain(self.variables())
            .chain(self.aliases())
            .filter(|symbol| !symbol.name().starts_with("llvm."))
    }

    pub fn symbol(&self, name: &str) -> Option<Value<'_>> {
        let (text, size) = (name.as_ptr().cast(), name.len());
        Value::non_null(unsafe { LLVMGetNamedFunctionWithLength(self.raw, text, size) })
            .or_else(|| Value::non_null(unsafe { LLVMGetNamedGlobalWithLength(self.raw, text, size) }))
            .or_else(|| Value::non_null(unsafe { LLVMGetNamedGlobalAlias(self.raw, text, size) }))
    }

    /// Whether the module defines `name` where other modules can see it.
    pub fn exports(&self, name: &str) -> bool {
        self.symbol(name).is_some_and(|symbol| !symbol.is_declaration() && !symbol.is_local())
    }

    /// The function of this name, declared with this type if there is none.
    pub fn declare(&self, name: &str, function_type: Type<'_>) -> Value<'_> {
        self.symbol(name).unwrap_or_else(|| {
            Value::new(unsafe { LLVMAddFunction(self.raw, c_string(name).as_ptr(), function_type.raw) })
        })
    }

    /// A new private constant that holds `text` and a NUL.
    pub fn add_text(&self, text: &[u8], address_space: u32) -> Value<'_> {
        let context = unsafe { LLVMGetModuleContext(self.raw) };
        let contents =
            Value::new(unsafe { LLVMConstStringInContext2(context, text.as_ptr().cast(), text.len(), 0) });
        let variable = Value::new(unsafe {
            LLVMAddGlobalInAddressSpace(self.raw, contents.ty().raw, c"".as_ptr(), address_space)
        });
        variable.define_constant(contents);
        variable.set_linkage(super::Linkage::LLVMPrivateLinkage);
        variable
    }

    /// The members of `llvm.used` or `llvm.compiler.used`.
    pub fn used_list(&self, name: &str) -> Vec<Value<'_>> {
        let members = self.symbol(name).and_then(Value::initializer).into_iter().flat_map(Value::operands);
        members
            .filter_map(|member| if member.is_global() { Some(member) } else { member.operands().next() })
            .collect()
    }

    pub fn remove_from_used_list(&self, global: Value<'_>) {
        unsafe { ffi::wavesmith_remove_from_used_lists(self.raw, global.raw) };
    }

    pub fn size_of(&self, of: Type<'_>) -> u64 {
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw), of.raw) }
    }

    pub fn alignment_of(&self, of: Type<'_>) -> u64 {
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.raw), of.raw) }.into()
    }

    pub fn has_assembly(&self) -> bool {
        !self.assembly().is_empty()
    }

    /// The assembly that is outside all functions.
    pub fn assembly(&self) -> &[u8] {
        let mut size = 0;
        let start = unsafe { LLVMGetModuleInlineAsm(self.raw, &mut size) };
        unsafe { std::slice::from_raw_parts(start.cast(), size) }
    }

    pub fn set_assembly(&self, text: &[u8]) {
        unsafe { LLVMSetModuleInlineAsm2(self.raw, text.as_ptr().cast(), text.len()) };
    }

    /// What every call in the module calls.
    pub fn callees(&self) -> impl Iterator<Item = Value<'_>> {
        self.defined_functions().flat_map(Value::instructions).filter_map(Value::callee)
    }

    pub fn has_inline_assembly(&self) -> bool {
        self.callees().any(Value::is_inline_assembly)
    }

    pub fn has_debug_information(&self) -> bool {
        !self.nodes(c"llvm.dbg.cu").is_empty()
    }

    pub fn append_assembly(&self, text: &str) {
        unsafe { LLVMAppendModuleInlineAsm(self.raw, text.as_ptr().cast(), text.len()) };
    }

    pub fn has_flag(&self, name: &str) -> bool {
        !unsafe { LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len()) }.is_null()
    }

    pub fn integer_flag(&self, name: &str) -> Option<u64> {
        let flag = unsafe { LLVMGetModuleFlag(self.raw, name.as_ptr().cast(), name.len()) };
        if flag.is_null() {
            return None;
        }
        let wrapped = Value::new(unsafe { LLVMMetadataAsValue(self.context.raw, flag) });
        node_operands(wrapped).first()?.as_integer()
    }

    /// Sets a flag that linked modules must agree on, or removes it.
    pub fn set_integer_flag(&self, name: &str, value: Option<u32>) {
        if self.has_flag(name) {
            self.retain_nodes(FLAGS, |flag| flag.get(1).is_none_or(|key| metadata_text(*key) != name));
        }
        if let Some(value) = value {
            let behaviour = LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorError;
            let value = unsafe {
                LLVMValueAsMetadata(Value::integer(Type::integer(self.context, 32), value.into()).raw)
            };
            unsafe { LLVMAddModuleFlag(self.raw, behaviour, name.as_ptr().cast(), name.len(), value) };
        }
    }

    /// The strings of named metadata whose nodes each hold one.
    pub fn strings(&self, name: &CStr) -> Vec<&[u8]> {
        self.nodes(name)
            .into_iter()
            .filter_map(|node| Some(metadata_bytes(*node_operands(node).first()?)))
            .collect()
    }

    pub fn add_string(&self, name: &CStr, text: &str) {
        unsafe {
            let mut string = LLVMMDStringInContext2(self.context.raw, text.as_ptr().cast(), text.len());
            let node = LLVMMDNodeInContext2(self.context.raw, &mut string, 1);
            LLVMAddNamedMetadataOperand(self.raw, name.as_ptr(), LLVMMetadataAsValue(self.context.raw, node));
        }
    }

    /// Drops the repeats from named metadata. Equal nodes are one node, so identity finds them.
    pub fn drop_repeated_nodes(&self, name: &CStr) {
        let mut seen = std::collections::HashSet::new();
        self.retain_nodes(name, |operands| seen.insert(operands.to_vec()));
    }

    pub(super) fn nodes(&self, name: &CStr) -> Vec<Value<'_>> {
        let mut nodes = vec![
            std::ptr::null_mut();
            unsafe { LLVMGetNamedMetadataNumOperands(self.raw, name.as_ptr()) } as usize
        ];
        unsafe { LLVMGetNamedMetadataOperands(self.raw, name.as_ptr(), nodes.as_mut_ptr()) };
        nodes.into_iter().map(Value::new).collect()
    }

    /// Gives each local variable a first value that the emulator knows as unset.
    pub fn start_variables_as_unset(&self) {
        unsafe { ffi::wavesmith_start_variables_as_unset(self.raw) };
    }

    fn retain_nodes<'m>(&'m self, name: &CStr, mut keep: impl FnMut(&[Value<'m>]) -> bool) {
        let nodes = self.nodes(name);
        unsafe { ffi::wavesmith_erase_named_metadata(self.raw, Slice::new(name.to_bytes())) };
        for node in nodes.into_iter().filter(|node| keep(&node_operands(*node))) {
            unsafe { LLVMAddNamedMetadataOperand(self.raw, name.as_ptr(), node.raw) };
        }
    }

    /// What the verifier finds wrong.
    pub fn problems(&self) -> Vec<LlvmMessage> {
        let mut problems = Vec::new();
        let mut record = |message: &mut Message<'_>| problems.push(LlvmMessage::new(message));
        unsafe { ffi::wavesmith_verify(self.raw, Callback::new(&mut record)) };
        problems
    }

    /// Links `others` in, whole or as far as this module needs them. On failure the context has the reason.
    pub fn link(&self, others: Vec<Module<'c>>, only_needed: bool) -> bool {
        let sources: Vec<_> =
            others.into_iter().map(|module| std::mem::ManuallyDrop::new(module).raw).collect();
        unsafe { ffi::wavesmith_link(self.raw, sources.as_ptr(), sources.len(), only_needed) }
    }

    /// Replaces all functions and variables with those of `pieces`, but for those that `kept` has as defined. On
    /// failure the context has the reason.
    pub fn reassemble(&self, kept: &[ffi::Role], pieces: Vec<Module<'c>>) -> bool {
        assert_eq!(kept.len(), self.globals().count());
        let pieces: Vec<_> =
            pieces.into_iter().map(|module| std::mem::ManuallyDrop::new(module).raw).collect();
        unsafe { ffi::wavesmith_reassemble(self.raw, kept.as_ptr(), pieces.as_ptr(), pieces.len()) }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        ffi::collect(|out| unsafe { ffi::wavesmith_write_bitcode(self.raw, out) }).1
    }

    pub fn text(&self) -> Vec<u8> {
        unsafe {
            let printed = LLVMPrintModuleToString(self.raw);
            let text = CStr::from_ptr(printed).to_bytes().to_vec();
            LLVMDisposeMessage(printed);
            text
        }
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeModule(self.raw) };
    }
}

fn c_string(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).unwrap_or_default()
}

pub(super) fn node_operands(node: Value<'_>) -> Vec<Value<'_>> {
    if unsafe { LLVMIsAMDNode(node.raw) }.is_null() {
        return Vec::new();
    }
    let mut operands = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(node.raw) } as usize];
    unsafe { LLVMGetMDNodeOperands(node.raw, operands.as_mut_ptr()) };
    operands.into_iter().filter_map(Value::non_null).collect()
}

fn metadata_bytes(string: Value<'_>) -> &[u8] {
    let mut size = 0;
    let data = unsafe { LLVMGetMDString(string.raw, &mut size) };
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(data.cast(), size as usize) } }
}

pub(super) fn metadata_text(string: Value<'_>) -> &str {
    let bytes = metadata_bytes(string);
    unsafe { borrowed_text(bytes.as_ptr().cast(), bytes.len()) }
}
