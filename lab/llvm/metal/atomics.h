// Atomics. Invocations take turns on one thread, so a plain read and write is atomic.
#pragma once

namespace metal {

enum memory_order { memory_order_relaxed };

namespace types {

template <class T> struct atomic { T value; };
using atomic_int = atomic<int>;
using atomic_uint = atomic<uint>;
using atomic_long = atomic<long>;
using atomic_ulong = atomic<ulong>;
using atomic_float = atomic<float>;

} // namespace types

namespace detail {

// An atomic sum wraps, even if it is signed.
template <class T> using wrapping = pick<__is_same(T, float), float, ulong>;

} // namespace detail

template <class T> T atomic_load_explicit(const atomic<T>* place, memory_order) {
    return place->value;
}

// Defines an operation by the value that it stores, given `old` and `x`.
#define LAB_ATOMIC(name, ...)                                                         \
    template <class T>                                                                \
    T atomic_##name##_explicit(atomic<T>* place, detail::scalar<T> x, memory_order) { \
        T old = place->value;                                                         \
        place->value = __VA_ARGS__;                                                   \
        return old;                                                                   \
    }

LAB_ATOMIC(store, x)
LAB_ATOMIC(exchange, x)
LAB_ATOMIC(fetch_add, detail::wrapping<T>(old) + x)
LAB_ATOMIC(fetch_sub, detail::wrapping<T>(old) - x)
LAB_ATOMIC(fetch_and, old & x)
LAB_ATOMIC(fetch_or, old | x)
LAB_ATOMIC(fetch_xor, old ^ x)
LAB_ATOMIC(fetch_min, min(old, x))
LAB_ATOMIC(fetch_max, max(old, x))
LAB_ATOMIC(min, min(old, x))
LAB_ATOMIC(max, max(old, x))

// It never fails spuriously.
template <class T>
bool atomic_compare_exchange_weak_explicit(atomic<T>* place, T* expected, detail::scalar<T> x,
                                           memory_order, memory_order) {
    bool matches = place->value == *expected;
    if (matches) place->value = x;
    else *expected = place->value;
    return matches;
}

} // namespace metal
