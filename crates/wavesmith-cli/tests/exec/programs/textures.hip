#include "hip.h"
#include "arrays.h"

using Ints = std::vector<int>;

template <class T, class Read> __global__ void evaluate(T *to, Read read) { *to = read(); }

// The value of an expression on the device.
#define ON_DEVICE(T, ...) ({ T *to = on_device<T>(1); evaluate<<<1, 1>>>(to, [=] __device__ { return __VA_ARGS__; }); fetch(to); })

CASE(arrays_describe_themselves) {
  hipArray_t array = new_array<short2>({5, 0, 3}, hipArrayLayered), plane;
  hipChannelFormatDesc format;
  hipExtent size;
  unsigned flags;
  OK(hipArrayGetInfo(&format, &size, &flags, array));
  EXPECT(format.y == 16 && format.z == 0 && format.f == hipChannelFormatKindSigned && flags == hipArrayLayered);
  EXPECT(size.width == 5 && size.height == 0 && size.depth == 3);
  HIP_ARRAY3D_DESCRIPTOR volume;
  OK(hipArray3DGetDescriptor(&volume, array));
  EXPECT(volume.Format == HIP_AD_FORMAT_SIGNED_INT16 && volume.NumChannels == 2 && volume.Depth == 3);
  volume.Flags = 0;
  GIVES(hipArray3DCreate(&plane, &volume), hipErrorInvalidValue);
  HIP_ARRAY_DESCRIPTOR given = {7, 2, HIP_AD_FORMAT_HALF, 4}, back;
  OK(hipArrayCreate(&plane, &given));
  OK(hipArrayGetDescriptor(&back, plane));
  OK(hipGetChannelDesc(&format, plane));
  EXPECT(!memcmp(&given, &back, sizeof back) && format.w == 16 && format.f == hipChannelFormatKindFloat);
  OK(hipArrayDestroy(plane));
  for (hipChannelFormatDesc bad : {hipChannelFormatDesc{8, 8, 8, 0}, {8, 16}, {8, 0, 0, 0, hipChannelFormatKindFloat}})
    GIVES(hipMallocArray(&plane, &bad, 4, 4), hipErrorInvalidValue);
  GIVES(hipMalloc3DArray(&plane, &format, {4, 4, 6}, hipArrayCubemap), hipErrorInvalidValue);

  hipDeviceProp_t gpu;
  int has_images, height;
  OK(hipGetDeviceProperties(&gpu, 0));
  OK(hipDeviceGetAttribute(&has_images, hipDeviceAttributeImageSupport, 0));
  OK(hipDeviceGetAttribute(&height, hipDeviceAttributeMaxTexture2DHeight, 0));
  EXPECT(has_images && height == 16384 && gpu.maxTexture3D[2] == 8192 && gpu.maxSurface2DLayered[2] == 8192);
  OK(hipMallocArray(&plane, &format, 1, height));
}

CASE(copies_of_rows_and_planes) {
  hipArray_t array = counting_array<int>({4, 3}), other = counting_array<int>({2, 2}), row = counting_array<int>({4});
  int patch[2][3] = {{20, 21}, {22, 23}}, back[2][3] = {};
  OK(hipMemcpy2DToArray(array, 4, 1, patch, 12, 8, 2, hipMemcpyHostToDevice));
  EXPECT(contents<int>(array) == Ints({0, 1, 2, 3, 4, 20, 21, 7, 8, 22, 23, 11}));
  OK(hipMemcpy2DFromArrayAsync(back, 12, array, 8, 0, 8, 2, hipMemcpyDeviceToHost, new_stream()));
  EXPECT(Ints(back[0], back[0] + 6) == Ints({2, 3, 0, 21, 7, 0}));
  OK(hipMemcpy2DArrayToArray(other, 4, 0, array, 12, 1, 4, 2, hipMemcpyDeviceToDevice));
  EXPECT(contents<int>(other) == Ints({0, 7, 2, 11}));

  Ints run = {30, 31, 32, 33, 34, 35, 36};
  OK(hipMemcpyToArray(array, 12, 0, run.data(), 28, hipMemcpyHostToDevice));
  OK(hipMemcpyFromArray(run.data(), array, 4, 1, 28, hipMemcpyDeviceToHost));
  EXPECT(run == Ints({32, 33, 34, 35, 36, 23, 11}));

  int *device = on_device<int>(1);
  OK(hipMemcpyHtoA(row, 12, patch, 4));
  OK(hipMemcpyAtoD(device, row, 4, 4));
  OK(hipMemcpyDtoA(row, 8, device, 4));
  OK(hipMemcpyAtoA(row, 0, other, 4, 4));
  OK(hipMemcpyAtoH(run.data(), row, 0, 16));
  EXPECT(Ints(&run[0], &run[4]) == Ints({7, 1, 1, 20}));

  hip_Memcpy2D copy = {};
  copy.srcMemoryType = hipMemoryTypeArray, copy.srcArray = other, copy.srcXInBytes = 4, copy.srcY = 1;
  copy.dstMemoryType = hipMemoryTypeDevice, copy.dstDevice = device, copy.WidthInBytes = 4, copy.Height = 1;
  OK(hipMemcpyParam2D(&copy));
  EXPECT(fetch(device) == 11);
}

CASE(copies_of_volumes_count_elements_or_bytes) {
  hipArray_t volume = counting_array<int>({5, 4, 3}), small = counting_array<int>({2, 1, 2});
  hipMemcpy3DParms copy = {}, back;
  copy.srcArray = volume, copy.srcPos = {3, 2, 1}, copy.dstArray = small, copy.extent = {2, 1, 2};
  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphExec_t executable;
  OK(hipGraphCreate(&graph, 0));
  OK(hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(executable, 0));
  EXPECT(contents<int>(small) == Ints({33, 34, 53, 54}));
  HIP_MEMCPY3D driver;
  OK(hipGraphMemcpyNodeGetParams(node, &back));
  OK(hipDrvGraphMemcpyNodeGetParams(node, &driver));
  EXPECT(back.srcArray == volume && back.srcPos.x == 3 && back.extent.width == 2);
  EXPECT(driver.srcMemoryType == hipMemoryTypeArray && driver.srcXInBytes == 12 && driver.WidthInBytes == 8);
  driver.srcXInBytes = 4, driver.srcZ = 0;
  OK(hipDrvMemcpy3D(&driver));
  EXPECT(contents<int>(small) == Ints({11, 12, 31, 32}));

  int rows[6] = {};
  hipMemcpy3DBatchOp batch = {{hipMemcpyOperandTypeArray}, {hipMemcpyOperandTypePointer}, {2, 2, 1}};
  batch.src.op.array = {volume, {1, 0, 2}}, batch.dst.op.ptr = {rows, 3};
  batch.srcAccessOrder = hipMemcpySrcAccessOrderStream;
  OK(hipMemcpy3DBatchAsync(1, &batch, nullptr, 0, new_stream()));
  EXPECT(Ints(rows, rows + 6) == Ints({41, 42, 0, 46, 47, 0}));
}

CASE(each_axis_has_its_own_addressing) {
  hipResourceDesc plane = resource_of(counting_array<float>({4, 4}));
  hipTextureDesc sampling = {{hipAddressModeWrap, hipAddressModeMirror}};
  auto unnormalized = new_texture(plane, sampling);
  EXPECT(ON_DEVICE(float, tex2D<float>(unnormalized, 5.5f, 6.5f)) == 15);
  sampling.normalizedCoords = 1;
  auto tiled = new_texture(plane, sampling);
  EXPECT(ON_DEVICE(float, tex2D<float>(tiled, 5.5f / 4, 5.5f / 4)) == 2 * 4 + 1);
  auto bordered = new_texture(plane, {{hipAddressModeBorder, hipAddressModeClamp}});
  EXPECT(ON_DEVICE(float, tex2D<float>(bordered, 4.5f, 1.5f)) == 0);
  EXPECT(ON_DEVICE(float, tex2D<float>(bordered, 1.5f, 4.5f)) == 13);
  auto smooth = new_texture(plane, {{}, hipFilterModeLinear});
  EXPECT(ON_DEVICE(float, tex2D<float>(smooth, 1.75f, 2.0f)) == 1.5f * 4 + 1.25f);
}

CASE(every_shape_of_texture) {
  auto row = new_texture(resource_of(counting_array<int>({70})));
  auto volume = new_texture(resource_of(counting_array<int>({70, 4, 3})));
  auto rows = new_texture(resource_of(counting_array<int>({70, 0, 3}, hipArrayLayered)));
  auto planes = new_texture(resource_of(counting_array<int>({70, 4, 3}, hipArrayLayered)));
  EXPECT(ON_DEVICE(int, tex1D<int>(row, 66.5f)) == 66);
  EXPECT(ON_DEVICE(int, tex3D<int>(volume, 66.5f, 1.5f, 2.5f)) == 66 + 70 + 2 * 280);
  EXPECT(ON_DEVICE(int, tex1DLayered<int>(rows, 66.5f, 2)) == 66 + 2 * 70);
  EXPECT(ON_DEVICE(int, tex2DLayered<int>(planes, 66.5f, 3.5f, 1)) == 66 + 3 * 70 + 280);

  int *memory = on_device<int>(260);
  OK(hipMemcpy(memory, counting<int>(260).data(), 1040, hipMemcpyHostToDevice));
  auto pairs = new_texture(resource_of(memory, hipCreateChannelDesc<int2>(), 80));
  EXPECT(ON_DEVICE(int, tex1Dfetch<int2>(pairs, 9).y) == 19 && ON_DEVICE(int, tex1Dfetch<int2>(pairs, 10).y) == 0);
  hipResourceDesc pitched = {hipResourceTypePitch2D};
  pitched.res.pitch2D = {memory, hipCreateChannelDesc<int>(), 4, 3, 512};
  auto plane = new_texture(pitched);
  EXPECT(ON_DEVICE(int, tex2D<int>(plane, 9.5f, 2.5f)) == 2 * 128 + 3);
}

CASE(read_modes_views_and_the_drivers_terms) {
  hipArray_t bytes = counting_array<unsigned char>({256}), words = counting_array<int>({300});
  hipTextureDesc fractions = {{}, hipFilterModePoint, hipReadModeNormalizedFloat}, sampling;
  auto narrow = new_texture(resource_of(bytes), fractions), wide = new_texture(resource_of(words), fractions);
  EXPECT(ON_DEVICE(float, tex1D<float>(narrow, 51.5f)) == 51 / 255.0f && ON_DEVICE(int, tex1D<int>(wide, 51.5f)) == 51);

  HIP_RESOURCE_DESC resource = {HIP_RESOURCE_TYPE_ARRAY, {{words}}};
  HIP_TEXTURE_DESC driver = {{HIP_TR_ADDRESS_MODE_BORDER}, HIP_TR_FILTER_MODE_POINT, HIP_TRSF_READ_AS_INTEGER}, back;
  HIP_RESOURCE_VIEW_DESC view = {HIP_RES_VIEW_FORMAT_UINT_4X8, 300}, back_view;
  hipTextureObject_t split;
  OK(hipTexObjectCreate(&split, &resource, &driver, &view));
  uchar4 parts = ON_DEVICE(uchar4, tex1D<uchar4>(split, 259.5f));
  EXPECT(parts.x == 3 && parts.y == 1 && parts.w == 0);
  OK(hipTexObjectGetTextureDesc(&back, split));
  OK(hipTexObjectGetResourceViewDesc(&back_view, split));
  OK(hipGetTextureObjectTextureDesc(&sampling, split));
  EXPECT(!memcmp(&back, &driver, sizeof back) && back_view.format == view.format && back_view.width == 300);
  EXPECT(sampling.readMode == hipReadModeElementType && sampling.addressMode[0] == hipAddressModeBorder);
  OK(hipTexObjectDestroy(split));

  short *memory = on_device<short>(8);
  auto linear = new_texture(resource_of(memory, hipCreateChannelDesc<short2>(), 16));
  hipResourceDesc own;
  OK(hipTexObjectGetResourceDesc(&resource, linear));
  OK(hipGetTextureObjectResourceDesc(&own, linear));
  EXPECT(resource.res.linear.format == HIP_AD_FORMAT_SIGNED_INT16 && resource.res.linear.numChannels == 2);
  EXPECT(resource.res.linear.sizeInBytes == 16 && own.res.linear.devPtr == memory && own.res.linear.desc.y == 16);
}

__global__ void transpose(hipSurfaceObject_t to, hipSurfaceObject_t from) {
  int value;
  surf2Dread(&value, from, 4 * threadIdx.x, threadIdx.y);
  surf2Dwrite(-value, to, 4 * threadIdx.y, threadIdx.x);
}

CASE(surfaces_are_read_and_written) {
  hipArray_t to = new_array<int>({2, 3}, hipArraySurfaceLoadStore);
  hipSurfaceObject_t surface = new_surface(to);
  transpose<<<1, dim3(3, 2)>>>(surface, new_surface(counting_array<int>({3, 2})));
  OK(hipDestroySurfaceObject(surface));
  EXPECT(contents<int>(to) == Ints({0, -3, -1, -4, -2, -5}));
  OK(hipFreeArray(to));
}

texture<int, 1> row_reference;
texture<float, 2> plane_reference;

__global__ void read_references(int *number, float *fraction, int index) {
  *number = tex1Dfetch(row_reference, index), *fraction = tex2D(plane_reference, 1.0f, 1.5f);
}

CASE(references_are_bound_and_bound_again) {
  int *memory = on_device<int>(200), *number = on_device<int>(1);
  float *fraction = on_device<float>(1);
  OK(hipMemcpy(memory, counting<int>(200).data(), 800, hipMemcpyHostToDevice));
  hipArray_t array = counting_array<float>({4, 4}), bound;
  size_t offset, kept;
  GIVES(hipBindTexture(nullptr, row_reference, memory + 70, 40), hipErrorInvalidValue);
  OK(hipBindTexture(&offset, row_reference, memory + 70, 40));
  OK(hipGetTextureAlignmentOffset(&kept, &row_reference));
  EXPECT(offset == 70 * 4 - 256 && kept == offset);
  plane_reference.filterMode = hipFilterModeLinear;
  OK(hipBindTextureToArray(plane_reference, array));
  OK(hipTexRefGetArray(&bound, &plane_reference));
  read_references<<<1, 1>>>(number, fraction, offset / 4 + 9);
  EXPECT(fetch(number) == 79 && fetch(fraction) == 4.5f && bound == array);

  float *rows = on_device<float>(128);
  OK(hipMemcpy(rows, counting<float>(128).data(), 512, hipMemcpyHostToDevice));
  OK(hipBindTexture(nullptr, row_reference, memory));
  OK(hipBindTexture2D(nullptr, plane_reference, rows, 4, 2, 256));
  read_references<<<1, 1>>>(number, fraction, 199);
  EXPECT(fetch(number) == 199 && fetch(fraction) == 64.5f);
  OK(hipUnbindTexture(row_reference));
  hipDeviceptr_t address;
  GIVES(hipTexRefGetAddress(&address, &row_reference), hipErrorInvalidValue);
}

extern "C" __global__ void read_plane(float *to) { *to = tex2D(plane_reference, 0.375f, 1.375f); }

CASE(a_module_has_references) {
  hipModule_t module;
  hipFunction_t function;
  textureReference *reference;
  OK(hipModuleLoad(&module, "program"));
  OK(hipModuleGetFunction(&function, module, "read_plane"));
  GIVES(hipModuleGetTexRef(&reference, module, "absent"), hipErrorNotFound);
  OK(hipModuleGetTexRef(&reference, module, "plane_reference"));
  OK(hipTexRefSetFlags(reference, HIP_TRSF_NORMALIZED_COORDINATES));
  OK(hipTexRefSetAddressMode(reference, 1, hipAddressModeWrap));
  OK(hipTexRefSetArray(reference, counting_array<float>({4, 4}), HIP_TRSA_OVERRIDE_FORMAT));
  unsigned flags;
  OK(hipTexRefGetFlags(&flags, reference));
  float *to = on_device<float>(1);
  void *arguments[] = {&to};
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, 0, arguments, nullptr));
  EXPECT(fetch(to) == 5 && flags == HIP_TRSF_NORMALIZED_COORDINATES);
}
