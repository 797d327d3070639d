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
    "hip_4.2": __hipGetPCH, hipArray3DCreate, hipArrayCreate, hipBindTexture2D, hipBindTexture, hipBindTextureToArray,
        hipBindTextureToMipmappedArray, hipCreateSurfaceObject, hipCreateTextureObject, hipCtxDisablePeerAccess,
        hipCtxEnablePeerAccess, hipCtxGetApiVersion, hipCtxGetCacheConfig, hipCtxGetFlags, hipCtxGetSharedMemConfig,
        hipCtxSetCacheConfig, hipCtxSetSharedMemConfig, hipDestroySurfaceObject, hipDestroyTextureObject,
        hipDeviceGetTexture1DLinearMaxWidth, hipDevicePrimaryCtxSetFlags, hipFreeArray, hipFreeMipmappedArray,
        hipGetChannelDesc, hipGetMipmappedArrayLevel, hipGetTextureAlignmentOffset, hipGetTextureObjectResourceDesc,
        hipGetTextureObjectResourceViewDesc, hipGetTextureObjectTextureDesc, hipGetTextureReference,
        hipIpcCloseMemHandle, hipIpcGetEventHandle, hipIpcGetMemHandle, hipIpcOpenEventHandle, hipIpcOpenMemHandle,
        hipMalloc3DArray, hipMallocArray, hipMallocMipmappedArray, hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync,
        hipMemcpy2DToArray, hipMemcpyAtoH, hipMemcpyFromArray, hipMemcpyHtoA, hipMemcpyToArray, hipMipmappedArrayCreate,
        hipMipmappedArrayDestroy, hipMipmappedArrayGetLevel, hipModuleGetTexRef, hipPointerSetAttribute,
        hipTexObjectCreate, hipTexObjectDestroy, hipTexObjectGetResourceDesc, hipTexObjectGetResourceViewDesc,
        hipTexObjectGetTextureDesc, hipTexRefGetAddress, hipTexRefGetAddressMode, hipTexRefGetArray,
        hipTexRefGetBorderColor, hipTexRefGetFilterMode, hipTexRefGetFlags, hipTexRefGetFormat,
        hipTexRefGetMaxAnisotropy, hipTexRefGetMipMappedArray, hipTexRefGetMipmapFilterMode,
        hipTexRefGetMipmapLevelBias, hipTexRefGetMipmapLevelClamp, hipTexRefSetAddress2D, hipTexRefSetAddress,
        hipTexRefSetAddressMode, hipTexRefSetArray, hipTexRefSetBorderColor, hipTexRefSetFilterMode, hipTexRefSetFlags,
        hipTexRefSetFormat, hipTexRefSetMaxAnisotropy, hipTexRefSetMipmapFilterMode, hipTexRefSetMipmapLevelBias,
        hipTexRefSetMipmapLevelClamp, hipTexRefSetMipmappedArray, hipUnbindTexture;
    "hip_4.3": hipArrayDestroy, hipDestroyExternalMemory, hipDestroyExternalSemaphore, hipExternalMemoryGetMappedBuffer,
        hipGLGetDevices, hipGraphicsGLRegisterBuffer, hipGraphicsMapResources, hipGraphicsResourceGetMappedPointer,
        hipGraphicsUnmapResources, hipGraphicsUnregisterResource, hipImportExternalMemory, hipImportExternalSemaphore,
        hipMemcpy2DToArrayAsync, hipSignalExternalSemaphoresAsync, hipWaitExternalSemaphoresAsync;
    "hip_4.5": amd_dbgapi_get_build_id, hipGraphicsGLRegisterImage, hipGraphicsSubResourceGetMappedArray;
    "hip_5.0": hipGraphKernelNodeGetAttribute, hipGraphKernelNodeSetAttribute;
    "hip_5.1": hipMemAddressFree, hipMemAddressReserve, hipMemCreate, hipMemExportToShareableHandle, hipMemGetAccess,
        hipMemGetAllocationGranularity, hipMemGetAllocationPropertiesFromHandle, hipMemImportFromShareableHandle,
        hipMemMap, hipMemMapArrayAsync, hipMemPoolExportPointer, hipMemPoolExportToShareableHandle,
        hipMemPoolImportFromShareableHandle, hipMemPoolImportPointer, hipMemRelease, hipMemRetainAllocationHandle,
        hipMemSetAccess, hipMemUnmap;
    "hip_5.2": hipMemcpy2DFromArray_spt, hipMemcpy2DToArray_spt;
    "hip_5.3": hipGraphAddExternalSemaphoresSignalNode, hipGraphAddExternalSemaphoresWaitNode, hipGraphDebugDotPrint,
        hipGraphExecExternalSemaphoresSignalNodeSetParams, hipGraphExecExternalSemaphoresWaitNodeSetParams,
        hipGraphExternalSemaphoresSignalNodeGetParams, hipGraphExternalSemaphoresSignalNodeSetParams,
        hipGraphExternalSemaphoresWaitNodeGetParams, hipGraphExternalSemaphoresWaitNodeSetParams,
        hipGraphKernelNodeCopyAttributes, hipGraphReleaseUserObject, hipGraphRetainUserObject,
        hipMemcpy2DFromArrayAsync_spt, hipMemcpy2DToArrayAsync_spt, hipMemcpyFromArray_spt, hipRegisterTracerCallback,
        hipUserObjectCreate, hipUserObjectRelease, hipUserObjectRetain;
    "hip_5.6": hipArray3DGetDescriptor, hipArrayGetDescriptor, hipArrayGetInfo;
    "hip_6.0": hipDrvGraphMemcpyNodeGetParams;
    "hip_6.2": hipMemcpy2DArrayToArray, hipMemcpyAtoA, hipMemcpyAtoD, hipMemcpyAtoHAsync, hipMemcpyDtoA,
        hipMemcpyHtoAAsync;
    "hip_6.4": hipGraphAddBatchMemOpNode, hipGraphBatchMemOpNodeGetParams, hipGraphBatchMemOpNodeSetParams,
        hipGraphExecBatchMemOpNodeSetParams, hipLinkAddData, hipLinkAddFile, hipLinkComplete, hipLinkCreate,
        hipLinkDestroy, hipStreamBatchMemOp;
    "hip_6.5": hipMemGetHandleForAddressRange;
    "hip_7.1": hipStreamGetAttribute, hipStreamSetAttribute;
    "hip_7.2": hipStreamCopyAttributes;
}
