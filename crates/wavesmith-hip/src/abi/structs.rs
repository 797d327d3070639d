//! The structures that functions take. An address in the GPU's memory is a number, since nothing may trust it.

use super::pointer::Pointer;
use crate::error::Status;

/// A stream, an event or the like. See [`crate::handles`].
pub type Handle = usize;
pub type Address = u64;
/// An array with a pointer to each argument of a kernel, or the list that HIP calls `extra`.
pub type Arguments = Pointer<Pointer<u8>>;
pub type HostFunction = extern "C" fn(usize);
pub type StreamCallback = extern "C" fn(Handle, Status, usize);

pub const HOST_TO_HOST: u32 = 0;
pub const HOST_TO_DEVICE: u32 = 1;
pub const DEVICE_TO_HOST: u32 = 2;
pub const DEVICE_TO_DEVICE: u32 = 3;
pub const BY_ADDRESSES: u32 = 4;
pub const WITHOUT_COMPUTE_UNITS: u32 = 1024;

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);

/// A width in bytes, a height and a depth, or a position in those terms.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Extent(pub [u64; 3]);

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pitched {
    pub address: Address,
    pub pitch: u64,
    pub width: u64,
    pub height: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct CopySide {
    pub array: Handle,
    pub position: Extent,
    pub memory: Pitched,
}

/// `hipMemcpy3DParms`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct CopyParameters {
    pub from: CopySide,
    pub to: CopySide,
    pub extent: Extent,
    pub kind: u32,
}

/// `hipMemcpy3DPeerParms`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PeerCopyParameters {
    pub from: CopySide,
    pub from_device: i32,
    pub to: CopySide,
    pub to_device: i32,
    pub extent: Extent,
}

/// Where the driver's kind of copy finds one side.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverMemory {
    pub memory_type: u32,
    pub host: Address,
    pub device: Address,
    pub array: Handle,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverSide2D {
    pub position: [u64; 2],
    pub memory: DriverMemory,
    pub pitch: u64,
}

/// `hip_Memcpy2D`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverCopy2D {
    pub from: DriverSide2D,
    pub to: DriverSide2D,
    pub extent: [u64; 2],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverSide3D<Size> {
    pub position: [Size; 3],
    pub level_of_detail: Size,
    pub memory: DriverMemory,
    pub pitch: Size,
    pub height: Size,
}

/// `HIP_MEMCPY3D`, whose sizes have 32 bits in HIP 5.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverCopy3D<Size> {
    pub from: DriverSide3D<Size>,
    pub to: DriverSide3D<Size>,
    pub extent: [Size; 3],
}

/// `hipMemcpy3DOperand`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BatchSide {
    pub kind: u32,
    /// An address, or an array's handle.
    pub place: Address,
    /// The length of a row and the height of a layer, or a position in the array.
    pub numbers: [u64; 3],
}

/// `hipMemcpy3DBatchOp`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct BatchCopy {
    pub from: BatchSide,
    pub to: BatchSide,
    pub extent: Extent,
    pub access_order: u32,
    pub flags: u32,
}

/// `hipMemsetParams`. The width counts elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FillParameters {
    pub to: Address,
    pub element_size: u32,
    pub height: u64,
    pub pitch: u64,
    pub value: u32,
    pub width: u64,
}

/// `HIP_MEMSET_NODE_PARAMS`, which the driver's functions take before HIP 7.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct OldFillParameters {
    pub to: Address,
    pub pitch: u64,
    pub value: u32,
    pub element_size: u32,
    pub width: u64,
    pub height: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(C)]
pub struct Location {
    pub kind: u32,
    pub id: i32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PointerAttributes {
    pub memory_type: u32,
    pub device: i32,
    pub device_pointer: Address,
    pub host_pointer: Address,
    pub is_managed: i32,
    pub flags: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct PoolProperties {
    pub allocation_type: u32,
    pub handle_types: u32,
    pub location: Location,
    pub for_windows: usize,
    /// Zero for no limit.
    pub most_bytes: u64,
    pub reserved: [u64; 7],
}

impl PoolProperties {
    /// Pinned memory of the one device.
    pub const OF_DEVICE: Self = Self {
        allocation_type: 1,
        handle_types: 0,
        location: Location { kind: 1, id: 0 },
        for_windows: 0,
        most_bytes: 0,
        reserved: [0; 7],
    };

    pub fn is_for_device(&self) -> bool {
        (self.allocation_type, self.location) == (Self::OF_DEVICE.allocation_type, Self::OF_DEVICE.location)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct FunctionAttributes {
    pub binary_version: i32,
    pub cache_mode: i32,
    pub constant_bytes: u64,
    pub private_bytes: u64,
    pub most_dynamic_lds: i32,
    pub most_threads: i32,
    pub registers: i32,
    pub preferred_carveout: i32,
    pub ptx_version: i32,
    pub lds_bytes: u64,
}

/// What stands between `<<<` and `>>>`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Configuration {
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_lds: usize,
    pub stream: Handle,
}

/// `hipLaunchConfig_t`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ExtendedConfiguration {
    pub configuration: Configuration,
    pub attributes: Pointer<LaunchAttribute>,
    pub attribute_count: u32,
}

/// `HIP_LAUNCH_CONFIG`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverConfiguration {
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_lds: u32,
    pub stream: Handle,
    pub attributes: Pointer<LaunchAttribute>,
    pub attribute_count: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct LaunchAttribute {
    pub id: u32,
    pub padding: u32,
    pub value: [u32; 16],
}

/// `hipLaunchParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct LaunchParameters {
    pub function: Handle,
    pub grid: Dim3,
    pub block: Dim3,
    pub arguments: Arguments,
    pub dynamic_lds: usize,
    pub stream: Handle,
}

/// `hipFunctionLaunchParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct DriverLaunchParameters {
    pub function: Handle,
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_lds: u32,
    pub stream: Handle,
    pub arguments: Arguments,
}

/// `hipKernelNodeParams`. What the runtime gives back points into its own memory, and so has numbers for pointers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct KernelNode<List = Arguments> {
    pub block: Dim3,
    pub extra: List,
    pub function: Handle,
    pub grid: Dim3,
    pub arguments: List,
    pub dynamic_lds: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct HostNode {
    pub function: Option<HostFunction>,
    pub data: usize,
}

/// `hipMemAllocNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct AllocationNode {
    pub pool: PoolProperties,
    pub accesses: usize,
    pub access_count: usize,
    pub size: u64,
    pub address: Address,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct InstantiateParameters {
    pub failed_node: Handle,
    pub flags: u64,
    pub result: u32,
    pub upload_stream: Handle,
}

/// What the compiler passes to `__hipRegisterFatBinary`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FatBinaryWrapper {
    pub magic: u32,
    pub version: u32,
    pub binary: usize,
}
