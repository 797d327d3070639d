// flags:
#include "harness.h"

// Every way to put a half of one dword beside a half of another.
KERNEL(halves) {
  START;
  put((a & 0xffff) | b << 16);
  put(a >> 16 | (c & 0xffff0000));
  put(b >> 16 | c << 16);
  put((c & 0xffff) | (b & 0xffff0000));
  put((uniform & 0xffff) | (a ^ b) << 16);
  put((a + b) >> 16 | ((a + b) & 0xffff) << 16);
}

KERNEL(bytes) {
  START;
  put((a >> 8 & 0xff) | (b << 8 & 0xff000000));
  put((b & 0xff00ff) | (c >> 8 & 0xff00ff) << 8);
  put(c >> 24 | (a & 0xff) << 16);
  put((a >> 24 << 8) | (c >> 8 & 0xff0000));
  // These overlap, or are not whole bytes.
  put((a & 0xffffff) | (b + 1) << 16);
  put((a & 0xfff) | (c + 1) << 16);
  put((a + 2) >> 12 | (b + 2) << 24);
  put((uint)((int)(a + 3) >> 16) | (c + 3) << 16);
}
