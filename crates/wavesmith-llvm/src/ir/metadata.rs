//! The metadata of instructions and functions.

use super::{
    Value,
    module::{metadata_text, node_operands},
};
use llvm_sys::core::*;

impl<'m> Value<'m> {
    /// The operands of the metadata of this kind, on an instruction or a function.
    pub fn metadata(self, kind: &str) -> Option<Vec<Self>> {
        let kind =
            unsafe { LLVMGetMDKindIDInContext(self.context(), kind.as_ptr().cast(), kind.len() as u32) };
        if self.is_instruction() {
            return Self::non_null(unsafe { LLVMGetMetadata(self.raw, kind) }).map(node_operands);
        }
        let mut count = 0;
        let entries = unsafe { LLVMGlobalCopyAllMetadata(self.raw, &mut count) };
        let index = (0..count as u32)
            .find(|&index| unsafe { LLVMValueMetadataEntriesGetKind(entries, index) } == kind);
        let node = index.map(|index| unsafe {
            LLVMMetadataAsValue(self.context(), LLVMValueMetadataEntriesGetMetadata(entries, index))
        });
        unsafe { LLVMDisposeValueMetadataEntries(entries) };
        node.map(|node| node_operands(Self::new(node)))
    }

    /// Empty unless this is a string in metadata.
    pub fn metadata_text(self) -> &'m str {
        metadata_text(self)
    }
}
