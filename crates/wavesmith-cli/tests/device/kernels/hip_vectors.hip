BEGIN_CHECKS
#define SHAPE(name, ...) CHECK(sizeof(name) * 100 + alignof(name)) CHECK(make_##name(__VA_ARGS__))
#define SHAPES(name, p, q, r) SHAPE(name##1, p) SHAPE(name##2, p, q) SHAPE(name##3, p, q, r) SHAPE(name##4, p, q, r, 7)
SHAPES(char, a, b, c) SHAPES(uchar, a, b, c) SHAPES(short, a, b, c) SHAPES(ushort, a, b, c)
SHAPES(int, a, b, c) SHAPES(uint, a, b, c) SHAPES(long, a, b, c) SHAPES(ulong, a, b, c)
SHAPES(longlong, a, b, c) SHAPES(ulonglong, a, b, c) SHAPES(float, i, j, small) SHAPES(double, i, j, modest)

// `q` has no lane that is zero or negative, and its lanes are short enough to shift by.
#define OPERATOR(sign) CHECK(p sign q) CHECK(p sign 3) CHECK(100 sign q) CHECK((r = p, r sign##= q)) CHECK((r = p, r sign##= 3))
#define ARITHMETIC(Vector, P, Q, ...)                                                                \
  {                                                                                                  \
    Vector p = make_##Vector P, q = make_##Vector Q, r;                                              \
    OPERATOR(+) OPERATOR(-) OPERATOR(*) OPERATOR(/)                                                  \
    CHECK(p == q) CHECK(p != q) CHECK(p == p) CHECK(Vector(2) == 2) CHECK(2 != q)                    \
    CHECK((r = p, r++)) CHECK(r) CHECK(++r) CHECK(r--) CHECK(--r)                                    \
    __VA_ARGS__                                                                                      \
  }
#define BITS(sign) CHECK(p sign q) CHECK((r = p, r sign##= q)) CHECK_AGAINST(p sign 3, p sign decltype(p)(3))
#define BITWISE BITS(%) BITS(&) BITS(|) BITS(^) BITS(<<) BITS(>>) CHECK(~p)
ARITHMETIC(float4, (modest, small, 0.5f, i), (1 + u % 7, 2, 3, 1 + v % 7), CHECK(-p))
ARITHMETIC(double3, (modest, small, i), (1 + u % 7, 2, 1 + v % 7), CHECK(-p))
ARITHMETIC(int3, (i >> 12, j >> 12, small), (1 + u % 7, 2, 1 + v % 7), BITWISE CHECK(-p))
ARITHMETIC(uchar2, (u, v), (1 + u % 7, 1 + v % 7), BITWISE)
ARITHMETIC(ulong1, (a), (1 + w % 7), BITWISE)

float4 listed = {1, 2, float(i), 4}, zeroed = {};
CHECK(listed) CHECK(zeroed) CHECK(float2(small)) CHECK(int2{i, j})
CHECK_AGAINST(float2(make_int2(i, j)), make_float2(i, j))
CHECK_AGAINST(listed[u % 4], (&listed.x)[u % 4])
END_CHECKS
