// Matrices of floats, as columns. Sums run from the left, as in the lab's evaluator.
#pragma once

namespace metal {
namespace types {

template <int Columns, int Rows> struct matrix {
    vec<float, Rows> columns[Columns];

    matrix() = default;
    template <class... A, typename detail::require<sizeof...(A) == Columns>::met = 0>
    constexpr matrix(const A&... each_column) : columns{each_column...} {}

    vec<float, Rows>& operator[](uint i) { return columns[i]; }
    const vec<float, Rows>& operator[](uint i) const { return columns[i]; }
};

#define LAB_MATRIX_NAMES(C)            \
    using float##C##x2 = matrix<C, 2>; \
    using float##C##x3 = matrix<C, 3>; \
    using float##C##x4 = matrix<C, 4>;

LAB_MATRIX_NAMES(2)
LAB_MATRIX_NAMES(3)
LAB_MATRIX_NAMES(4)

} // namespace types

namespace detail {

template <class Whole, int... I, class F> Whole tabulate_over(places<int, I...>, F part) {
    return Whole(part(I)...);
}

// Builds a vector or a matrix from its parts by number, with no loop for LLVM to unroll.
template <int N, class F> auto vector_of(F component) {
    return tabulate_over<vec<float, N>>(places_below<N>(), component);
}

template <int C, int R, class F> auto matrix_of(F column) {
    return tabulate_over<matrix<C, R>>(places_below<C>(), column);
}

} // namespace detail

template <int C, int R> auto transpose(const matrix<C, R>& m) {
    return detail::matrix_of<R, C>([&](int row) {
        return detail::vector_of<C>([&](int column) { return m[column][row]; });
    });
}

namespace types {

template <int C, int R> auto operator+(const matrix<C, R>& a, const matrix<C, R>& b) {
    return detail::matrix_of<C, R>([&](int i) { return a[i] + b[i]; });
}

template <int C, int R> auto operator-(const matrix<C, R>& a, const matrix<C, R>& b) {
    return detail::matrix_of<C, R>([&](int i) { return a[i] - b[i]; });
}

template <int C, int R> auto operator*(const matrix<C, R>& m, float scale) {
    return detail::matrix_of<C, R>([&](int i) { return m[i] * scale; });
}

template <int C, int R> auto operator*(float scale, const matrix<C, R>& m) { return m * scale; }

template <int C, int R> auto operator*(const packed_vec<float, R>& row, const matrix<C, R>& m) {
    return detail::vector_of<C>([&](int i) { return dot(row, m[i]); });
}

template <int C, int R> auto operator*(const matrix<C, R>& m, const packed_vec<float, C>& column) {
    return column * transpose(m);
}

template <int C, int K, int R> auto operator*(const matrix<K, R>& a, const matrix<C, K>& b) {
    return detail::matrix_of<C, R>([&](int i) { return a * b[i]; });
}

} // namespace types

inline float determinant(const float2x2& m) { return m[0].x * m[1].y - m[0].y * m[1].x; }

// By cofactors of the first column.
template <int N> float determinant(const matrix<N, N>& m) {
    return detail::sum(detail::vector_of<N>([&](int row) {
        auto minor = detail::matrix_of<N - 1, N - 1>([&](int column) {
            return detail::vector_of<N - 1>([&](int i) { return m[column + 1][i + (i >= row)]; });
        });
        float term = m[0][row] * determinant(minor);
        return row % 2 ? -term : term;
    }));
}

} // namespace metal
