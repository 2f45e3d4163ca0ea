// Matrices, as columns. Sums run from the left, as in the lab's evaluator.
#pragma once

namespace metal {
namespace types {

template <class T, int Columns, int Rows> struct matrix {
    vec<T, Rows> columns[Columns];

    matrix() = default;
    template <class... A, typename detail::require<sizeof...(A) == Columns>::met = 0>
    constexpr matrix(const A&... each_column) : columns{each_column...} {}
    template <class From> explicit matrix(const matrix<From, Columns, Rows>& other) {
        for (int i = 0; i < Columns; i++) columns[i] = vec<T, Rows>(other[i]);
    }

    vec<T, Rows>& operator[](uint i) { return columns[i]; }
    const vec<T, Rows>& operator[](uint i) const { return columns[i]; }
};

#define LAB_MATRIX_NAMES(T, C)        \
    using T##C##x2 = matrix<T, C, 2>; \
    using T##C##x3 = matrix<T, C, 3>; \
    using T##C##x4 = matrix<T, C, 4>;

LAB_MATRIX_NAMES(float, 2) LAB_MATRIX_NAMES(float, 3) LAB_MATRIX_NAMES(float, 4)
LAB_MATRIX_NAMES(half, 2) LAB_MATRIX_NAMES(half, 3) LAB_MATRIX_NAMES(half, 4)

} // namespace types

namespace detail {

template <class Whole, int... I, class F> Whole tabulate_over(places<int, I...>, F part) {
    return Whole(part(I)...);
}

// Builds a vector or a matrix from its parts by number, with no loop for LLVM to unroll.
template <class T, int N, class F> auto vector_of(F component) {
    return tabulate_over<vec<T, N>>(places_below<N>(), component);
}

template <class T, int C, int R, class F> auto matrix_of(F column) {
    return tabulate_over<matrix<T, C, R>>(places_below<C>(), column);
}

} // namespace detail

template <class T, int C, int R> auto transpose(const matrix<T, C, R>& m) {
    return detail::matrix_of<T, R, C>([&](int row) {
        return detail::vector_of<T, C>([&](int column) { return m[column][row]; });
    });
}

namespace types {

template <class T, int C, int R>
auto operator+(const matrix<T, C, R>& a, const matrix<T, C, R>& b) {
    return detail::matrix_of<T, C, R>([&](int i) { return a[i] + b[i]; });
}

template <class T, int C, int R>
auto operator-(const matrix<T, C, R>& a, const matrix<T, C, R>& b) {
    return detail::matrix_of<T, C, R>([&](int i) { return a[i] - b[i]; });
}

template <class T, int C, int R>
auto operator*(const matrix<T, C, R>& m, detail::scalar<T> scale) {
    return detail::matrix_of<T, C, R>([&](int i) { return m[i] * scale; });
}

template <class T, int C, int R>
auto operator*(detail::scalar<T> scale, const matrix<T, C, R>& m) { return m * scale; }

template <class T, int C, int R>
auto operator*(const packed_vec<T, R>& row, const matrix<T, C, R>& m) {
    return detail::vector_of<T, C>([&](int i) { return dot(row, m[i]); });
}

template <class T, int C, int R>
auto operator*(const matrix<T, C, R>& m, const packed_vec<T, C>& column) {
    return column * transpose(m);
}

template <class T, int C, int K, int R>
auto operator*(const matrix<T, K, R>& a, const matrix<T, C, K>& b) {
    return detail::matrix_of<T, C, R>([&](int i) { return a * b[i]; });
}

} // namespace types

template <class T> T determinant(const matrix<T, 2, 2>& m) {
    return m[0].x * m[1].y - m[0].y * m[1].x;
}

// By cofactors of the first column.
template <class T, int N> T determinant(const matrix<T, N, N>& m) {
    return detail::sum(detail::vector_of<T, N>([&](int row) {
        auto minor = detail::matrix_of<T, N - 1, N - 1>([&](int column) {
            auto kept = [&](int i) { return m[column + 1][i + (i >= row)]; };
            return detail::vector_of<T, N - 1>(kept);
        });
        T term = m[0][row] * determinant(minor);
        return row % 2 ? -term : term;
    }));
}

} // namespace metal
