//! LLVM's contexts, which own modules and collect diagnostics.

use crate::{
    ffi::{self, Callback, Message, Slice},
    progress, report,
};
use llvm_sys::{core::*, prelude::*};
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::LazyLock,
};
use wavesmith_job::{Diagnostic, progress::Field};

pub static DATA_LAYOUT: LazyLock<Vec<u8>> =
    LazyLock::new(|| ffi::collect(|out| ffi::wavesmith_data_layout(out)).1);

/// Something that LLVM reported, with what is needed to explain it better.
pub struct LlvmMessage {
    pub diagnostic: Diagnostic,
    pub function: Option<String>,
    /// The number of an inline assembly statement's position in the source, or 0.
    pub cookie: u64,
    pub shortage: Option<Shortage>,
}

/// A function needs more of something than the GPU has.
pub struct Shortage {
    pub resource: String,
    pub needed: u64,
    pub limit: u64,
}

impl LlvmMessage {
    pub fn new(message: &Message<'_>) -> Self {
        let text = |slice: Slice<'_>| Some(slice.text().into_owned()).filter(|text| !text.is_empty());
        Self {
            diagnostic: report::diagnostic_from(message),
            function: text(message.function),
            cookie: message.cookie,
            shortage: text(message.resource).map(|resource| Shortage {
                resource,
                needed: message.needed,
                limit: message.limit,
            }),
        }
    }
}

type Handler = Box<dyn FnMut(&mut Message<'_>)>;

pub struct Context {
    pub(super) raw: LLVMContextRef,
    /// A module that the context has been given to keep.
    pub(super) left: Cell<Option<LLVMModuleRef>>,
    messages: Rc<RefCell<Vec<LlvmMessage>>>,
    _handler: Box<Handler>,
}

impl Context {
    /// `remarks` are the patterns of `-Rpass`, `-Rpass-missed` and `-Rpass-analysis`.
    pub fn new(remarks: &[String; 3]) -> Self {
        let messages = Rc::new(RefCell::new(Vec::<LlvmMessage>::new()));
        let list = Rc::clone(&messages);
        let mut handler: Box<Handler> = Box::new(Box::new(move |message| {
            let message = LlvmMessage::new(message);
            if message.diagnostic.is_error()
                && !list.borrow().iter().any(|earlier| earlier.diagnostic.is_error())
            {
                progress::note(Field::FirstError, &message.diagnostic.message);
            }
            list.borrow_mut().push(message);
        }));
        let [passed, missed, analysis] = remarks.each_ref().map(Slice::new);
        let raw = unsafe { LLVMContextCreate() };
        unsafe {
            ffi::wavesmith_forward_diagnostics(
                raw,
                Callback::new(&mut *handler),
                ffi::RemarkFilter { passed, missed, analysis },
            )
        };
        Self { raw, left: Cell::new(None), messages, _handler: handler }
    }

    /// What LLVM has reported since the last call.
    pub fn take_messages(&self) -> Vec<LlvmMessage> {
        self.messages.take()
    }

    pub fn has_messages(&self) -> bool {
        !self.messages.borrow().is_empty()
    }

    /// Takes over what LLVM reported in another context.
    pub fn add_messages(&self, messages: Vec<LlvmMessage>) {
        self.messages.borrow_mut().extend(messages);
    }

    pub fn discards_names(&self) -> bool {
        unsafe { LLVMContextShouldDiscardValueNames(self.raw) != 0 }
    }

    /// Whether instructions lose their names, which is faster. The text reader needs them kept.
    pub fn discard_names(&self, discard: bool) {
        unsafe { LLVMContextSetDiscardValueNames(self.raw, discard.into()) };
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { LLVMContextDispose(self.raw) };
    }
}
