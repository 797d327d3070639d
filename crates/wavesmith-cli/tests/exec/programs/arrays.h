// Arrays whose elements count up from 0, and textures over them.
#include <numeric>
#include <vector>

template <class T> std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T(0));
  return values;
}

template <class T> hipArray_t new_array(hipExtent size, unsigned flags = 0) {
  hipArray_t array;
  hipChannelFormatDesc format = hipCreateChannelDesc<T>();
  OK(hipMalloc3DArray(&array, &format, size, flags));
  return array;
}

// A copy of a whole array, but for the array itself.
template <class T> hipMemcpy3DParms whole(hipExtent size, std::vector<T> &values, bool is_upload) {
  size.height += !size.height, size.depth += !size.depth;
  values.resize(size.width * size.height * size.depth);
  hipMemcpy3DParms copy = {};
  (is_upload ? copy.srcPtr : copy.dstPtr) = {values.data(), size.width * sizeof(T), size.width, size.height};
  copy.extent = size, copy.kind = hipMemcpyDefault;
  return copy;
}

template <class T> hipArray_t counting_array(hipExtent size, unsigned flags = 0) {
  std::vector<T> values = counting<T>(4096);
  hipMemcpy3DParms copy = whole(size, values, true);
  copy.dstArray = new_array<T>(size, flags);
  OK(hipMemcpy3D(&copy));
  return copy.dstArray;
}

template <class T> std::vector<T> contents(hipArray_t array) {
  hipExtent size;
  OK(hipArrayGetInfo(nullptr, &size, nullptr, array));
  std::vector<T> values;
  hipMemcpy3DParms copy = whole(size, values, false);
  copy.srcArray = array;
  OK(hipMemcpy3D(&copy));
  return values;
}

inline hipResourceDesc resource_of(hipArray_t array) {
  hipResourceDesc resource = {hipResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

inline hipResourceDesc resource_of(void *memory, hipChannelFormatDesc format, size_t bytes) {
  hipResourceDesc resource = {hipResourceTypeLinear};
  resource.res.linear = {memory, format, bytes};
  return resource;
}

inline hipTextureObject_t new_texture(hipResourceDesc resource, hipTextureDesc sampling = {}) {
  hipTextureObject_t texture;
  OK(hipCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

inline hipSurfaceObject_t new_surface(hipArray_t array) {
  hipSurfaceObject_t surface;
  hipResourceDesc resource = resource_of(array);
  OK(hipCreateSurfaceObject(&surface, &resource));
  return surface;
}
