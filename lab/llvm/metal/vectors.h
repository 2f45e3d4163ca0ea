// Vectors are structs of scalars, so LLVM sees one operation for each component, as a GPU runs it.
#pragma once

namespace metal {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
using half = _Float16;

// Kept apart so that argument-dependent lookup cannot take a shader's own `dot` for Metal's.
namespace types {
template <class T, int N> struct packed_vec;
template <class T, int N> struct vec;
} // namespace types
using namespace types;

namespace detail {

template <bool> struct require {};
template <> struct require<true> { using met = int; };

template <bool, class Yes, class No> struct choice { using type = No; };
template <class Yes, class No> struct choice<true, Yes, No> { using type = Yes; };
template <bool First, class Yes, class No> using pick = typename choice<First, Yes, No>::type;

// The type of a vector's components, or a scalar's own.
template <class T> struct parts { using type = T; };
template <class T, int N> struct parts<vec<T, N>> { using type = T; };
template <class T, int N> struct parts<packed_vec<T, N>> { using type = T; };
template <class A> using scalar = typename parts<A>::type;

// Components in a vector, 1 in a scalar and 0 in anything else.
template <class T> constexpr int width = __is_class(T) ? 0 : 1;
template <class T, int N> constexpr int width<vec<T, N>> = N;
template <class T, int N> constexpr int width<packed_vec<T, N>> = N;

template <class... A> constexpr int widest = [] {
    int most = 0;
    ((most = width<A> > most ? width<A> : most), ...);
    return most;
}();

// Admits vectors of one width, with or without scalars.
template <class... A>
using if_vectors = typename require<(
    widest<A...> > 1 && ((width<A> == 1 || width<A> == widest<A...>) && ...))>::met;

// A scalar stands for every component.
template <int I, class A> constexpr auto component(const A& a) {
    if constexpr (width<A> == 1) return a;
    else if constexpr (I == 0) return a.x;
    else if constexpr (I == 1) return a.y;
    else if constexpr (I == 2) return a.z;
    else return a.w;
}

// The component at a place in several vectors and scalars laid end to end.
template <int I, class A, class... Rest> constexpr auto joined(const A& a, const Rest&... rest) {
    if constexpr (I < width<A> || sizeof...(Rest) == 0) return component<I>(a);
    else return joined<I - width<A>>(rest...);
}

template <class, int... I> struct places {};
template <int N> using places_below = __make_integer_seq<places, int, N>;

template <int I, class F, class... A> auto at(F f, const A&... a) {
    return f(component<I>(a)...);
}

template <int... I, class F, class... A> auto each_of(places<int, I...>, F f, const A&... a) {
    return vec<decltype(at<0>(f, a...)), sizeof...(I)>(at<I>(f, a...)...);
}

// Applies a function of scalars to each component.
template <class F, class... A> auto each(F f, const A&... a) {
    if constexpr (widest<A...> == 1) return f(a...);
    else return each_of(places_below<widest<A...>>(), f, a...);
}

template <int... I, class A> auto swizzle(const A& a) {
    if constexpr (sizeof...(I) == 1) return component<I...>(a);
    else return vec<decltype(a.x), sizeof...(I)>(component<I>(a)...);
}

// The type in which an operator works. Metal converts a scalar to the type of the vector beside it.
template <class A, class B> struct operands {
    static_assert(width<A> == 1 || width<B> == 1 || __is_same(scalar<A>, scalar<B>),
                  "invalid MSL: an operator has vectors of two types");
    using type = scalar<pick<width<A> == 1, B, A>>;
    // As ints, two `ushort`s could overflow.
    using wide = pick<__is_same(type, ushort), uint, type>;
};

} // namespace detail

namespace types {

// The translation unit lists the swizzles that it uses in LAB_SWIZZLES. naga only reads them.
#define LAB_SWIZZLE(name, ...)                                              \
    auto get_##name() const { return detail::swizzle<__VA_ARGS__>(*this); } \
    __declspec(property(get = get_##name)) vec<T, sizeof(#name) - 1> name;

#define LAB_PACKED_VEC(N, ...)                                \
    template <class T> struct packed_vec<T, N> {              \
        T __VA_ARGS__;                                        \
        T& operator[](uint i) { return (&x)[i]; }             \
        const T& operator[](uint i) const { return (&x)[i]; } \
        LAB_SWIZZLES                                          \
    };

LAB_PACKED_VEC(2, x, y)
LAB_PACKED_VEC(3, x, y, z)
LAB_PACKED_VEC(4, x, y, z, w)

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) vec : packed_vec<T, N> {
    vec() = default;
    constexpr vec(const packed_vec<T, N>& packed) : packed_vec<T, N>(packed) {}

    // Metal repeats a scalar wherever a vector is due.
    template <class S, typename detail::require<detail::width<S> == 1>::met = 0>
    constexpr vec(const S& each) : vec(detail::places_below<N>(), each) {}

    // Converts a vector, or joins several vectors and scalars.
    template <class... A, int Total = (detail::width<A> + ... + 0),
              typename detail::require<Total == N>::met = 0>
    constexpr explicit vec(const A&... parts) : vec(detail::places_below<N>(), parts...) {}

private:
    template <int... I, class... A>
    constexpr vec(detail::places<int, I...>, const A&... parts)
        : packed_vec<T, N>{static_cast<T>(detail::joined<I>(parts...))...} {}
};

#define LAB_VECTOR_NAMES(T)                                                 \
    using T##2 = vec<T, 2>; using T##3 = vec<T, 3>; using T##4 = vec<T, 4>; \
    using packed_##T##3 = packed_vec<T, 3>;

LAB_VECTOR_NAMES(bool)
LAB_VECTOR_NAMES(short)
LAB_VECTOR_NAMES(ushort)
LAB_VECTOR_NAMES(int)
LAB_VECTOR_NAMES(uint)
LAB_VECTOR_NAMES(long)
LAB_VECTOR_NAMES(ulong)
LAB_VECTOR_NAMES(half)
LAB_VECTOR_NAMES(float)
using packed_char4 = vec<signed char, 4>;
using packed_uchar4 = vec<uchar, 4>;

// C++ promotes narrow scalars to int, and Metal's vectors keep their type.
#define LAB_UNARY(op, Result)                                          \
    template <class A, detail::if_vectors<A> = 0>                      \
    auto operator op(const A& a) {                                     \
        return detail::each([](auto x) -> Result { return op x; }, a); \
    }

#define LAB_BINARY(op, Result)                                                   \
    template <class A, class B, detail::if_vectors<A, B> = 0>                    \
    auto operator op(const A& a, const B& b) {                                   \
        using T = typename detail::operands<A, B>::type;                         \
        using Wide = typename detail::operands<A, B>::wide;                      \
        return detail::each([](Wide x, T y) -> Result { return x op y; }, a, b); \
    }

// The count is taken modulo the width. The lab does that in the IR, where a narrow type is an int.
#define LAB_SHIFT(op)                                                       \
    template <class A, class B, detail::if_vectors<A, B> = 0>               \
    auto operator op(const A& a, const B& b) {                              \
        return detail::each([](auto x, auto y) -> decltype(x) {             \
            if constexpr (sizeof(x) < 4) return x op (y % (8 * sizeof(x))); \
            else return x op y;                                             \
        }, a, b);                                                           \
    }

#define LAB_ASSIGNING(op)              \
    LAB_BINARY(op, T)                  \
    template <class T, int N, class B> \
    void operator op##=(vec<T, N>& a, const B& b) { a = a op b; }

LAB_UNARY(-, decltype(x)) LAB_UNARY(~, decltype(x)) LAB_UNARY(!, bool)
LAB_ASSIGNING(+) LAB_ASSIGNING(-) LAB_ASSIGNING(*) LAB_ASSIGNING(/)
LAB_BINARY(%, T) LAB_BINARY(&, T) LAB_BINARY(|, T) LAB_BINARY(^, T)
LAB_SHIFT(<<) LAB_SHIFT(>>)
LAB_BINARY(==, bool) LAB_BINARY(!=, bool) LAB_BINARY(<, bool) LAB_BINARY(<=, bool)
LAB_BINARY(>, bool) LAB_BINARY(>=, bool) LAB_BINARY(&&, bool) LAB_BINARY(||, bool)

} // namespace types
} // namespace metal
