// What compiled kernels share with the runtime. It is both C and C++.
// The runtime stands for a GPU's hardware, so no math mode applies to it.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// Where an invocation is. A draw's vertices or pixels are numbered by `global[0]`.
struct lab_invocation {
    unsigned global[3], local[3], group[3], groups[3], size[3], index;
};

// Runs one invocation of a kernel, given the memory behind its parameters.
typedef void (*lab_kernel)(unsigned* const* blocks, const struct lab_invocation*);
extern lab_kernel lab_kernels[];

// What only a run shows that the lab cannot do. Each is an exit status, which `results.rs` names.
enum lab_lack { LAB_DIVERGED = 10, LAB_REREAD, LAB_GRADIENT, LAB_NO_MEMORY };
__attribute__((noreturn)) void lab_give_up(enum lab_lack);

// The memory of the workgroup's variable of this number.
void* lab_threadgroup(unsigned number, unsigned long bytes);
void lab_barrier(void);
// Gives each pixel the values that all four brought to one line of the MSL, and its own number.
unsigned lab_share(float own, unsigned line, float quad[4]);
void lab_discard(void);
int lab_is_discarded(void);

// A texture's layout, as `texture.rs` writes it.
struct lab_shape {
    unsigned size[3], levels, samples, is_volume, is_cube;
    // The channels that its format keeps, the word for an absent alpha, and whether a write rounds.
    unsigned channels, one, rounds;
    // If it does, a word follows for each texel, which marks it as written.
};

// The arguments of a sample or a gather.
struct lab_lookup {
    float at[3], level;
    int offset[3];
    unsigned layer, has_gradient;
};

enum { LAB_OUTSIDE = -1 };

__attribute__((const)) unsigned lab_size(const struct lab_shape*, unsigned axis, unsigned level);
// The number of a texel, or LAB_OUTSIDE.
__attribute__((const)) int lab_texel(const struct lab_shape*, unsigned x, unsigned y, unsigned z,
                                     unsigned level, unsigned sample);
// The number of the nearest texel.
int lab_nearest(const struct lab_shape*, const struct lab_lookup*);
// The number of the texel that gives one component of a gather.
int lab_gathered(const struct lab_shape*, const struct lab_lookup*, unsigned component);
// Makes a texel that was just written hold what its format keeps.
void lab_wrote(struct lab_shape*, int texel, unsigned channels[4]);
// Gives up if a texel's value depends on how its format rounds.
void lab_will_read(const struct lab_shape*, int texel);

#ifdef __cplusplus
}
#endif
