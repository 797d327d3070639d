//! A context in which Clang has begun the next compile.

use super::Context;
use crate::ffi::{self, Slice};
use wavesmith_job::Blob;

/// Clang's compile lasts no longer than this.
pub struct HeadStart {
    _header: Blob,
}

impl HeadStart {
    /// `header` is the precompiled header of the last compile. The result must be dropped before the context.
    pub fn in_new_context(header: Blob) -> (Self, Context) {
        let context = Context::new(&Default::default());
        unsafe { ffi::wavesmith_begin_ahead(context.raw, Slice::new(&*header)) };
        (Self { _header: header }, context)
    }
}

impl Drop for HeadStart {
    fn drop(&mut self) {
        ffi::wavesmith_free_compilers();
    }
}
