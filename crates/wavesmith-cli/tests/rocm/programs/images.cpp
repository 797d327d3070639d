#include "opencl.h"

static cl_mem image_of(cl_channel_order order, cl_channel_type type, cl_image_desc shape, void *pixels = nullptr) {
  cl_image_format format = {order, type};
  return MAKE(clCreateImage, context, pixels ? CL_MEM_COPY_HOST_PTR : 0, &format, &shape, pixels);
}

static const size_t ORIGIN[] = {0, 0, 0};

CASE(a_sampler_blends_and_repeats) {
  std::vector<float> pixels = {0, 8, 16, 24, 32, 40, 48, 56};
  cl_mem image = image_of(CL_R, CL_FLOAT, {CL_MEM_OBJECT_IMAGE2D, 4, 2}, pixels.data());
  cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE, CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_REPEAT,
                                        CL_SAMPLER_FILTER_MODE, CL_FILTER_LINEAR, 0};
  cl_mem out = holding(std::vector<float>(4));
  launch(with(kernel_of(R"(
    const sampler_t border = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    kernel void k(read_only image2d_t image, sampler_t sampler, global float *out) {
      out[0] = read_imagef(image, sampler, (float2)(0.5f, 0.5f)).x;
      out[1] = read_imagef(image, sampler, (float2)(1.0f, 0.25f)).x;
      out[2] = read_imagef(image, border, (int2)(4, 1)).x;
      out[3] = get_image_width(image) + 10 * get_image_height(image) + (get_image_channel_order(image) == CLK_R);
    })"), image, MAKE(clCreateSamplerWithProperties, context, properties), out), {1});
  EXPECT(fetch<float>(out) == (std::vector<float>{(8 + 16 + 40 + 48) / 4, (24 + 0) / 2, 0, 25}));
}

CASE(the_runtime_fills_and_copies_a_volume) {
  Ints numbers = counting(5 * 4 * 3), got(5 * 4 * 3);
  cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, 5, 4, 3};
  cl_mem from = image_of(CL_R, CL_SIGNED_INT32, shape, numbers.data()), to = image_of(CL_R, CL_SIGNED_INT32, shape);
  int colour[] = {-7, 0, 0, 0};
  size_t whole[] = {5, 4, 3}, start[] = {1, 1, 1}, part[] = {2, 2, 2};
  OK(clEnqueueFillImage(queue, to, colour, ORIGIN, whole, 0, nullptr, nullptr));
  OK(clEnqueueCopyImage(queue, from, to, start, ORIGIN, part, 0, nullptr, nullptr));
  OK(clEnqueueReadImage(queue, to, CL_TRUE, ORIGIN, whole, 0, 0, got.data(), 0, nullptr, nullptr));
  for (int i = 0; i < 60; i++) EXPECT(got[i] == (i % 5 < 2 && i / 5 % 4 < 2 && i / 20 < 2 ? i + 26 : -7));
}

CASE(arrays_and_buffers_are_images_too) {
  cl_mem buffer = holding(std::vector<cl_uchar>{0, 51, 102, 255, 255, 204, 153, 0});
  cl_image_desc row = {CL_MEM_OBJECT_IMAGE1D_BUFFER, 2};
  row.buffer = buffer;
  cl_mem layers = image_of(CL_RGBA, CL_UNSIGNED_INT16, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3});
  launch(with(kernel_of(R"(
    kernel void k(read_only image1d_buffer_t row, write_only image1d_array_t layers) {
      int2 at = (int2)(get_global_id(0), get_global_id(1));
      write_imageui(layers, at, convert_uint4_rte(read_imagef(row, at.x) * 5) + 10 * at.y);
    })"), image_of(CL_BGRA, CL_UNORM_INT8, row), layers), {2, 3});
  cl_ushort got[24], first[] = {2, 1, 0, 5, 3, 4, 5, 0};
  size_t whole[] = {2, 3, 1};
  OK(clEnqueueReadImage(queue, layers, CL_TRUE, ORIGIN, whole, 0, 0, got, 0, nullptr, nullptr));
  for (int i = 0; i < 24; i++) EXPECT(got[i] == first[i % 8] + i / 8 * 10);
}
