// Ordinary uses of the standard library. The host's own library gives the expected values.
#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <cassert>
#include <chrono>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "both_sides.h"

// hiprtc's header has its own, narrower definitions of these traits.
static_assert(std::is_integral<const volatile long>::value && std::is_integral<char16_t>::value, "");
static_assert(std::is_floating_point<const double>::value && !std::is_floating_point<int>::value, "");
static_assert(std::is_arithmetic<long double>::value && std::is_signed<const int>::value, "");
static_assert(std::is_base_of<std::true_type, std::is_pointer<int *>>::value, "");
static_assert(std::is_same<std::is_void<int>::type, std::false_type>::value, "");
static_assert(std::is_same<std::enable_if_t<true, std::make_unsigned_t<std::int64_t>>, std::uint64_t>::value, "");
static_assert(std::is_same<decltype(UINT64_C(1)), std::uint64_t>::value, "");
static_assert(std::is_convertible<int, long>::value && std::is_scalar<std::nullptr_t>::value, "");

struct Input {
  std::int32_t numbers[16];
};
struct Output {
  std::int64_t results[48];
};

struct Shape {
  DEVICE virtual ~Shape() {}
  DEVICE virtual int corners() const = 0;
};
struct alignas(128) Polygon : Shape {
  int sides;
  DEVICE explicit Polygon(int sides) : sides(sides) {}
  DEVICE int corners() const override { return sides; }
};

#define RESULT(...) *next++ = (__VA_ARGS__);
// Two maths libraries may differ in the last bits.
#define ABOUT(...) RESULT(std::llround((__VA_ARGS__) * 1000))

EACH_ITEM(Input, Output) {
  std::int64_t *next = out->results;
  std::array<int, 16> numbers;
  std::memcpy(numbers.data(), in->numbers, sizeof numbers);
  const int first = numbers.front(), small = 1 + std::abs(numbers[1] % 7);
  assert(small > 0);

  auto extremes = std::minmax_element(numbers.begin(), numbers.end());
  RESULT(*extremes.first) RESULT(*extremes.second) RESULT(std::max({first, small, 3}))
  RESULT(std::accumulate(numbers.begin(), numbers.end(), std::int64_t(0)))
  RESULT(std::count_if(numbers.begin(), numbers.end(), [=](int number) { return number % small == 0; }))
  std::rotate(numbers.begin(), numbers.begin() + small, numbers.end());
  std::stable_sort(numbers.begin(), numbers.end(), [](int left, int right) { return left % 4 < right % 4; });
  RESULT(numbers[small])
  std::sort(numbers.begin(), numbers.end());
  RESULT(numbers.at(small)) RESULT(std::lower_bound(numbers.begin(), numbers.end(), first) - numbers.begin())
  std::sort(numbers.begin(), numbers.end(), std::greater<int>());
  RESULT(numbers[small])

  auto triple = std::tuple_cat(std::make_pair(first, 2.5), std::make_tuple(small));
  int left, right;
  std::tie(left, std::ignore, right) = triple;
  std::swap(left, right);
  RESULT(left) RESULT(triple < std::make_tuple(0, 0.0, 0)) RESULT(std::numeric_limits<short>::lowest())

  std::function<int(int)> scale = [small](int number) { return number * small; };
  RESULT(scale(3)) RESULT(std::bind(std::minus<int>(), std::placeholders::_1, small)(100))

  ABOUT(std::tgamma(small * 0.75)) ABOUT(std::sin(small)) ABOUT(std::pow(1.5f, small)) ABOUT(std::hypot(small, 2.f))
  ABOUT(std::fmod(first, 3.25)) ABOUT(std::cbrt((long double)small)) RESULT(std::fpclassify(first * 1.0) == FP_NORMAL)
  RESULT(std::isnan(std::sqrt(-1.0 * small))) RESULT(std::div(long(first), long(small)).rem)

  std::complex<double> z(small * 0.25, -0.5);
  ABOUT(std::abs(std::exp(z) / std::sqrt(z))) ABOUT(std::pow(z, z).imag()) ABOUT(std::arg(std::tanh(z) * z))
  ABOUT(std::log(std::complex<float>(small, 1)).real()) ABOUT(std::norm(std::polar(2.0, 1.0 * small) + 1.0))

  std::vector<int> grown;
  for (int number : numbers)
    grown.insert(grown.begin() + grown.size() / 2, number);
  RESULT(grown[small]) RESULT(std::bitset<40>(unsigned(first)).count())
  std::string text(20 + small, 'a');
  text += "needle";
  RESULT(text.find("need")) RESULT(std::strchr(text.c_str(), 'n') - text.c_str())

  std::map<int, int> counts;
  for (int number : numbers)
    counts[number % 3]++;
  RESULT(counts.begin()->second) RESULT(std::minstd_rand(unsigned(first))())
  RESULT(std::chrono::duration_cast<std::chrono::seconds>(std::chrono::milliseconds(first)).count())

  std::unique_ptr<int[]> zeros(new (std::nothrow) int[small]());
  RESULT(*new (&zeros[0]) int(first + zeros[small - 1] * 0))

#if __cplusplus >= 201703L
  std::unique_ptr<Shape> shape = std::make_unique<Polygon>(small);
  RESULT(shape->corners()) RESULT(reinterpret_cast<std::uintptr_t>(shape.get()) % 128)
  std::optional<int> maybe = first > 0 ? std::make_optional(first) : std::nullopt;
  std::variant<int, double> either = small;
  if (maybe)
    either = maybe.value() * 0.5;
  RESULT(maybe.value_or(-1)) RESULT(std::visit([](auto value) { return std::int64_t(value * 2); }, either))
  RESULT(std::clamp(first, -5, 5) + std::gcd(first, small) + std::string_view(text).rfind('a'))
#endif
#if __cplusplus >= 202002L
  RESULT(std::popcount(unsigned(first)) + std::bit_cast<int>(float(small)) + std::rotl(unsigned(first), small))
  RESULT(std::ranges::max(std::span(numbers).subspan(small)))
#endif
}
