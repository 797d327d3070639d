//! A code object on a [`Device`](super::Device), whose kernels are decoded when they first run.

use super::reach::{decode_reachable, may_call_through_pointers};
use crate::{
    Executable, Launch, RunError, RunOptions, Variable,
    code::Code,
    launch::{self, Dispatch},
    program::Program,
};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use wavesmith_check::Site;
use wavesmith_isa::{DecodeRequest, Decoded};
use wavesmith_object::{Kernel, KernelDescriptor};
use wavesmith_target::Target;

/// Has a worker decode machine code.
pub type Decode<'a> = &'a dyn Fn(DecodeRequest) -> Result<Decoded, RunError>;

/// A loaded code object. Its kernels go by their positions in [`Self::kernels`].
pub struct DeviceModule {
    pub(super) executable: Arc<Executable>,
    prepared: Vec<Mutex<Option<Arc<Prepared>>>>,
}

pub(super) struct Prepared {
    pub code: Code,
    pub program: Program,
    /// The addresses of the code objects whose functions it was given.
    callable: Vec<u64>,
}

/// A launch as a runtime has it.
#[derive(Clone, Debug)]
pub struct DeviceLaunch {
    /// The work-items of the grid.
    pub items: [u32; 3],
    /// The work-items of a work-group.
    pub block: [u32; 3],
    /// The bytes behind `extern __shared__`.
    pub dynamic_lds: u32,
    /// The arguments, each at its offset.
    pub arguments: Vec<u8>,
    /// Whether the work-groups are all in flight at once, and can meet at a barrier.
    pub is_cooperative: bool,
}

impl DeviceModule {
    pub(super) fn new(executable: Arc<Executable>) -> Self {
        Self { prepared: executable.kernels.iter().map(|_| Mutex::default()).collect(), executable }
    }

    fn prepared(&self, kernel: usize) -> MutexGuard<'_, Option<Arc<Prepared>>> {
        self.prepared[kernel].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Constructors and destructors included.
    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.executable.kernels.iter().map(|kernel| &kernel.metadata)
    }

    /// What the code object says of one kernel.
    pub fn kernel(&self, index: usize) -> (&Kernel, &KernelDescriptor) {
        let kernel = &self.executable.kernels[index];
        (&kernel.metadata, &kernel.descriptor)
    }

    /// The address of a kernel's descriptor, by which a [`Packet`](crate::Packet) names it.
    pub fn descriptor_address(&self, index: usize) -> u64 {
        self.executable.kernels[index].descriptor_address
    }

    /// What it was built for.
    pub fn target(&self) -> Target {
        self.executable.target
    }

    /// The global variables that the host can see.
    pub fn variables(&self) -> &[Variable] {
        &self.executable.variables
    }

    /// Whether the launch fits the kernel.
    pub fn check(&self, kernel: usize, launch: &DeviceLaunch) -> Result<(), RunError> {
        self.dispatch(kernel, launch, &RunOptions::new()).map(drop)
    }

    /// Where an instruction is that a [`TouchedBytes`](crate::TouchedBytes) of this kernel names.
    pub fn site(&self, kernel: usize, instruction: u32, role: &str) -> Option<Site> {
        let code = &self.prepared(kernel).clone()?.code;
        let mnemonic = &code.instruction(instruction as usize)?.opcode.mnemonic;
        let address = code.address_in_file(instruction as usize);
        Some(Site::new(role, mnemonic, address, self.executable.symbolizer().as_ref()))
    }

    pub(super) fn dispatch(
        &self,
        kernel: usize,
        launch: &DeviceLaunch,
        options: &RunOptions,
    ) -> Result<Dispatch<'_>, RunError> {
        let request = Launch {
            packed: Some(&launch.arguments),
            is_cooperative: launch.is_cooperative,
            ..Launch::new().global(launch.items).block(launch.block).dynamic_lds(launch.dynamic_lds)
        };
        launch::check(&self.executable, &self.executable.kernels[kernel], &request, options)
    }

    /// `callable` gives the code objects that have functions besides their kernels.
    pub(super) fn prepare(
        &self,
        index: usize,
        callable: impl FnOnce() -> Vec<Arc<Executable>>,
        decode: Decode,
    ) -> Result<Arc<Prepared>, RunError> {
        let kernel = &self.executable.kernels[index];
        let others = if may_call_through_pointers(kernel) { callable() } else { Vec::new() };
        let callable: Vec<_> = others.iter().map(|other| other.base).collect();
        let mut prepared = self.prepared(index);
        if let Some(known) = prepared.as_ref().filter(|known| known.callable == callable) {
            return Ok(known.clone());
        }
        let code =
            Code::new(decode_reachable(&self.executable, kernel, &others, decode)?, self.executable.base);
        let program = Program::new(&code, kernel.machine);
        Ok(prepared.insert(Arc::new(Prepared { code, program, callable })).clone())
    }
}
