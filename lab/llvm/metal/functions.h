// Metal's numeric functions. Where Metal leaves the formula or the accuracy open, these follow the
// lab's evaluator, so that any difference from it is the translation's.
#pragma once

namespace metal {

// Defines a function of scalars or vectors by its value for one component.
#define LAB_FUNCTION(name, parameters, ...)                               \
    template <class... A> auto name(const A&... a) {                      \
        return detail::each([] parameters { return __VA_ARGS__; }, a...); \
    }

LAB_FUNCTION(select, (auto no, decltype(no) yes, bool choice), choice ? yes : no)
LAB_FUNCTION(min, (auto x, decltype(x) y), (y < x) | (x != x) ? y : x)
LAB_FUNCTION(max, (auto x, decltype(x) y), (y > x) | (x != x) ? y : x)
LAB_FUNCTION(clamp, (auto x, auto low, auto high), min(max(x, low), high))
LAB_FUNCTION(saturate, (auto x), clamp(x, 0.0f, 1.0f))

namespace detail {
inline float magnitude(float x) { return __builtin_fabsf(x); }
inline half magnitude(half x) { return __builtin_fabsf(x); }
template <class T> T magnitude(T x) { return x < 0 ? T(0ul - x) : x; }
} // namespace detail

LAB_FUNCTION(abs, (auto x), detail::magnitude(x))
LAB_FUNCTION(isnan, (float x), x != x)
LAB_FUNCTION(isinf, (float x), abs(x) == INFINITY)

// Defines a function whose result has the type of `x`, which is `float` or `half`.
#define LAB_REAL(name, parameters, ...) LAB_FUNCTION(name, parameters -> decltype(x), __VA_ARGS__)

LAB_REAL(sign, (auto x), x > 0 ? 1.0f : x < 0 ? -1.0f : 0.0f)
LAB_REAL(floor, (auto x), __builtin_floorf(x))
LAB_REAL(ceil, (auto x), __builtin_ceilf(x))
LAB_REAL(trunc, (auto x), __builtin_truncf(x))
LAB_REAL(rint, (auto x), __builtin_rintf(x))
LAB_REAL(round, (auto x), __builtin_roundf(x))
LAB_REAL(fract, (auto x), x - floor(x))
LAB_REAL(fmod, (auto x, decltype(x) y), x - y * trunc(x / y))
LAB_REAL(fma, (auto x, float y, float z), __builtin_fmaf(x, y, z))
LAB_REAL(sqrt, (auto x), __builtin_sqrtf(x))
LAB_REAL(step, (auto edge, auto x), x < edge ? 0.0f : 1.0f)
LAB_REAL(mix, (auto x, decltype(x) y, decltype(x) share), x * (1 - share) + y * share)

template <class L, class H, class X> auto smoothstep(const L& low, const H& high, const X& x) {
    using T = detail::scalar<X>;
    auto t = saturate((x - low) / (high - low));
    return t * t * (T(3) - t * T(2));
}

// These work in doubles, which no mode may rewrite: each is one opaque instruction, as on a GPU.
// A `half` is rounded from the float, since LLVM and libgcc disagree on how to pass one.
#define LAB_IN_DOUBLE(name) \
    LAB_REAL(name, (auto x, auto... y), float(__builtin_##name(double(x), double(y)...)))

LAB_IN_DOUBLE(exp) LAB_IN_DOUBLE(exp2) LAB_IN_DOUBLE(log) LAB_IN_DOUBLE(log2) LAB_IN_DOUBLE(pow)
LAB_IN_DOUBLE(sin) LAB_IN_DOUBLE(cos) LAB_IN_DOUBLE(tan)
LAB_IN_DOUBLE(asin) LAB_IN_DOUBLE(acos) LAB_IN_DOUBLE(atan) LAB_IN_DOUBLE(atan2)
LAB_IN_DOUBLE(sinh) LAB_IN_DOUBLE(cosh) LAB_IN_DOUBLE(tanh)
LAB_IN_DOUBLE(asinh) LAB_IN_DOUBLE(acosh) LAB_IN_DOUBLE(atanh)
LAB_REAL(rsqrt, (auto x), float(1 / __builtin_sqrt(x)))
LAB_REAL(ldexp, (auto x, int power), float(__builtin_ldexp(x, power)))

// Both parts have the sign of `x`, even where they are zero.
template <class A, class W> auto modf(const A& x, W& whole) {
    whole = trunc(x);
    auto with_sign = [](auto part, float of) -> decltype(part) {
        return __builtin_copysignf(part, of);
    };
    return detail::each(with_sign, x - whole, x);
}

template <class A, class E> auto frexp(const A& a, E& exponent) {
    int power;
    exponent = detail::each([&](double x) { return __builtin_frexp(x, &power), power; }, a);
    return detail::each([&](double x) -> detail::scalar<A> {
        return float(__builtin_frexp(x, &power));
    }, a);
}

// Defines a function of integers that keeps their type, given `bits`: one of them, zero-extended.
#define LAB_OF_BITS(name, ...)                          \
    template <class A> auto name(const A& a) {          \
        return detail::each([](auto x) -> decltype(x) { \
            constexpr int spare = 64 - 8 * sizeof(x);   \
            ulong bits = ulong(x) << spare >> spare;    \
            return __VA_ARGS__;                         \
        }, a);                                          \
    }

LAB_OF_BITS(popcount, __builtin_popcountl(bits))
LAB_OF_BITS(reverse_bits, __builtin_bitreverse64(bits) >> spare)
LAB_OF_BITS(clz, (bits ? __builtin_clzl(bits) : 64) - spare)
LAB_OF_BITS(ctz, bits ? __builtin_ctzl(bits) : 64 - spare)

template <class A> auto extract_bits(const A& a, uint offset, uint count) {
    return detail::each([=](auto x) -> decltype(x) {
        uint unwanted = 8 * sizeof(x) - count;
        return count ? decltype(x)(x << (unwanted - offset)) >> unwanted : 0;
    }, a);
}

template <class A, class B> auto insert_bits(const A& a, const B& b, uint offset, uint count) {
    ulong mask = count ? ~0ul >> (64 - count) << offset : 0;
    return detail::each([=](auto base, auto field) -> decltype(base) {
        return (base & ~mask) | (ulong(field) << offset & mask);
    }, a, b);
}

// Combines a vector's components from the left.
#define LAB_FOLD(name, op)                                                          \
    template <int... I, class A> auto name(detail::places<int, I...>, const A& a) { \
        return (... op detail::component<I>(a));                                    \
    }                                                                               \
    template <class A> auto name(const A& a) {                                      \
        return name(detail::places_below<detail::width<A>>(), a);                   \
    }

LAB_FOLD(all, &&)
LAB_FOLD(any, ||)
namespace detail { LAB_FOLD(sum, +) }

template <class A, class B> auto dot(const A& a, const B& b) { return detail::sum(a * b); }
template <class A> auto length(const A& a) { return sqrt(dot(a, a)); }
template <class A, class B> auto distance(const A& a, const B& b) { return length(a - b); }
template <class A> auto normalize(const A& a) { return a / length(a); }

template <class T> auto cross(packed_vec<T, 3> a, packed_vec<T, 3> b) {
    return vec<T, 3>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

template <class N, class I, class R>
auto faceforward(const N& normal, const I& incident, const R& reference) {
    return select(-normal, normal, dot(reference, incident) < 0);
}

template <class I, class N> auto reflect(const I& incident, const N& normal) {
    return incident - normal * (dot(normal, incident) * 2);
}

template <class I, class N>
auto refract(const I& incident, const N& normal, detail::scalar<I> ratio) {
    auto cosine = dot(normal, incident);
    auto k = 1 - ratio * ratio * (1 - cosine * cosine);
    return select(incident * ratio - normal * (ratio * cosine + sqrt(k)), 0.0f, k < 0);
}

// Defines the two conversions between floats in [least, 1] and the fields of one word.
#define LAB_NORMALIZED(format, Field, N, least, scale)                                       \
    inline uint pack_float_to_##format(vec<float, N> a) {                                    \
        return __builtin_bit_cast(uint, vec<Field, N>(rint(clamp(a, least, 1.0f) * scale))); \
    }                                                                                        \
    inline vec<float, N> unpack_##format##_to_float(uint word) {                             \
        return max(vec<float, N>(__builtin_bit_cast(vec<Field, N>, word)) / scale, least);   \
    }

LAB_NORMALIZED(unorm4x8, uchar, 4, 0.0f, 255.0f)
LAB_NORMALIZED(snorm4x8, signed char, 4, -1.0f, 127.0f)
LAB_NORMALIZED(unorm2x16, ushort, 2, 0.0f, 65535.0f)
LAB_NORMALIZED(snorm2x16, short, 2, -1.0f, 32767.0f)

} // namespace metal
