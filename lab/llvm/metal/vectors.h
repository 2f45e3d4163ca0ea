// Vectors are structs of scalars, so LLVM sees one operation for each component, as a GPU runs it.
#pragma once

namespace metal {

using uchar = unsigned char;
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
    return vec<decltype(a.x), sizeof...(I)>(component<I>(a)...);
}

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

    // Repeats a scalar, converts a vector, or joins several of either.
    template <class... A, int Total = (detail::width<A> + ... + 0),
              typename detail::require<Total == 1 || Total == N>::met = 0>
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
LAB_VECTOR_NAMES(int)
LAB_VECTOR_NAMES(uint)
LAB_VECTOR_NAMES(long)
LAB_VECTOR_NAMES(ulong)
LAB_VECTOR_NAMES(half)
LAB_VECTOR_NAMES(float)
using packed_char4 = vec<signed char, 4>;
using packed_uchar4 = vec<uchar, 4>;

#define LAB_UNARY(op)                                        \
    template <class A, detail::if_vectors<A> = 0>            \
    auto operator op(const A& a) {                           \
        return detail::each([](auto x) { return op x; }, a); \
    }

// C++ promotes `bool & bool` to int, and Metal's vectors do not.
#define LAB_BINARY(op)                                                       \
    template <class A, class B, detail::if_vectors<A, B> = 0>                \
    auto operator op(const A& a, const B& b) {                               \
        return detail::each([](auto x, auto y) {                             \
            if constexpr (__is_same(decltype(x), bool)) return bool(x op y); \
            else return x op y;                                              \
        }, a, b);                                                            \
    }

LAB_UNARY(-) LAB_UNARY(~) LAB_UNARY(!)
LAB_BINARY(+) LAB_BINARY(-) LAB_BINARY(*) LAB_BINARY(/) LAB_BINARY(%)
LAB_BINARY(&) LAB_BINARY(|) LAB_BINARY(^) LAB_BINARY(<<) LAB_BINARY(>>)
LAB_BINARY(==) LAB_BINARY(!=) LAB_BINARY(<) LAB_BINARY(<=) LAB_BINARY(>) LAB_BINARY(>=)
LAB_BINARY(&&) LAB_BINARY(||)

// naga's loop bound is its only compound assignment.
template <class T, int N> void operator-=(vec<T, N>& a, const vec<T, N>& b) { a = a - b; }

} // namespace types
} // namespace metal
