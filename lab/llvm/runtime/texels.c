// Finds the texels that a read, a sample or a gather takes.
#include "runtime.h"

#include <math.h>

enum { FACES = 6 };

// For each face of a cube, from +X to -Z: the directions of its columns, its rows and its centre.
static const int FACE_AXES[FACES][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
};

unsigned lab_size(const struct lab_shape* shape, unsigned axis, unsigned level) {
    if (axis == 2 && !shape->is_volume) return shape->size[2];
    unsigned halved = level < 32 ? shape->size[axis] >> level : 0;
    return halved ? halved : 1;
}

int lab_texel(const struct lab_shape* shape, unsigned x, unsigned y, unsigned z, unsigned level,
              unsigned sample) {
    if (level >= shape->levels || sample >= shape->samples) return LAB_OUTSIDE;
    unsigned width = lab_size(shape, 0, level), height = lab_size(shape, 1, level);
    if (x >= width || y >= height || z >= lab_size(shape, 2, level)) return LAB_OUTSIDE;
    unsigned texel = (z * height + y) * width + x;
    for (unsigned i = 0; i < level; i++) {
        texel += lab_size(shape, 0, i) * lab_size(shape, 1, i) * lab_size(shape, 2, i);
    }
    return texel * shape->samples + sample;
}

// NaN gives 0.
static unsigned clamped(double whole, unsigned count) { return fmin(fmax(whole, 0), count - 1); }

static unsigned repeated(double whole, unsigned count) {
    double rest = fmod(whole, count);
    return clamped(rest < 0 ? rest + count : rest, count);
}

// The face that a direction meets, and where on it, from 0 to 1.
static unsigned project(const double direction[3], double on_face[2]) {
    unsigned major = 2;
    for (unsigned axis = 2; axis--;) {
        if (fabs(direction[axis]) > fabs(direction[major])) major = axis;
    }
    unsigned face = 2 * major + (direction[major] < 0);
    for (int i = 0; i < 2; i++) {
        const int* axis = FACE_AXES[face][i];
        double along = axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2];
        on_face[i] = (along / fabs(direction[major]) + 1) / 2;
    }
    return face;
}

// `shift` moves the point by that many texels. A point that leaves its face goes on to the next.
static int on_cube(const struct lab_shape* shape, const struct lab_lookup* lookup, unsigned level,
                   const double shift[3]) {
    unsigned size = lab_size(shape, 0, level);
    double direction[3] = {lookup->at[0], lookup->at[1], lookup->at[2]}, at[2];
    unsigned face = project(direction, at);
    if (shift[0] != 0) {
        for (int i = 0; i < 2; i++) at[i] = (floor(at[i] * size + shift[i]) + 0.5) / size * 2 - 1;
        for (int i = 0; i < 3; i++) {
            const int(*axes)[3] = FACE_AXES[face];
            direction[i] = axes[0][i] * at[0] + axes[1][i] * at[1] + axes[2][i];
        }
        face = project(direction, at);
    }
    unsigned layer = clamped(lookup->layer, shape->size[2] / FACES) * FACES + face;
    unsigned x = clamped(floor(at[0] * size), size), y = clamped(floor(at[1] * size), size);
    return lab_texel(shape, x, y, layer, level, 0);
}

static int shifted(const struct lab_shape* shape, const struct lab_lookup* lookup,
                   const double shift[3]) {
    if (lookup->has_gradient && shape->levels > 1) lab_give_up(LAB_GRADIENT);
    unsigned level = clamped(ceil(lookup->level - 0.5), shape->levels), at[3];
    if (shape->is_cube) return on_cube(shape, lookup, level, shift);
    for (int axis = 0; axis < 3; axis++) {
        unsigned size = lab_size(shape, axis, level);
        double whole = floor((double)lookup->at[axis] * size + shift[axis]);
        at[axis] = repeated(whole + lookup->offset[axis], size);
    }
    if (!shape->is_volume) at[2] = clamped(lookup->layer, shape->size[2]);
    return lab_texel(shape, at[0], at[1], at[2], level, 0);
}

int lab_nearest(const struct lab_shape* shape, const struct lab_lookup* lookup) {
    return shifted(shape, lookup, (double[3]){0});
}

// A gather's components go round from the lower left, where rows are numbered downwards.
int lab_gathered(const struct lab_shape* shape, const struct lab_lookup* lookup,
                 unsigned component) {
    static const double CORNERS[4][3] = {{-0.5, 0.5}, {0.5, 0.5}, {0.5, -0.5}, {-0.5, -0.5}};
    return shifted(shape, lookup, CORNERS[component]);
}

void lab_wrote(struct lab_shape* shape, int texel, unsigned channels[4]) {
    for (unsigned i = shape->channels; i < 4; i++) channels[i] = i == 3 ? shape->one : 0;
    if (shape->rounds) ((unsigned*)(shape + 1))[texel] = 1;
}

void lab_will_read(const struct lab_shape* shape, int texel) {
    if (shape->rounds && ((const unsigned*)(shape + 1))[texel]) lab_give_up(LAB_REREAD);
}
