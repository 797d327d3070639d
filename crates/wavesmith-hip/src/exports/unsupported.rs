//! The functions that return `hipErrorNotSupported`, and say so once.

macro_rules! unsupported {
    ($($node:literal: $($name:ident),+;)+) => {$($(
        extern "C" fn $name() -> crate::error::Status {
            crate::entry::unsupported(stringify!($name))
        }

        wavesmith_runtime::symbol!($name, concat!("@@", $node), $name);
    )+)+};
}

unsupported! {
    "hip_4.2": __hipGetPCH, hipBindTextureToMipmappedArray, hipCtxDisablePeerAccess, hipCtxEnablePeerAccess,
        hipCtxGetApiVersion, hipCtxGetCacheConfig, hipCtxGetFlags, hipCtxGetSharedMemConfig, hipCtxSetCacheConfig,
        hipCtxSetSharedMemConfig, hipDevicePrimaryCtxSetFlags, hipFreeMipmappedArray, hipGetMipmappedArrayLevel,
        hipIpcCloseMemHandle, hipIpcGetEventHandle, hipIpcGetMemHandle, hipIpcOpenEventHandle, hipIpcOpenMemHandle,
        hipMallocMipmappedArray, hipMipmappedArrayCreate, hipMipmappedArrayDestroy, hipMipmappedArrayGetLevel,
        hipPointerSetAttribute, hipTexRefGetBorderColor, hipTexRefGetMipMappedArray, hipTexRefSetBorderColor,
        hipTexRefSetMipmappedArray;
    "hip_4.3": hipDestroyExternalMemory, hipDestroyExternalSemaphore, hipExternalMemoryGetMappedBuffer, hipGLGetDevices,
        hipGraphicsGLRegisterBuffer, hipGraphicsMapResources, hipGraphicsResourceGetMappedPointer,
        hipGraphicsUnmapResources, hipGraphicsUnregisterResource, hipImportExternalMemory, hipImportExternalSemaphore,
        hipSignalExternalSemaphoresAsync, hipWaitExternalSemaphoresAsync;
    "hip_4.5": amd_dbgapi_get_build_id, hipGraphicsGLRegisterImage, hipGraphicsSubResourceGetMappedArray;
    "hip_5.0": hipGraphKernelNodeGetAttribute, hipGraphKernelNodeSetAttribute;
    "hip_5.1": hipMemAddressFree, hipMemAddressReserve, hipMemCreate, hipMemExportToShareableHandle, hipMemGetAccess,
        hipMemGetAllocationGranularity, hipMemGetAllocationPropertiesFromHandle, hipMemImportFromShareableHandle,
        hipMemMap, hipMemMapArrayAsync, hipMemPoolExportPointer, hipMemPoolExportToShareableHandle,
        hipMemPoolImportFromShareableHandle, hipMemPoolImportPointer, hipMemRelease, hipMemRetainAllocationHandle,
        hipMemSetAccess, hipMemUnmap;
    "hip_5.3": hipGraphAddExternalSemaphoresSignalNode, hipGraphAddExternalSemaphoresWaitNode, hipGraphDebugDotPrint,
        hipGraphExecExternalSemaphoresSignalNodeSetParams, hipGraphExecExternalSemaphoresWaitNodeSetParams,
        hipGraphExternalSemaphoresSignalNodeGetParams, hipGraphExternalSemaphoresSignalNodeSetParams,
        hipGraphExternalSemaphoresWaitNodeGetParams, hipGraphExternalSemaphoresWaitNodeSetParams,
        hipGraphKernelNodeCopyAttributes, hipGraphReleaseUserObject, hipGraphRetainUserObject,
        hipRegisterTracerCallback, hipUserObjectCreate, hipUserObjectRelease, hipUserObjectRetain;
    "hip_6.4": hipGraphAddBatchMemOpNode, hipGraphBatchMemOpNodeGetParams, hipGraphBatchMemOpNodeSetParams,
        hipGraphExecBatchMemOpNodeSetParams, hipLinkAddData, hipLinkAddFile, hipLinkComplete, hipLinkCreate,
        hipLinkDestroy, hipStreamBatchMemOp;
    "hip_6.5": hipMemGetHandleForAddressRange;
    "hip_7.1": hipStreamGetAttribute, hipStreamSetAttribute;
    "hip_7.2": hipStreamCopyAttributes;
}
