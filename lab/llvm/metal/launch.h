// What the lab's call of an entry point passes to it, and how it keeps the result.
#pragma once

namespace lab {

// The memory behind a parameter that is a reference. It takes that parameter's type.
struct Reference {
    unsigned* words;
    template <class T> operator T&() const { return *reinterpret_cast<T*>(words); }
};

struct Pointer {
    unsigned* words;
    template <class T> operator T*() const { return reinterpret_cast<T*>(words); }
};

// The same for a workgroup's variable, whose size only its type gives.
struct SharedReference {
    unsigned number;
    template <class T> operator T&() const {
        return *static_cast<T*>(lab_threadgroup(number, sizeof(T)));
    }
};

struct SharedPointer {
    unsigned number;
    template <class T> operator T*() const {
        return static_cast<T*>(lab_threadgroup(number, sizeof(T)));
    }
};

inline metal::uint3 triple(const unsigned (&axes)[3]) {
    return metal::uint3(axes[0], axes[1], axes[2]);
}

// An attribute, a varying or an output has a word for each component. A `half` is a float there.
template <class T>
using Word = metal::detail::pick<__is_same(T, half) || __is_same(T, float), float, unsigned>;

template <class T> void load(T& value, const unsigned* words, int count) {
    if constexpr (metal::detail::width<T> == 1) value = as_type<Word<T>>(*words);
    else for (int i = 0; i < count; i++) load(value[i], words + i, 1);
}

template <class T> void store(const T& value, unsigned* words, int count) {
    if constexpr (__is_arithmetic(T)) *words = as_type<unsigned>(Word<T>(value));
    else for (int i = 0; i < count; i++) store(value[i], words + i, 1);
}

} // namespace lab
