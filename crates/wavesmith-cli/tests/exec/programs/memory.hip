#include "hip.h"
#include <vector>

__global__ void twice(int *x) { x[threadIdx.x] *= 2; }

struct Link { Link *next; int value; };
__global__ void walk(Link *link, int *sum) { for (; link; link = link->next) *sum += link->value; }

CASE(pointers_in_structures_lead_through_every_kind_of_memory) {
  Link *device = on_device<Link>(1), *pinned, *managed, registered{nullptr, 1000};
  OK(hipHostMalloc(&pinned, sizeof(Link)));
  OK(hipMallocManaged(&managed, sizeof(Link)));
  OK(hipHostRegister(&registered, sizeof registered, 0));
  *managed = {&registered, 100}, *pinned = {managed, 10};
  Link first{pinned, 1};
  OK(hipMemcpy(device, &first, sizeof first, hipMemcpyDefault));
  int *sum = on_device<int>(1);
  walk<<<1, 1>>>(device, sum);
  EXPECT(fetch(sum) == 1111);

  hipPointerAttribute_t attributes;
  const std::pair<void *, hipMemoryType> types[] = {{&device->value, hipMemoryTypeDevice}, {pinned, hipMemoryTypeHost},
      {managed, hipMemoryTypeManaged}, {&registered, hipMemoryTypeHost}, {&first, hipMemoryTypeUnregistered}};
  for (auto [pointer, type] : types) {
    OK(hipPointerGetAttributes(&attributes, pointer));
    EXPECT(attributes.type == type);
  }
  GIVES(hipHostRegister(&registered, 4, 0), hipErrorHostMemoryAlreadyRegistered);
  OK(hipHostUnregister(&registered));
  GIVES(hipHostUnregister(&registered), hipErrorHostMemoryNotRegistered);
}

__global__ void gather(int **all, int count, int *sum) { for (int i = 0; i < count; i++) *sum += *all[i]; }

CASE(one_kernel_uses_a_thousand_allocations) {
  int **all, *sum = on_device<int>(1);
  OK(hipMallocManaged(&all, 1000 * sizeof *all));
  for (int i = 0; i < 1000; i++) {
    OK(hipMalloc(&all[i], sizeof(int)));
    OK(hipMemsetD32(all[i], i, 1));
  }
  gather<<<1, 1>>>(all, 1000, sum);
  EXPECT(fetch(sum) == 999 * 1000 / 2);
}

CASE(free_memory_is_counted) {
  size_t before, after, total;
  void *memory, *none = &none;
  OK(hipMemGetInfo(&before, &total));
  OK(hipMalloc(&memory, 1 << 20));
  OK(hipMemGetInfo(&after, &total));
  EXPECT(before - after == 1 << 20 && (size_t)memory % 256 == 0);
  GIVES(hipMalloc(&none, total + 1), hipErrorOutOfMemory);
  GIVES(hipMalloc(&none, SIZE_MAX), hipErrorOutOfMemory);
  OK(hipMalloc(&none, 0));
  EXPECT(!none);
  OK(hipFree(memory));
  OK(hipFree(nullptr));
  OK(hipMemGetInfo(&after, &total));
  EXPECT(after == before);
  GIVES(hipGetLastError(), hipErrorOutOfMemory);
  OK(hipGetLastError());
}

CASE(rows_are_copied_and_filled) {
  char *device, text[3][5] = {"abcd", "efgh", "ijkl"}, back[3][5] = {};
  size_t pitch;
  OK(hipMallocPitch((void **)&device, &pitch, 4, 3));
  OK(hipMemcpy2D(device, pitch, text, 5, 4, 3, hipMemcpyHostToDevice));
  OK(hipMemset2D(device + pitch + 1, pitch, '.', 2, 2));
  OK(hipMemcpy2DAsync(back, 5, device, pitch, 4, 3, hipMemcpyDeviceToHost, 0));
  EXPECT(!memcmp(back, "abcd\0e..h\0i..l", 15));
  GIVES(hipMemcpy2D(device, pitch, text, 3, 4, 3, hipMemcpyHostToDevice), hipErrorInvalidPitchValue);

  hip_Memcpy2D copy = {};
  copy.srcMemoryType = hipMemoryTypeDevice, copy.srcDevice = device, copy.srcPitch = pitch;
  copy.srcXInBytes = 3, copy.srcY = 1, copy.WidthInBytes = 1, copy.Height = 2;
  copy.dstMemoryType = hipMemoryTypeHost, copy.dstHost = back, copy.dstPitch = 1;
  OK(hipMemcpyParam2D(&copy));
  EXPECT(!strcmp(back[0], "hlcd"));
}

CASE(a_box_is_cut_out_of_a_volume) {
  int volume[4][5][6], box[2][2][3];
  for (int i = 0; i < 120; i++) volume[i / 30][i / 6 % 5][i % 6] = i / 30 * 100 + i / 6 % 5 * 10 + i % 6;
  hipPitchedPtr device;
  OK(hipMalloc3D(&device, make_hipExtent(24, 5, 4)));
  hipMemcpy3DParms in = {}, out = {};
  in.srcPtr = make_hipPitchedPtr(volume, 24, 6, 5), in.dstPtr = device, in.extent = make_hipExtent(24, 5, 4);
  out.srcPtr = device, out.srcPos = make_hipPos(8, 3, 1), out.extent = make_hipExtent(12, 2, 2);
  out.dstPtr = make_hipPitchedPtr(box, 12, 3, 2);
  in.kind = out.kind = hipMemcpyDefault;
  OK(hipMemcpy3D(&in));
  OK(hipMemcpy3D(&out));
  EXPECT(box[0][0][0] == 132 && box[0][1][0] == 142 && box[1][1][2] == 244);

  OK(hipMemset3D(device, 0, make_hipExtent(24, 5, 2)));
  HIP_MEMCPY3D driver = {};
  driver.srcMemoryType = hipMemoryTypeDevice, driver.srcDevice = device.ptr;
  driver.srcPitch = device.pitch, driver.srcHeight = 5, driver.srcXInBytes = 8, driver.srcY = 3, driver.srcZ = 1;
  driver.dstMemoryType = hipMemoryTypeHost, driver.dstHost = box, driver.dstPitch = 12, driver.dstHeight = 2;
  driver.WidthInBytes = 12, driver.Height = 2, driver.Depth = 2;
  OK(hipDrvMemcpy3D(&driver));
  EXPECT(box[0][1][2] == 0 && box[1][0][0] == 232);
}

CASE(elements_are_filled_to_the_last_and_no_further) {
  unsigned short *device = on_device<unsigned short>(5001);
  OK(hipMemsetD16(device, 0x1234, 5000));
  EXPECT(fetch(device + 2048) == 0x1234 && fetch(device + 4999) == 0x1234 && fetch(device + 5000) == 0);
}

__device__ int counter = 5;
__constant__ int weights[4];
__managed__ int shared_total = 100;
__global__ void weigh() { counter += weights[2], shared_total += counter; }

CASE(variables_are_reached_by_their_symbols) {
  int seven = 7, back, *address;
  size_t size;
  shared_total += 1;
  OK(hipMemcpyToSymbol(weights, &seven, 4, 8));
  weigh<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(&back, counter, 4));
  EXPECT(back == 12 && shared_total == 113);
  OK(hipGetSymbolSize(&size, weights));
  OK(hipGetSymbolAddress((void **)&address, counter));
  twice<<<1, 1>>>(address);
  EXPECT(size == 16 && fetch(address) == 24);
  GIVES(hipGetSymbolSize(&size, seven), hipErrorInvalidSymbol);
  OK(hipDeviceReset());
  OK(hipMemcpyFromSymbol(&back, counter, 4));
  EXPECT(back == 5);
}

CASE(a_pool_counts_what_its_streams_hold) {
  hipStream_t stream = new_stream();
  hipMemPool_t pool;
  hipMemPoolProps properties = {};
  properties.allocType = hipMemAllocationTypePinned, properties.location.type = hipMemLocationTypeDevice;
  OK(hipMemPoolCreate(&pool, &properties));
  int *x, back;
  uint64_t used, most;
  OK(hipMallocFromPoolAsync((void **)&x, 4096, pool, stream));
  OK(hipMemsetD32Async(x, 21, 1, stream));
  twice<<<1, 1, 0, stream>>>(x);
  OK(hipMemcpyAsync(&back, x, 4, hipMemcpyDeviceToHost, stream));
  OK(hipFreeAsync(x, stream));
  OK(hipStreamSynchronize(stream));
  OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
  OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &most));
  EXPECT(back == 42 && used == 0 && most == 4096);
  OK(hipMemPoolDestroy(pool));
}

CASE(advice_is_read_back) {
  char *managed;
  int value;
  OK(hipMallocManaged(&managed, 8192));
  OK(hipMemAdvise(managed, 4096, hipMemAdviseSetReadMostly, 0));
  OK(hipMemPrefetchAsync(managed, 8192, hipCpuDeviceId));
  OK(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeReadMostly, managed, 4096));
  EXPECT(value == 1);
  OK(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeReadMostly, managed, 8192));
  EXPECT(value == 0);
  OK(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeLastPrefetchLocation, managed, 8192));
  EXPECT(value == hipCpuDeviceId);
}

CASE(a_pool_keeps_to_its_limit) {
  hipMemPoolProps properties = {hipMemAllocationTypePinned, {}, {hipMemLocationTypeDevice}, nullptr, 1000};
  hipMemPool_t pool;
  hipStream_t stream = new_stream();
  void *first, *second;
  OK(hipMemPoolCreate(&pool, &properties));
  OK(hipMallocFromPoolAsync(&first, 600, pool, stream));
  GIVES(hipMallocFromPoolAsync(&second, 600, pool, stream), hipErrorOutOfMemory);
  OK(hipFreeAsync(first, stream));
  OK(hipMallocFromPoolAsync(&second, 600, pool, stream));
}

__device__ int lone;

CASE(a_symbol_is_on_the_device_side_of_its_copy) {
  int own = 1;
  GIVES(hipMemcpyToSymbol(lone, &own, 4, 0, hipMemcpyDeviceToHost), hipErrorInvalidMemcpyDirection);
  GIVES(hipMemcpyFromSymbol(&own, lone, 4, 0, hipMemcpyHostToDevice), hipErrorInvalidMemcpyDirection);
  OK(hipMemcpyFromSymbol(&own, lone, 4, 0, hipMemcpyDefault));
  EXPECT(own == 0);
}
