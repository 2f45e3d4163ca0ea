// The parts of Metal's library that Tint's MSL uses and naga's does not.
#pragma once

using int8_t = signed char;
using uint8_t = unsigned char;
using int32_t = int;
using uint32_t = unsigned;
using size_t = unsigned long;

namespace metal {

namespace types {

template <class T, size_t N> struct array {
    T elements[N];

    constexpr T& operator[](size_t i) { return elements[i]; }
    constexpr const T& operator[](size_t i) const { return elements[i]; }
};

} // namespace types

template <bool First, class Yes, class No> using conditional_t = detail::pick<First, Yes, No>;
template <class T> constexpr bool is_scalar_v = __is_scalar(T);
template <class T> constexpr bool is_signed_v = __is_signed(T);

template <class T> struct numeric_limits {
    static constexpr T infinity() { return INFINITY; }
    static constexpr T max() {
        if constexpr (__is_same(T, float)) return __FLT_MAX__;
        else if constexpr (__is_same(T, half)) return 65504;
        else return ~0ul >> (64 - 8 * sizeof(T) + __is_signed(T));
    }
    static constexpr T lowest() {
        if constexpr (__is_integral(T)) return ~max();
        else return -max();
    }
};

template <class... A> auto fabs(const A&... a) { return abs(a...); }
template <class... A> auto fmin(const A&... a) { return min(a...); }
template <class... A> auto fmax(const A&... a) { return max(a...); }
template <class... A> auto powr(const A&... a) { return pow(a...); }

// The stand-in has one accuracy.
namespace precise = ::metal;
namespace fast = ::metal;

} // namespace metal
