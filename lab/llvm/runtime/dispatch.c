// Runs the invocations of a dispatch or a draw, one workgroup or quad after another.
#include "dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STACK_BYTES = 1 << 20, GUARD_BYTES = 1 << 16, QUAD = 4 };

// Fills a workgroup's memory at its start. It is neither zero nor NaN as any type, and a true bool.
enum { UNINITIALISED = 0x41 };

struct invocation {
    struct lab_invocation place;
    ucontext_t context;
    char* stack;
    int is_done, is_discarded;
    // What it brought to its latest derivative, and from which line. The line is 0 once it is done.
    float value;
    unsigned line;
};

struct variable {
    struct variable* next;
    unsigned number;
    size_t bytes;
    void* memory;
};

static const struct dispatch* dispatch;
static struct invocation *invocations, *current;
static struct variable* variables;
static ucontext_t scheduler;
static float shared[QUAD];
// The blocks as they were before a discarded pixel's turn.
static void** saved;

void* lab_threadgroup(unsigned number, unsigned long bytes) {
    for (struct variable* known = variables; known; known = known->next) {
        if (known->number == number) return known->memory;
    }
    struct variable* added = allocate(sizeof *added);
    *added = (struct variable){variables, number, bytes, allocate(bytes)};
    variables = added;
    return memset(added->memory, UNINITIALISED, bytes);
}

void lab_barrier(void) { swapcontext(&current->context, &scheduler); }

unsigned lab_share(float own, unsigned line, float quad[QUAD]) {
    current->value = own;
    current->line = line;
    lab_barrier();
    current->line = 0;
    memcpy(quad, shared, sizeof shared);
    return current->place.index;
}

// A discarded pixel runs on for its neighbours' derivatives. Its stores are plain ones, which
// nothing can stop, so they are undone at the end of each of its turns.
static void save_blocks(void) {
    saved = allocate(dispatch->block_count * sizeof *saved);
    for (unsigned i = 0; i < dispatch->block_count; i++) {
        size_t bytes = dispatch->result_bytes[i];
        saved[i] = memcpy(allocate(bytes), dispatch->blocks[i], bytes);
    }
}

static void restore_blocks(void) {
    for (unsigned i = 0; i < dispatch->block_count; i++) {
        memcpy(dispatch->blocks[i], saved[i], dispatch->result_bytes[i]);
        free(saved[i]);
    }
    free(saved);
}

void lab_discard(void) {
    if (!current->is_discarded) save_blocks();
    current->is_discarded = 1;
}

int lab_is_discarded(void) { return current->is_discarded; }

static void run_current(void) {
    dispatch->kernel(dispatch->blocks, &current->place);
    current->is_done = 1;
}

static void give_turn(struct invocation* invocation) {
    current = invocation;
    if (current->is_discarded) save_blocks();
    if (dispatch->takes_turns) swapcontext(&scheduler, &current->context);
    else run_current();
    if (current->is_discarded) restore_blocks();
}

static void prepare_coroutine(struct invocation* invocation) {
    if (!invocation->stack) {
        int access = PROT_READ | PROT_WRITE;
        char* stack = mmap(NULL, STACK_BYTES, access, MAP_PRIVATE | MAP_ANON, -1, 0);
        if (stack == MAP_FAILED) lab_give_up(LAB_NO_MEMORY);
        mprotect(stack, GUARD_BYTES, PROT_NONE);
        invocation->stack = stack;
    }
    getcontext(&invocation->context);
    invocation->context.uc_stack = (stack_t){.ss_sp = invocation->stack, .ss_size = STACK_BYTES};
    invocation->context.uc_link = &scheduler;
    makecontext(&invocation->context, run_current, 0);
}

// Pixels that parted cannot be brought together again, so a later derivative could be wrong.
static void share_values(void) {
    for (unsigned i = 0; i < QUAD; i++) {
        if (invocations[i].line != invocations[0].line) lab_give_up(LAB_DIVERGED);
        shared[i] = invocations[i].value;
    }
}

// The last invocation goes first. Code that lacks a barrier after the first one's work then fails.
static void take_turns(unsigned count) {
    for (unsigned i = 0; i < count; i++) prepare_coroutine(&invocations[i]);
    for (int is_waiting = 1; is_waiting;) {
        is_waiting = 0;
        for (unsigned i = count; i--;) {
            if (!invocations[i].is_done) give_turn(&invocations[i]);
            is_waiting |= !invocations[i].is_done;
        }
        if (count == QUAD) share_values();
    }
}

// Splits a number into its place on three axes, of which x changes fastest.
static void split(unsigned number, const unsigned size[3], unsigned place[3]) {
    for (int axis = 0; axis < 3; axis++) {
        place[axis] = number % size[axis];
        number /= size[axis];
    }
}

static void run_workgroup(unsigned number, unsigned count) {
    for (struct variable* each = variables; each; each = each->next) {
        memset(each->memory, UNINITIALISED, each->bytes);
    }
    for (unsigned i = 0; i < count; i++) {
        struct lab_invocation* place = &invocations[i].place;
        split(number, dispatch->groups, place->group);
        split(place->index = i, dispatch->size, place->local);
        for (int axis = 0; axis < 3; axis++) {
            place->size[axis] = dispatch->size[axis];
            place->groups[axis] = dispatch->groups[axis];
            place->global[axis] = place->group[axis] * place->size[axis] + place->local[axis];
        }
        invocations[i].is_done = invocations[i].is_discarded = 0;
    }
    if (dispatch->takes_turns) take_turns(count);
    else for (unsigned i = 0; i < count; i++) give_turn(&invocations[i]);
}

void run_dispatch(const struct dispatch* chosen) {
    dispatch = chosen;
    const unsigned *size = dispatch->size, *groups = dispatch->groups;
    unsigned count = size[0] * size[1] * size[2];
    // A process runs one kernel, so every dispatch has workgroups of the same size.
    if (!invocations) invocations = allocate(count * sizeof *invocations);
    for (unsigned i = 0; i < groups[0] * groups[1] * groups[2]; i++) run_workgroup(i, count);
}
