//! LLVM's disassembler and tables, as `bridge/disassembler.cpp` offers them.

use crate::ffi::{Callback, Slice};
use std::borrow::Cow;
use wavesmith_target::{Processor, WaveSize};

#[repr(u32)]
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "C++ makes the values")]
pub enum OperandKind {
    Invalid,
    Register,
    Immediate,
    BranchOffset,
}

#[repr(C)]
pub struct RawOperand {
    pub kind: OperandKind,
    pub value: i64,
}

#[repr(C)]
pub struct RawInstruction<'a> {
    pub size: u32,
    pub valid: bool,
    pub opcode: u32,
    /// How the opcode's assembly starts.
    pub head: Slice<'a>,
    pub text: Slice<'a>,
    pub operands: List<RawOperand>,
}

#[repr(C)]
pub struct RawSlot {
    pub name: u8,
    pub is_result: bool,
    pub is_lane_mask: bool,
}

#[repr(C)]
pub struct RawOpcode {
    /// Such as `V_ADD_F32_e32_gfx11`.
    pub name: Slice<'static>,
    pub flags: u64,
    /// Zero if only LLVM's code generator could work it out.
    pub latency: u32,
    pub slots: List<RawSlot>,
    pub reads: List<u16>,
    pub writes: List<u16>,
}

/// Items that C++ lends for the length of a callback.
#[repr(C)]
pub struct List<T> {
    items: *const T,
    count: usize,
}

impl<T> List<T> {
    pub fn items(&self) -> &[T] {
        // SAFETY: only C++ makes a list. It points to so many items, and never with a null pointer.
        unsafe { std::slice::from_raw_parts(self.items, self.count) }
    }
}

unsafe extern "C" {
    fn wavesmith_disassemble<'a>(
        processor: Slice<'a>,
        features: Slice<'a>,
        code: Slice<'a>,
        address: u64,
        with_text: bool,
        receive: Callback<'a, RawInstruction<'a>>,
    );
    fn wavesmith_describe_opcode<'a>(
        processor: Slice<'a>,
        features: Slice<'a>,
        opcode: u32,
        receive: Callback<'a, RawOpcode>,
    );
    fn wavesmith_sample_opcodes<'a>(
        processor: Slice<'a>,
        features: Slice<'a>,
        receive: Callback<'a, Slice<'a>>,
    );
    fn wavesmith_opcode_head<'a>(
        processor: Slice<'a>,
        features: Slice<'a>,
        opcode: u32,
        out: &mut Slice<'static>,
    );
    fn wavesmith_register_name(id: u32, out: &mut Slice<'static>);
    safe fn wavesmith_remember_encodings(count: usize);
}

/// LLVM's decoder for one processor and wave size.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Decoder {
    pub processor: Processor,
    pub features: &'static str,
}

impl Decoder {
    pub fn new(processor: Processor, wave_size: WaveSize) -> Result<Self, String> {
        if !processor.has_disassembler() {
            return Err(format!("LLVM has no disassembler for {processor}; it has for gfx801 and later"));
        }
        if !processor.has_wave_size(wave_size) {
            return Err(format!("{processor} has no {wave_size} code"));
        }
        // Without `real-true16`, LLVM takes the upper half of v1 for v129.
        let features = match (wave_size, processor.has_half_registers()) {
            (WaveSize::Wave32, false) => "+wavefrontsize32",
            (WaveSize::Wave64, false) => "+wavefrontsize64",
            (WaveSize::Wave32, true) => "+wavefrontsize32,+real-true16",
            (WaveSize::Wave64, true) => "+wavefrontsize64,+real-true16",
        };
        Ok(Self { processor, features })
    }

    /// For the processor's usual wave size, and 16-bit operands that take a whole register.
    pub fn with_whole_registers(processor: Processor) -> Self {
        let features = match processor.default_wave_size() {
            WaveSize::Wave32 => "+wavefrontsize32,-real-true16",
            WaveSize::Wave64 => "+wavefrontsize64",
        };
        Self { processor, features }
    }

    /// How the assembly of one of LLVM's opcodes starts. Empty if the processor lacks the instruction.
    pub fn head_of(self, opcode: u32) -> Cow<'static, str> {
        let ([name, features], mut head) = (self.names(), Slice::new(""));
        // SAFETY: the opcode is one that LLVM gave.
        unsafe { wavesmith_opcode_head(name, features, opcode, &mut head) };
        head.text()
    }

    fn names(self) -> [Slice<'static>; 2] {
        [self.processor.name(), self.features].map(Slice::new)
    }

    /// Gives `receive` instructions, and invalid words, that cover all of `code`.
    pub fn decode(
        self,
        code: &[u8],
        address: u64,
        with_text: bool,
        mut receive: impl FnMut(&RawInstruction),
    ) {
        let [name, features] = self.names();
        let mut receive = |raw: &mut RawInstruction| receive(raw);
        // SAFETY: the slices and the closure outlive the call, and LLVM can decode for this processor.
        unsafe {
            wavesmith_disassemble(
                name,
                features,
                Slice::new(code),
                address,
                with_text,
                Callback::new(&mut receive),
            )
        };
    }

    /// Gives `receive` what the tables say of an opcode.
    pub fn describe(self, opcode: u32, mut receive: impl FnMut(&RawOpcode)) {
        let [name, features] = self.names();
        let mut receive = |raw: &mut RawOpcode| receive(raw);
        // SAFETY: as in `decode`, and the opcode is one that LLVM gave.
        unsafe { wavesmith_describe_opcode(name, features, opcode, Callback::new(&mut receive)) };
    }

    /// One instruction for each opcode of the processor.
    pub fn sample_code(self) -> Vec<u8> {
        let [name, features] = self.names();
        let mut code = Vec::new();
        let mut receive = |instruction: &mut Slice| code.extend(instruction.bytes());
        // SAFETY: as in `decode`.
        unsafe { wavesmith_sample_opcodes(name, features, Callback::new(&mut receive)) };
        code
    }
}

/// LLVM's name for a register that it gave the number of, such as `VGPR4_VGPR5`, `VGPR4_HI16` or `VCC_LO`.
pub fn register_name(id: u32) -> Cow<'static, str> {
    let mut name = Slice::new("");
    // SAFETY: LLVM gave this number.
    unsafe { wavesmith_register_name(id, &mut name) };
    name.text()
}

/// While it lives, each encoding is decoded once. All code must be for one processor and wave size.
pub struct RememberedEncodings(());

impl RememberedEncodings {
    /// Has room for all of `code`.
    pub fn for_code(code: &[u8]) -> Self {
        wavesmith_remember_encodings(code.len() / 4);
        Self(())
    }
}

impl Drop for RememberedEncodings {
    fn drop(&mut self) {
        wavesmith_remember_encodings(0);
    }
}
