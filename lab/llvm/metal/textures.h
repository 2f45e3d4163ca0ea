// Textures and samplers. The runtime finds each texel, and the kernel loads it.
#pragma once

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

namespace types {

// Every sampler takes the nearest texel of the nearest level, repeats, and compares with `<`.
struct sampler {};

struct level {
    float value;
    explicit level(float value) : value(value) {}
};

// A level that is left to derivatives is 0, whatever its bias.
struct bias {
    explicit bias(float) {}
};

template <int N> struct gradient {
    gradient(vec<float, N>, vec<float, N>) {}
};
using gradient2d = gradient<2>;
using gradient3d = gradient<3>;
using gradientcube = gradient<3>;

} // namespace types

namespace detail {

// The arguments of a sample or a gather, which differ with the type of texture.
struct Lookup : lab_lookup {
    float reference;
    uint channel;
    bool wants_layer;

    void take(metal::level chosen) { level = chosen.value; }
    void take(bias) {}
    void take(metal::component chosen) { channel = uint(chosen); }
    template <int N> void take(gradient<N>) { has_gradient = 1; }
    template <int N> void take(vec<int, N> by) {
        for (int i = 0; i < N; i++) offset[i] = by[i];
    }
    template <class S, typename require<__is_arithmetic(S)>::met = 0> void take(S number) {
        if (wants_layer) layer = number;
        else reference = number;
        wants_layer = false;
    }
};

enum { layered = 1, multisampled = 2, depths = 4, cube = 8 };

template <class T, int N> using coordinates = pick<N == 1, T, vec<T, N == 1 ? 2 : N>>;

} // namespace detail

namespace types {

template <class T, access Access, int Axes, int Traits> struct texture {
    static constexpr bool is_array = Traits & detail::layered;
    using Texel = vec<T, 4>;
    using Whole = detail::coordinates<uint, Axes>;
    using Fraction = detail::coordinates<float, Axes>;

    Texel* texels;
    lab_shape* shape;

    uint get_width(uint level = 0) const { return lab_size(shape, 0, level); }
    uint get_height(uint level = 0) const { return lab_size(shape, 1, level); }
    uint get_depth(uint level = 0) const { return lab_size(shape, 2, level); }
    uint get_array_size() const { return shape->size[2] / (Traits & detail::cube ? 6 : 1); }
    uint get_num_mip_levels() const { return shape->levels; }
    uint get_num_samples() const { return shape->samples; }

    // Metal leaves a read outside the texture undefined. Here it gives the first texel.
    template <class... A> auto read(Whole at, A... rest) const {
        static_assert(Access != access::write, "invalid MSL: a write-only texture is read");
        int texel = max(find(at, rest...), 0);
        if constexpr (Access == access::read_write) lab_will_read(shape, texel);
        return fetch(texel);
    }

    template <class... A> void write(Texel value, Whole at, A... rest) const {
        static_assert(Access == access::write || Access == access::read_write,
                      "invalid MSL: a read-only texture is written");
        int texel = find(at, rest...);
        if (texel == LAB_OUTSIDE) return;
        texels[texel] = value;
        lab_wrote(shape, texel, reinterpret_cast<uint*>(texels + texel));
    }

    void fence() const {}

    template <class... A> auto sample(sampler, Fraction at, A... rest) const {
        detail::Lookup lookup = look(at, rest...);
        return fetch(lab_nearest(shape, &lookup));
    }

    template <class... A> T sample_compare(sampler, Fraction at, A... rest) const {
        detail::Lookup lookup = look(at, rest...);
        return lookup.reference < fetch(lab_nearest(shape, &lookup));
    }

    template <class... A> Texel gather(sampler, Fraction at, A... rest) const {
        detail::Lookup lookup = look(at, rest...);
        return detail::vector_of<T, 4>([&](uint i) {
            return texels[lab_gathered(shape, &lookup, i)][lookup.channel];
        });
    }

    template <class... A> Texel gather_compare(sampler each, Fraction at, A... rest) const {
        return Texel(look(at, rest...).reference < gather(each, at, rest...));
    }

// Defines an atomic operation by the value that it stores, given `old` and `x`.
#define LAB_TEXEL_ATOMIC(name, ...)                                                         \
    template <class... A> Texel atomic_##name(Whole at, A... rest) const {                  \
        static_assert(sizeof...(A) == 1 + is_array, "invalid MSL: an atomic has no layer"); \
        const T operands[] = {T(detail::component<0>(rest))...}, x = operands[is_array];    \
        int texel = find(at, is_array ? operands[0] : 0);                                   \
        if (texel == LAB_OUTSIDE) return {};                                                \
        T old = texels[texel].x;                                                            \
        texels[texel].x = __VA_ARGS__;                                                      \
        return Texel(old, 0, 0, 1);                                                         \
    }

    LAB_TEXEL_ATOMIC(exchange, x)
    LAB_TEXEL_ATOMIC(fetch_add, uint(old) + x)
    LAB_TEXEL_ATOMIC(fetch_sub, uint(old) - x)
    LAB_TEXEL_ATOMIC(fetch_and, old & x)
    LAB_TEXEL_ATOMIC(fetch_or, old | x)
    LAB_TEXEL_ATOMIC(fetch_xor, old ^ x)
    LAB_TEXEL_ATOMIC(fetch_min, min(old, x))
    LAB_TEXEL_ATOMIC(fetch_max, max(old, x))

private:
    auto fetch(int texel) const {
        if constexpr (Traits & detail::depths) return texels[texel].x;
        else return texels[texel];
    }

    // After the coordinates comes an array's layer, and then a sample or a level.
    int find(Whole at, uint first = 0, uint second = 0) const {
        uint x = detail::component<0>(at), y = 0, z = is_array ? first : 0;
        if constexpr (Axes > 1) y = at.y;
        if constexpr (Axes > 2) z = at.z;
        uint last = is_array ? second : first;
        if constexpr (Traits & detail::multisampled) return lab_texel(shape, x, y, z, 0, last);
        else return lab_texel(shape, x, y, z, last, 0);
    }

    template <class... A> static detail::Lookup look(Fraction at, A... rest) {
        static_assert(Access == access::sample, "invalid MSL: a storage texture is sampled");
        detail::Lookup lookup = {};
        lookup.at[0] = detail::component<0>(at);
        if constexpr (Axes > 1) lookup.at[1] = at.y;
        if constexpr (Axes > 2) lookup.at[2] = at.z;
        lookup.wants_layer = is_array;
        (lookup.take(rest), ...);
        return lookup;
    }
};

#define LAB_TEXTURE(name, axes, traits)                                                     \
    template <class T, access A = access::sample> using name = texture<T, A, axes, traits>; \
    template <class T, access A = access::sample>                                           \
    using name##_array = texture<T, A, axes, traits | detail::layered>;

LAB_TEXTURE(texture1d, 1, 0)
LAB_TEXTURE(texture2d, 2, 0)
LAB_TEXTURE(texture3d, 3, 0)
LAB_TEXTURE(texturecube, 3, detail::cube)
LAB_TEXTURE(texture2d_ms, 2, detail::multisampled)
LAB_TEXTURE(depth2d, 2, detail::depths)
LAB_TEXTURE(depthcube, 3, detail::depths | detail::cube)
LAB_TEXTURE(depth2d_ms, 2, detail::depths | detail::multisampled)

} // namespace types
} // namespace metal

namespace lab {

// The memory behind a texture. It takes its parameter's type.
struct Texture {
    unsigned *texels, *shape;
    template <class T, metal::access A, int Axes, int Traits>
    operator metal::texture<T, A, Axes, Traits>() const {
        return {reinterpret_cast<metal::vec<T, 4>*>(texels), reinterpret_cast<lab_shape*>(shape)};
    }
};

} // namespace lab
