//! The functions that work. `a = b` has `b` serve for `a`, which may have further arguments that make no difference.

macro_rules! supported {
    ($($node:literal: $($name:ident $(= $same:ident)?),+;)+) => {
        $($(supported!(@one $node, $name $(, $same)?);)+)+
    };
    (@one $node:literal, $name:ident) => {
        supported!(@one $node, $name, $name);
    };
    (@one $node:literal, $name:ident, $same:ident) => {
        wavesmith_runtime::symbol!($name, concat!("@@", $node), crate::entry::$same);
    };
}

supported! {
    "hip_4.2":
        _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j = hipExtModuleLaunchKernel,
        _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_ = hipExtModuleLaunchKernel,
        __gnu_f2h_ieee = float_to_half, __gnu_h2f_ieee = half_to_float, __hipPopCallConfiguration,
        __hipPushCallConfiguration, __hipRegisterFatBinary, __hipRegisterFunction, __hipRegisterManagedVar,
        __hipRegisterSurface = __hipRegisterVar, __hipRegisterTexture = __hipRegisterVar, __hipRegisterVar,
        __hipUnregisterFatBinary, hipApiName = unknown_name, hipArray3DCreate, hipArrayCreate, hipBindTexture,
        hipBindTexture2D, hipBindTextureToArray, hipChooseDevice, hipChooseDeviceR0000 = hipChooseDevice,
        hipConfigureCall = __hipPushCallConfiguration, hipCreateChannelDesc, hipCreateSurfaceObject,
        hipCreateTextureObject, hipCtxCreate, hipCtxDestroy = hipCtxSetCurrent, hipCtxGetCurrent,
        hipCtxGetDevice = hipGetDevice, hipCtxPopCurrent, hipCtxPushCurrent = hipCtxSetCurrent, hipCtxSetCurrent,
        hipCtxSynchronize = hipDeviceSynchronize, hipDestroySurfaceObject, hipDestroyTextureObject,
        hipDeviceCanAccessPeer, hipDeviceComputeCapability, hipDeviceDisablePeerAccess = without_peer,
        hipDeviceEnablePeerAccess = without_peer, hipDeviceGet, hipDeviceGetAttribute, hipDeviceGetByPCIBusId,
        hipDeviceGetCacheConfig, hipDeviceGetLimit, hipDeviceGetName, hipDeviceGetP2PAttribute = without_peer,
        hipDeviceGetPCIBusId, hipDeviceGetSharedMemConfig, hipDeviceGetStreamPriorityRange,
        hipDeviceGetTexture1DLinearMaxWidth, hipDevicePrimaryCtxGetState, hipDevicePrimaryCtxRelease = hipSetDevice,
        hipDevicePrimaryCtxReset = hipSetDevice, hipDevicePrimaryCtxRetain, hipDeviceReset, hipDeviceSetCacheConfig,
        hipDeviceSetSharedMemConfig, hipDeviceSynchronize, hipDeviceTotalMem,
        hipDriverGetVersion = hipRuntimeGetVersion, hipDrvMemcpy3D, hipDrvMemcpy3DAsync, hipEventCreate,
        hipEventCreateWithFlags, hipEventDestroy, hipEventElapsedTime, hipEventQuery, hipEventRecord,
        hipEventSynchronize, hipExtGetLinkTypeAndHopCount = without_peer, hipExtLaunchKernel,
        hipExtLaunchMultiKernelMultiDevice, hipExtMallocWithFlags, hipExtModuleLaunchKernel,
        hipExtStreamCreateWithCUMask, hipExtStreamGetCUMask, hipFree, hipFreeArray, hipFreeHost = hipHostFree,
        hipFuncGetAttribute, hipFuncGetAttributes, hipFuncSetAttribute, hipFuncSetCacheConfig,
        hipFuncSetSharedMemConfig = hipFuncSetCacheConfig, hipGetChannelDesc, hipGetCmdName = unknown_name,
        hipGetDevice, hipGetDeviceCount, hipGetDeviceFlags, hipGetDeviceProperties,
        hipGetDevicePropertiesR0000 = hipGetDeviceProperties, hipGetErrorName, hipGetErrorString, hipGetLastError,
        hipGetStreamDeviceId, hipGetSymbolAddress, hipGetSymbolSize, hipGetTextureAlignmentOffset,
        hipGetTextureObjectResourceDesc, hipGetTextureObjectResourceViewDesc, hipGetTextureObjectTextureDesc,
        hipGetTextureReference, hipHccModuleLaunchKernel = hipExtModuleLaunchKernel, hipHostAlloc = hipHostMalloc,
        hipHostFree, hipHostGetDevicePointer, hipHostGetFlags, hipHostMalloc, hipHostRegister, hipHostUnregister,
        hipInit, hipKernelNameRef, hipKernelNameRefByPtr = hipKernelNameRef, hipLaunchByPtr, hipLaunchCooperativeKernel,
        hipLaunchCooperativeKernelMultiDevice, hipLaunchKernel, hipMalloc, hipMalloc3D, hipMalloc3DArray,
        hipMallocArray, hipMallocHost, hipMallocManaged, hipMallocPitch, hipMemAdvise, hipMemAllocHost = hipMallocHost,
        hipMemAllocPitch = hipMallocPitch, hipMemGetAddressRange, hipMemGetInfo, hipMemPrefetchAsync, hipMemPtrGetInfo,
        hipMemRangeGetAttribute, hipMemRangeGetAttributes, hipMemcpy, hipMemcpy2D, hipMemcpy2DAsync,
        hipMemcpy2DFromArray, hipMemcpy2DFromArrayAsync, hipMemcpy2DToArray, hipMemcpy3D, hipMemcpy3DAsync,
        hipMemcpyAsync, hipMemcpyAtoH, hipMemcpyDtoD, hipMemcpyDtoDAsync, hipMemcpyDtoH, hipMemcpyDtoHAsync,
        hipMemcpyFromArray, hipMemcpyFromSymbol, hipMemcpyFromSymbolAsync, hipMemcpyHtoA, hipMemcpyHtoD,
        hipMemcpyHtoDAsync, hipMemcpyParam2D, hipMemcpyParam2DAsync, hipMemcpyPeer, hipMemcpyPeerAsync,
        hipMemcpyToArray, hipMemcpyToSymbol, hipMemcpyToSymbolAsync, hipMemcpyWithStream, hipMemset, hipMemset2D,
        hipMemset2DAsync, hipMemset3D, hipMemset3DAsync, hipMemsetAsync, hipMemsetD16, hipMemsetD16Async, hipMemsetD32,
        hipMemsetD32Async, hipMemsetD8 = hipMemset, hipMemsetD8Async = hipMemsetAsync, hipModuleGetFunction,
        hipModuleGetGlobal, hipModuleGetTexRef, hipModuleLaunchKernel, hipModuleLoad, hipModuleLoadData,
        hipModuleLoadDataEx = hipModuleLoadData,
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessor = hipOccupancyMaxActiveBlocksPerMultiprocessor,
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = hipOccupancyMaxActiveBlocksPerMultiprocessor,
        hipModuleOccupancyMaxPotentialBlockSize = hipOccupancyMaxPotentialBlockSize,
        hipModuleOccupancyMaxPotentialBlockSizeWithFlags = hipOccupancyMaxPotentialBlockSize, hipModuleUnload,
        hipOccupancyMaxActiveBlocksPerMultiprocessor,
        hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags = hipOccupancyMaxActiveBlocksPerMultiprocessor,
        hipOccupancyMaxPotentialBlockSize, hipPeekAtLastError, hipPointerGetAttributes,
        hipProfilerStart = without_effect, hipProfilerStop = without_effect, hipRuntimeGetVersion, hipSetDevice,
        hipSetDeviceFlags, hipSetupArgument, hipStreamAddCallback, hipStreamAttachMemAsync, hipStreamCreate,
        hipStreamCreateWithFlags, hipStreamCreateWithPriority, hipStreamDestroy, hipStreamGetDevice, hipStreamGetFlags,
        hipStreamGetPriority, hipStreamQuery, hipStreamSynchronize, hipStreamWaitEvent, hipTexObjectCreate,
        hipTexObjectDestroy, hipTexObjectGetResourceDesc,
        hipTexObjectGetResourceViewDesc = hipGetTextureObjectResourceViewDesc, hipTexObjectGetTextureDesc,
        hipTexRefGetAddress, hipTexRefGetAddressMode, hipTexRefGetArray, hipTexRefGetFilterMode, hipTexRefGetFlags,
        hipTexRefGetFormat, hipTexRefGetMaxAnisotropy, hipTexRefGetMipmapFilterMode, hipTexRefGetMipmapLevelBias,
        hipTexRefGetMipmapLevelClamp, hipTexRefSetAddress, hipTexRefSetAddress2D, hipTexRefSetAddressMode,
        hipTexRefSetArray, hipTexRefSetFilterMode, hipTexRefSetFlags, hipTexRefSetFormat, hipTexRefSetMaxAnisotropy,
        hipTexRefSetMipmapFilterMode, hipTexRefSetMipmapLevelBias, hipTexRefSetMipmapLevelClamp, hipUnbindTexture;
    "hip_4.3": hipArrayDestroy, hipDrvMemcpy2DUnaligned = hipMemcpyParam2D, hipGraphAddKernelNode,
        hipGraphAddMemcpyNode, hipGraphAddMemcpyNode1D, hipGraphAddMemsetNode, hipGraphCreate, hipGraphDestroy,
        hipGraphExecDestroy, hipGraphInstantiate, hipGraphLaunch, hipMemcpy2DToArrayAsync, hipStreamBeginCapture,
        hipStreamEndCapture, hipStreamIsCapturing;
    "hip_4.4": hipGraphAddDependencies, hipGraphAddEmptyNode, hipGraphExecKernelNodeSetParams, hipGraphGetNodes,
        hipGraphGetRootNodes, hipGraphKernelNodeGetParams, hipGraphKernelNodeSetParams, hipGraphMemcpyNodeGetParams,
        hipGraphMemcpyNodeSetParams, hipGraphMemsetNodeGetParams, hipGraphMemsetNodeSetParams, hipStreamWaitValue32,
        hipStreamWaitValue64, hipStreamWriteValue32, hipStreamWriteValue64;
    "hip_4.5": amd_dbgapi_get_build_name = unknown_name, amd_dbgapi_get_git_hash = unknown_name,
        hipDeviceGetGraphMemAttribute, hipDeviceGraphMemTrim = hipSetDevice, hipDeviceSetGraphMemAttribute,
        hipGraphAddChildGraphNode, hipGraphAddEventRecordNode, hipGraphAddEventWaitNode, hipGraphAddHostNode,
        hipGraphAddMemcpyNodeFromSymbol, hipGraphAddMemcpyNodeToSymbol, hipGraphChildGraphNodeGetGraph, hipGraphClone,
        hipGraphDestroyNode, hipGraphEventRecordNodeGetEvent, hipGraphEventRecordNodeSetEvent,
        hipGraphEventWaitNodeGetEvent, hipGraphEventWaitNodeSetEvent, hipGraphExecChildGraphNodeSetParams,
        hipGraphExecEventRecordNodeSetEvent, hipGraphExecEventWaitNodeSetEvent, hipGraphExecHostNodeSetParams,
        hipGraphExecMemcpyNodeSetParams, hipGraphExecMemcpyNodeSetParams1D, hipGraphExecMemcpyNodeSetParamsFromSymbol,
        hipGraphExecMemcpyNodeSetParamsToSymbol, hipGraphExecMemsetNodeSetParams, hipGraphExecUpdate, hipGraphGetEdges,
        hipGraphHostNodeGetParams, hipGraphHostNodeSetParams, hipGraphInstantiateWithFlags,
        hipGraphMemcpyNodeSetParams1D, hipGraphMemcpyNodeSetParamsFromSymbol, hipGraphMemcpyNodeSetParamsToSymbol,
        hipGraphNodeFindInClone, hipGraphNodeGetDependencies, hipGraphNodeGetDependentNodes, hipGraphNodeGetType,
        hipGraphRemoveDependencies, hipStreamGetCaptureInfo, hipStreamGetCaptureInfo_v2,
        hipStreamUpdateCaptureDependencies;
    "hip_5.0": hipDrvPointerGetAttributes, hipPointerGetAttribute, hipThreadExchangeStreamCaptureMode;
    "hip_5.1": hipDeviceGetDefaultMemPool, hipDeviceGetMemPool, hipDeviceGetUuid, hipDeviceSetMemPool, hipFreeAsync,
        hipMallocAsync, hipMallocFromPoolAsync, hipMemPoolCreate, hipMemPoolDestroy, hipMemPoolGetAccess,
        hipMemPoolGetAttribute, hipMemPoolSetAccess = hipMemPoolTrimTo, hipMemPoolSetAttribute, hipMemPoolTrimTo;
    "hip_5.2": hipEventRecord_spt, hipLaunchCooperativeKernel_spt, hipLaunchKernel_spt, hipMemcpy2DFromArray_spt,
        hipMemcpy2DToArray_spt, hipMemcpy2D_spt, hipMemcpy3D_spt, hipMemcpyAsync_spt, hipMemcpyFromSymbol_spt,
        hipMemcpyToSymbol_spt, hipMemcpy_spt, hipMemset2D_spt, hipMemset3D_spt, hipMemset_spt, hipStreamGetFlags_spt,
        hipStreamGetPriority_spt, hipStreamQuery_spt, hipStreamSynchronize_spt, hipStreamWaitEvent_spt;
    "hip_5.3": hipDeviceSetLimit, hipDrvGetErrorName, hipDrvGetErrorString, hipGraphLaunch_spt, hipGraphNodeGetEnabled,
        hipGraphNodeSetEnabled, hipGraphUpload, hipLaunchHostFunc, hipLaunchHostFunc_spt, hipMemcpy2DAsync_spt,
        hipMemcpy2DFromArrayAsync_spt, hipMemcpy2DToArrayAsync_spt, hipMemcpy3DAsync_spt, hipMemcpyFromArray_spt,
        hipMemcpyFromSymbolAsync_spt, hipMemcpyToSymbolAsync_spt, hipMemset2DAsync_spt, hipMemset3DAsync_spt,
        hipMemsetAsync_spt, hipStreamAddCallback_spt, hipStreamBeginCapture_spt, hipStreamEndCapture_spt,
        hipStreamGetCaptureInfo_spt, hipStreamGetCaptureInfo_v2_spt, hipStreamIsCapturing_spt;
    "hip_5.5": hipGraphAddMemAllocNode, hipGraphAddMemFreeNode, hipGraphAddNode, hipGraphMemAllocNodeGetParams,
        hipGraphMemFreeNodeGetParams, hipModuleLaunchCooperativeKernel, hipModuleLaunchCooperativeKernelMultiDevice;
    "hip_5.6": hipArray3DGetDescriptor, hipArrayGetDescriptor, hipArrayGetInfo, hipDrvGraphAddMemcpyNode,
        hipDrvGraphAddMemsetNode;
    "hip_6.0": hipChooseDeviceR0600 = hipChooseDevice, hipDrvGraphMemcpyNodeGetParams, hipDrvGraphMemcpyNodeSetParams,
        hipExtGetLastError, hipGetDevicePropertiesR0600;
    "hip_6.1": hipGetProcAddress, hipGraphInstantiateWithParams, hipStreamBeginCaptureToGraph;
    "hip_6.2": hipDrvGraphAddMemFreeNode = hipGraphAddMemFreeNode, hipDrvGraphExecMemcpyNodeSetParams,
        hipDrvGraphExecMemsetNodeSetParams, hipGetFuncBySymbol, hipGraphExecGetFlags, hipGraphExecNodeSetParams,
        hipGraphNodeSetParams, hipMemcpy2DArrayToArray, hipMemcpyAtoA, hipMemcpyAtoD, hipMemcpyAtoHAsync, hipMemcpyDtoA,
        hipMemcpyHtoAAsync, hipSetValidDevices;
    "hip_6.4": hipEventRecordWithFlags;
    "hip_6.5": hipDrvLaunchKernelEx, hipLaunchKernelExC;
    "hip_7.1": hipGetDriverEntryPoint, hipGetDriverEntryPoint_spt = hipGetDriverEntryPoint, hipMemAdvise_v2,
        hipMemPrefetchAsync_v2, hipMemcpy3DBatchAsync, hipMemcpy3DPeer, hipMemcpy3DPeerAsync, hipMemcpyBatchAsync,
        hipMemsetD2D16, hipMemsetD2D16Async, hipMemsetD2D32, hipMemsetD2D32Async, hipMemsetD2D8 = hipMemset2D,
        hipMemsetD2D8Async = hipMemset2DAsync, hipModuleGetFunctionCount, hipModuleLoadFatBinary = hipModuleLoadData,
        hipStreamGetId;
    "hip_7.2": hipKernelGetLibrary, hipKernelGetName, hipLibraryEnumerateKernels,
        hipLibraryGetKernel = hipModuleGetFunction, hipLibraryGetKernelCount = hipModuleGetFunctionCount,
        hipLibraryLoadData = hipModuleLoadData, hipLibraryLoadFromFile = hipModuleLoad,
        hipLibraryUnload = hipModuleUnload, hipOccupancyAvailableDynamicSMemPerBlock;
}
