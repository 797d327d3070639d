// Conversions between integers and floats, all within range.
#include "common.h"

KERNEL(conversions) {
  u32 a = it.word(0);
  u64 b = it.wide(1);
  float x = it.unit(4) - 1.5f;
  double y = it.wide_unit(3) - 1.5;
  it.put_float(0, a);
  it.put_float(1, int(a));
  it.put_float(2, b);
  it.put_float(3, i64(b));
  it.put_float(4, u8(a >> 8));
  it.put_float(5, y);
  it.put(6, int(x * 4e9f) ^ u32(fabs(y) * 8e9));
  it.put(7, as<u16>(_Float16(it.unit(5))) | as<u16>(_Float16(i16(a))) << 16);
  it.put_wide(4, i64(x * 1e18f));
  it.put_wide(5, i64(y * 1e19));
  it.put_double(6, b);
  it.put_double(7, double(x) + int(a));
}
