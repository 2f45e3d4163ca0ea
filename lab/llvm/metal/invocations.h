// The functions by which an invocation meets the others: barriers, derivatives and discard.
#pragma once

namespace metal {

enum class mem_flags { mem_none, mem_device, mem_threadgroup, mem_texture = 4 };

constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }

inline void threadgroup_barrier(mem_flags) { lab_barrier(); }
inline void discard_fragment() { lab_discard(); }

namespace detail {

// The difference across the quad, in the pixel's own row or column. `step` is 1 for x and 2 for y.
template <class A> auto difference(const A& a, int step, uint line) {
    return each([=](auto own) -> decltype(own) {
        float quad[4];
        uint pixel = lab_share(own, line, quad);
        return quad[pixel | step] - quad[pixel & ~step];
    }, a);
}

} // namespace detail

template <class A> auto dfdx(const A& a, uint line = __builtin_LINE()) {
    return detail::difference(a, 1, line);
}

template <class A> auto dfdy(const A& a, uint line = __builtin_LINE()) {
    return detail::difference(a, 2, line);
}

template <class A> auto fwidth(const A& a, uint line = __builtin_LINE()) {
    return abs(dfdx(a, line)) + abs(dfdy(a, line));
}

} // namespace metal
