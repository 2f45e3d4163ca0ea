// One dispatch or draw.
#pragma once

#include "runtime.h"

#include <stddef.h>

struct dispatch {
    lab_kernel kernel;
    // Whether invocations wait for each other, at a barrier or a derivative.
    unsigned takes_turns;
    unsigned size[3], groups[3], block_count;
    unsigned** blocks;
    // The size of each block that the kernel may write, and 0 for the others.
    size_t* result_bytes;
};

void run_dispatch(const struct dispatch*);

// Zeroed memory with the alignment of any of Metal's types.
void* allocate(size_t bytes);
