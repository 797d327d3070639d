//! The C++ bridge's functions, and mirrors of the types in `bridge/bridge.h`.

use llvm_sys::{
    prelude::{LLVMContextRef, LLVMModuleRef, LLVMValueRef},
    target_machine::LLVMTargetMachineRef,
};
use std::{borrow::Cow, ffi::c_void, marker::PhantomData};

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Slice<'a> {
    data: *const u8,
    size: usize,
    borrow: PhantomData<&'a [u8]>,
}

impl<'a> Slice<'a> {
    pub fn new(bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { data: bytes.as_ref().as_ptr(), size: bytes.as_ref().len(), borrow: PhantomData }
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: both sides make a `Slice` only from live bytes, and never from a null pointer.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }

    pub fn text(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes())
    }
}

#[repr(C)]
pub struct SliceList<'a> {
    items: *const Slice<'a>,
    count: usize,
}

impl<'a> SliceList<'a> {
    /// Lends `words` to `body` as a list.
    pub fn with<R>(words: &'a [String], body: impl FnOnce(Self) -> R) -> R {
        let slices: Vec<_> = words.iter().map(Slice::new).collect();
        body(Self { items: slices.as_ptr(), count: slices.len() })
    }
}

/// A closure that C++ can call. What it is given is valid only during the call.
#[repr(C)]
pub struct Callback<'a, T> {
    state: *mut c_void,
    call: extern "C" fn(*mut c_void, &mut T),
    borrow: PhantomData<&'a mut ()>,
}

impl<'a, T> Callback<'a, T> {
    pub fn new<F: FnMut(&mut T)>(closure: &'a mut F) -> Self {
        extern "C" fn call<T, F: FnMut(&mut T)>(state: *mut c_void, value: &mut T) {
            // SAFETY: `state` is the closure that `new` borrowed, and the borrow outlasts the callback.
            unsafe { (*state.cast::<F>())(value) }
        }
        Self { state: std::ptr::from_mut(closure).cast(), call: call::<T, F>, borrow: PhantomData }
    }
}

pub type Sink<'a> = Callback<'a, Slice<'a>>;
pub type Reporter<'a> = Callback<'a, Message<'a>>;
pub type Files<'a> = Callback<'a, FileQuery<'a>>;

/// Calls `body` with a sink, and returns what it returned and all that the sink was given.
pub fn collect<R>(body: impl FnOnce(Sink<'_>) -> R) -> (R, Vec<u8>) {
    let mut bytes = Vec::new();
    let result = body(Callback::new(&mut |slice: &mut Slice<'_>| bytes.extend_from_slice(slice.bytes())));
    (result, bytes)
}

#[repr(C)]
pub struct Message<'a> {
    /// Note, remark, warning or error, from 0.
    pub severity: u32,
    pub line: u32,
    pub column: u32,
    pub text: Slice<'a>,
    pub flag: Slice<'a>,
    pub file: Slice<'a>,
    pub source_line: Slice<'a>,
    pub function: Slice<'a>,
    pub cookie: u64,
    pub resource: Slice<'a>,
    pub needed: u64,
    pub limit: u64,
    pub undeclared_name: Slice<'a>,
}

#[repr(u32)]
pub enum FileKind {
    Missing,
    File,
    Directory,
}

#[repr(C)]
pub struct FileQuery<'a> {
    pub path: Slice<'a>,
    pub as_source: bool,
    pub kind: FileKind,
    pub identity: u64,
    pub contents: Slice<'a>,
}

#[repr(u32)]
#[derive(Clone, Copy)]
pub enum HostOutput {
    IrText,
    Bitcode,
    Assembly,
    Object,
}

#[repr(C)]
pub struct Pragma<'a> {
    pub file: Slice<'a>,
    pub text: Slice<'a>,
}

/// Things that Clang found in the headers, and that a precompiled header would not reproduce.
#[repr(C)]
#[derive(Default)]
pub struct Findings {
    pub uses_clock_or_counter: bool,
    pub leaves_float_pragma: bool,
    pub leaves_visibility_pragma: bool,
    pub host_uses_device_symbol: bool,
    pub has_unnamed_class: bool,
    /// These are not lambdas, and do not count for `has_unnamed_class`.
    pub unnamed_system_classes: u32,
    pub undefines_built_in_macro: bool,
    pub uses_place_in_input: bool,
    pub awaits_use: bool,
    /// The answer to Clang, which writes the header only if this is set.
    pub is_eligible: bool,
}

/// The error of a compile that has to be repeated from text. See `bridge/lost_state.h`.
pub const NEEDS_LOST_STATE: &str = "this needs state that the precompiled header has lost";

#[repr(C)]
pub struct PrecompileSinks<'a> {
    pub identifier: Sink<'a>,
    pub definition: Sink<'a>,
    pub pragma: Callback<'a, Pragma<'a>>,
    pub judge: Callback<'a, Findings>,
    pub out: Sink<'a>,
}

#[repr(C)]
pub struct RemarkFilter<'a> {
    pub passed: Slice<'a>,
    pub missed: Slice<'a>,
    pub analysis: Slice<'a>,
}

#[repr(C)]
pub struct MachineSettings<'a> {
    pub processor: Slice<'a>,
    pub features: Slice<'a>,
    pub level: u32,
    pub fuse_everything: bool,
    pub flags: SliceList<'a>,
}

#[repr(C)]
pub struct Tuning<'a> {
    pub unroll_loops: bool,
    pub vectorize_loops: bool,
    pub vectorize_straight_lines: bool,
    pub merge_functions: bool,
    pub interchange_loops: bool,
    pub fuse_loops: bool,
    pub devirtualize_speculatively: bool,
    pub keep_printf: bool,
    pub instrument: bool,
    pub simplified_attribute: Slice<'a>,
    pub untouched_attribute: Slice<'a>,
}

/// What a piece of a module has of one of its functions or variables.
#[repr(u8)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// At most a declaration.
    Absent,
    /// A copy for the optimiser to look into, which is then dropped.
    Borrowed,
    Defined,
    /// A copy of a constant, which becomes one again with the other pieces' copies.
    Merged,
}

#[repr(C)]
pub struct Definition<'a> {
    pub name: Slice<'a>,
    pub value: i64,
}

#[repr(C)]
pub struct AssemblerSettings<'a> {
    pub name: Slice<'a>,
    pub text: Slice<'a>,
    pub processor: Slice<'a>,
    pub features: Slice<'a>,
    pub include_folders: SliceList<'a>,
    pub definitions: *const Definition<'a>,
    pub definition_count: usize,
    pub code_object_version: u32,
    pub dwarf_version: u16,
    pub fatal_warnings: bool,
    pub no_warnings: bool,
}

// Functions marked `safe` take only borrowed data whose lifetime covers the call.
unsafe extern "C" {
    pub safe fn wavesmith_initialize(fatal: extern "C" fn(Slice<'_>));
    pub safe fn wavesmith_parse_options(command_line: SliceList<'_>, error: Sink<'_>) -> bool;
    pub safe fn wavesmith_reset_option(name: Slice<'_>);
    pub safe fn wavesmith_flush_streams(timers: bool);
    pub safe fn wavesmith_stop_remembering();
    pub safe fn wavesmith_data_layout(out: Sink<'_>);
    pub safe fn wavesmith_driver(
        command_line: SliceList<'_>,
        files: Files<'_>,
        report: Reporter<'_>,
        out: Sink<'_>,
    ) -> bool;
    pub safe fn wavesmith_preprocess(
        cc1: SliceList<'_>,
        files: Files<'_>,
        report: Reporter<'_>,
        out: Sink<'_>,
    ) -> bool;
    pub safe fn wavesmith_register_host();
    pub safe fn wavesmith_compile_for_host(
        cc1: SliceList<'_>,
        output: HostOutput,
        files: Files<'_>,
        report: Reporter<'_>,
        out: Sink<'_>,
    ) -> bool;
    pub safe fn wavesmith_precompile(
        cc1: SliceList<'_>,
        files: Files<'_>,
        report: Reporter<'_>,
        sinks: &mut PrecompileSinks<'_>,
    ) -> bool;
    pub safe fn wavesmith_create_machine(settings: &MachineSettings<'_>) -> LLVMTargetMachineRef;

    pub fn wavesmith_set_job_files(files: *const Files<'_>);
    pub fn wavesmith_compile(
        context: LLVMContextRef,
        cc1: SliceList<'_>,
        files: Files<'_>,
        report: Reporter<'_>,
        position: Reporter<'_>,
    ) -> LLVMModuleRef;
    pub fn wavesmith_begin_ahead(context: LLVMContextRef, header: Slice<'_>);
    pub safe fn wavesmith_free_compilers();
    pub fn wavesmith_assemble(
        settings: &AssemblerSettings<'_>,
        files: Files<'_>,
        report: Reporter<'_>,
        out: Sink<'_>,
    ) -> bool;
    pub fn wavesmith_forward_diagnostics(
        context: LLVMContextRef,
        report: Reporter<'_>,
        filter: RemarkFilter<'_>,
    );

    pub fn wavesmith_read_bitcode(
        context: LLVMContextRef,
        bytes: Slice<'_>,
        layout: Slice<'_>,
        error: Sink<'_>,
    ) -> LLVMModuleRef;
    pub fn wavesmith_read_text(
        context: LLVMContextRef,
        name: Slice<'_>,
        text: Slice<'_>,
        layout: Slice<'_>,
        report: Reporter<'_>,
    ) -> LLVMModuleRef;
    pub fn wavesmith_write_bitcode(module: LLVMModuleRef, out: Sink<'_>);
    pub fn wavesmith_verify(module: LLVMModuleRef, problems: Reporter<'_>) -> bool;
    pub fn wavesmith_link(
        destination: LLVMModuleRef,
        sources: *const LLVMModuleRef,
        count: usize,
        only_needed: bool,
    ) -> bool;
    pub fn wavesmith_erase_named_metadata(module: LLVMModuleRef, name: Slice<'_>);
    pub fn wavesmith_drop_dead_constant_users(global: LLVMValueRef);
    pub fn wavesmith_remove_from_used_lists(module: LLVMModuleRef, global: LLVMValueRef);
    pub fn wavesmith_start_variables_as_unset(module: LLVMModuleRef);
    pub fn wavesmith_inline_call(call: LLVMValueRef) -> bool;

    pub fn wavesmith_run_passes(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        pipeline: Slice<'_>,
        tuning: &Tuning<'_>,
        error: Sink<'_>,
    ) -> bool;
    pub fn wavesmith_create_generator(machine: LLVMTargetMachineRef, assembly: bool) -> *mut c_void;
    pub fn wavesmith_generate(generator: *mut c_void, module: LLVMModuleRef, out: Sink<'_>);
    pub fn wavesmith_destroy_generator(generator: *mut c_void);

    pub fn wavesmith_read_piece(
        context: LLVMContextRef,
        bitcode: Slice<'_>,
        roles: *const Role,
    ) -> LLVMModuleRef;
    pub fn wavesmith_reassemble(
        whole: LLVMModuleRef,
        kept: *const Role,
        pieces: *const LLVMModuleRef,
        count: usize,
    ) -> bool;

    pub fn wavesmith_open_slicer(bitcode: Slice<'_>, prefix: Slice<'_>, error: Sink<'_>) -> *mut c_void;
    pub fn wavesmith_close_slicer(slicer: *mut c_void);
    pub fn wavesmith_list_symbols(slicer: *mut c_void, name: Sink<'_>);
    pub fn wavesmith_cut_slice(slicer: *mut c_void, name: Slice<'_>, out: Sink<'_>) -> bool;
}
