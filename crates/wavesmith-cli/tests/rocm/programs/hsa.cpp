// Calls the library below AMD's runtimes directly, for what those seldom ask of it.
#include "../../exec/programs/cases.h"
#include <fcntl.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>

static hsa_agent_t gpu;
static hsa_region_t host_memory;
static hsa_queue_t *queue;
static hsa_signal_t queue_error;

static hsa_signal_t signal_of(long value) {
  hsa_signal_t signal;
  OK(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

static void set_up() {
  OK(hsa_init());
  OK(hsa_iterate_agents([](hsa_agent_t agent, void *) {
    hsa_device_type_t type;
    OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_GPU) gpu = agent;
    return HSA_STATUS_SUCCESS;
  }, nullptr));
  EXPECT(HSA_STATUS_INFO_BREAK == hsa_agent_iterate_regions(gpu, [](hsa_region_t region, void *) {
    uint32_t flags;
    OK(hsa_region_get_info(host_memory = region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
    return flags & HSA_REGION_GLOBAL_FLAG_KERNARG ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
  }, nullptr));
  queue_error = signal_of(0);
  auto note = [](hsa_status_t status, hsa_queue_t *, void *) { hsa_signal_store_screlease(queue_error, status); };
  OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, note, nullptr, 0, 0, &queue));
}

template <class T> static T *allocate(size_t count) {
  void *memory;
  OK(hsa_memory_allocate(host_memory, count * sizeof(T), &memory));
  return (T *)memory;
}

template <class Packet> static hsa_signal_t submit(Packet packet) {
  packet.completion_signal = signal_of(1);
  uint64_t index = hsa_queue_add_write_index_screlease(queue, 1);
  ((Packet *)queue->base_address)[index % queue->size] = packet;
  hsa_signal_store_screlease(queue->doorbell_signal, index);
  return packet.completion_signal;
}

static bool ends(hsa_signal_t signal, uint64_t nanoseconds = UINT64_MAX) {
  return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, nanoseconds, HSA_WAIT_STATE_BLOCKED) == 0;
}

static hsa_status_t load(const char *file, hsa_executable_t *executable) {
  hsa_code_object_reader_t reader;
  OK(hsa_code_object_reader_create_from_file(open(file, O_RDONLY), &reader));
  OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, nullptr, executable));
  return hsa_executable_load_agent_code_object(*executable, gpu, reader, nullptr, nullptr);
}

// Of the one kernel of `count.hsaco`, which adds 1 to `*number` by way of 4 bytes of LDS.
static hsa_kernel_dispatch_packet_t count_up(void *number) {
  hsa_executable_t executable;
  OK(load("count.hsaco", &executable));
  hsa_kernel_dispatch_packet_t packet = {};
  packet.header = HSA_PACKET_TYPE_KERNEL_DISPATCH, packet.setup = 1, packet.group_segment_size = 4;
  packet.workgroup_size_x = packet.workgroup_size_y = packet.workgroup_size_z = 1;
  packet.grid_size_x = packet.grid_size_y = packet.grid_size_z = 1;
  *(void **)(packet.kernarg_address = allocate<void *>(1)) = number;
  auto find = [](hsa_executable_t, hsa_agent_t, hsa_executable_symbol_t symbol, void *kernel) {
    hsa_symbol_kind_t kind;
    OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_TYPE, &kind));
    if (kind != HSA_SYMBOL_KIND_KERNEL) return HSA_STATUS_SUCCESS;
    return hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, kernel);
  };
  OK(hsa_executable_iterate_agent_symbols(executable, gpu, find, &packet.kernel_object));
  return packet;
}

CASE(the_ring_wraps_around) {
  int *number = allocate<int>(1);
  OK(hsa_amd_memory_fill(number, 1000, 1));
  auto packet = count_up(number);
  for (int i = 0; i < 200; i++) EXPECT(ends(submit(packet)));
  EXPECT(*number == 1200 && hsa_queue_load_read_index_scacquire(queue) == 200);
}

CASE(barriers_wait_for_all_for_any_and_for_a_value) {
  const uint64_t MOMENT = 2000000;
  hsa_signal_t a = signal_of(1), b = signal_of(1), bits = signal_of(0x10);
  hsa_barrier_and_packet_t barrier = {HSA_PACKET_TYPE_BARRIER_OR, 0, 0, {a, {0}, b}};
  hsa_signal_t any = submit(barrier);
  barrier.header = HSA_PACKET_TYPE_BARRIER_AND;
  hsa_signal_t all = submit(barrier);
  hsa_signal_t value = submit(hsa_amd_barrier_value_packet_t{
      {HSA_PACKET_TYPE_VENDOR_SPECIFIC, HSA_AMD_PACKET_TYPE_BARRIER_VALUE}, 0, bits, 2, 0xf, HSA_SIGNAL_CONDITION_GTE});
  EXPECT(!ends(any, MOMENT));
  hsa_signal_subtract_screlease(b, 1);
  EXPECT(ends(any) && !ends(all, MOMENT) && hsa_signal_cas_relaxed(a, 1, 0) == 1);
  EXPECT(ends(all) && !ends(value, MOMENT));
  // Nothing is told of this write.
  ((amd_signal_t *)bits.handle)->value = 0x13;
  EXPECT(ends(value));
}

CASE(a_barrier_may_name_a_signal_that_is_gone) {
  hsa_signal_t gate = signal_of(1), fired = signal_of(0);
  submit(hsa_barrier_and_packet_t{HSA_PACKET_TYPE_BARRIER_AND, 0, 0, {gate}});
  hsa_signal_t passed = submit(hsa_barrier_and_packet_t{HSA_PACKET_TYPE_BARRIER_AND, 0, 0, {fired}});
  OK(hsa_signal_destroy(fired));
  for (int i = 0; i < 2000; i++) signal_of(1);
  hsa_signal_store_screlease(gate, 0);
  EXPECT(ends(passed) && hsa_signal_load_scacquire(queue_error) == HSA_STATUS_SUCCESS);
}

CASE(locks_may_overlap) {
  static int numbers[8];
  void *whole, *part;
  OK(hsa_amd_memory_lock(numbers, sizeof numbers, nullptr, 0, &whole));
  OK(hsa_amd_memory_lock(numbers + 5, 4, nullptr, 0, &part));
  EXPECT(ends(submit(count_up((int *)whole + 5))));
  OK(hsa_amd_memory_unlock(numbers));
  EXPECT(ends(submit(count_up(part))) && numbers[5] == 2);
  hsa_amd_pointer_info_t info = {sizeof info};
  OK(hsa_amd_pointer_info(part, &info, nullptr, nullptr, nullptr));
  EXPECT(info.type == HSA_EXT_POINTER_TYPE_LOCKED && info.hostBaseAddress == numbers + 5 && info.sizeInBytes == 4);
  EXPECT(hsa_amd_memory_lock((void *)"read-only", 4, nullptr, 0, &part) != HSA_STATUS_SUCCESS);
}

CASE(a_region_of_an_image_is_imported_and_exported) {
  hsa_ext_image_descriptor_t shape = {
      HSA_EXT_IMAGE_GEOMETRY_1DA, 4, 0, 0, 3, {HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT8, HSA_EXT_IMAGE_CHANNEL_ORDER_R}};
  hsa_ext_image_data_info_t needs;
  hsa_ext_image_t image;
  OK(hsa_ext_image_data_get_info(gpu, &shape, HSA_ACCESS_PERMISSION_RW, &needs));
  OK(hsa_ext_image_create(gpu, &shape, allocate<char>(needs.size), HSA_ACCESS_PERMISSION_RW, &image));
  hsa_ext_image_region_t part = {{1, 1, 0}, {2, 2, 1}}, whole = {{0, 0, 0}, {4, 3, 1}}, beyond = {{1, 0, 0}, {4, 1, 1}};
  char all[12];
  OK(hsa_ext_image_import(gpu, "ab.cd", 3, 0, image, &part));
  OK(hsa_ext_image_export(gpu, image, all, 0, 0, &whole));
  EXPECT(!memcmp(all, "\0\0\0\0\0ab\0\0cd\0", 12) && hsa_ext_image_export(gpu, image, all, 0, 0, &beyond));
}

// Its argument says what to spoil.
CASE(bad_packet) {
  int *number = allocate<int>(1);
  auto good = count_up(number), bad = good;
  if (argument == "kernel") bad.kernel_object += 64;
  if (argument == "arguments") bad.kernarg_address = &good;
  if (argument == "lds") bad.group_segment_size = 0;
  if (argument == "size") bad.workgroup_size_x = 1025;
  if (argument == "type") bad.header = HSA_PACKET_TYPE_AGENT_DISPATCH;
  submit(bad);
  EXPECT(ends(submit(good)) && *number == 0 && hsa_signal_load_scacquire(queue_error) != HSA_STATUS_SUCCESS);
}

CASE(refusals) {
  hsa_executable_t executable;
  hsa_amd_ipc_memory_t shared;
  char *small = allocate<char>(4), large[8];
  EXPECT(load("other.hsaco", &executable) == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  EXPECT(load("count.cl", &executable) == HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  EXPECT(hsa_memory_copy(large, small, 8) == HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT(hsa_signal_destroy({8}) == HSA_STATUS_ERROR_INVALID_SIGNAL);
  for (int i = 0; i < 2; i++) EXPECT(hsa_amd_ipc_memory_create(small, 4, &shared) != HSA_STATUS_SUCCESS);
}
