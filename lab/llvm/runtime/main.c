// Runs each kernel of a batch in a process of its own, so that none can harm another.
//
// The one argument names a file of words: the time limit in seconds, and then for each kernel
//   the words that follow, whether its invocations take turns, its workgroup's size, its cases
//   for each case: the workgroups to dispatch, its blocks
//     for each block: whether it is a result, its length, its words
// For each kernel, standard output gets 0 and the results, or else one word that says how it ended:
// an exit status, or a signal's number times 256.
#include "dispatch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

// A load of a `float3` reads past its last component, and a `long4` is aligned to 32 bytes.
enum { MARGIN = 32 };

void lab_give_up(enum lab_lack lack) { _exit(lack); }

void* allocate(size_t bytes) {
    void* memory;
    if (posix_memalign(&memory, MARGIN, bytes + MARGIN)) lab_give_up(LAB_NO_MEMORY);
    return memset(memory, 0, bytes + MARGIN);
}

static const unsigned* take(const unsigned** words, size_t count) {
    *words += count;
    return *words - count;
}

static void read_case(struct dispatch* dispatch, const unsigned** words) {
    memcpy(dispatch->groups, take(words, 3), sizeof dispatch->groups);
    unsigned count = dispatch->block_count = *take(words, 1);
    dispatch->blocks = allocate(count * sizeof(unsigned*));
    dispatch->result_bytes = allocate(count * sizeof(size_t));
    for (unsigned i = 0; i < count; i++) {
        size_t is_result = *take(words, 1), length = *take(words, 1), bytes = 4 * length;
        dispatch->blocks[i] = memcpy(allocate(bytes), take(words, length), bytes);
        dispatch->result_bytes[i] = is_result ? bytes : 0;
    }
}

static void run(lab_kernel kernel, const unsigned* words, unsigned seconds) {
    struct dispatch common = {.kernel = kernel, .takes_turns = *take(&words, 1)};
    memcpy(common.size, take(&words, 3), sizeof common.size);
    unsigned count = *take(&words, 1);
    struct dispatch* cases = allocate(count * sizeof common);
    alarm(seconds);
    for (unsigned i = 0; i < count; i++) {
        cases[i] = common;
        read_case(&cases[i], &words);
        run_dispatch(&cases[i]);
    }
    alarm(0);
    fwrite(&(unsigned){0}, 4, 1, stdout);
    for (struct dispatch* each = cases; each < cases + count; each++) {
        for (unsigned i = 0; i < each->block_count; i++) {
            fwrite(each->blocks[i], 1, each->result_bytes[i], stdout);
        }
    }
}

int main(int count, char** arguments) {
    FILE* file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    unsigned seconds, length;
    if (!file || fread(&seconds, 4, 1, file) != 1) return 1;
    for (lab_kernel* kernel = lab_kernels; *kernel; kernel++) {
        if (fread(&length, 4, 1, file) != 1) return 1;
        unsigned* words = allocate(4ul * length);
        if (fread(words, 4, length, file) != length) return 1;
        pid_t child = fork();
        if (child == 0) {
            run(*kernel, words, seconds);
            _exit(fflush(stdout) != 0);
        }
        int status;
        if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
        unsigned ending = WIFSIGNALED(status) ? WTERMSIG(status) * 256 : WEXITSTATUS(status);
        if (ending && write(STDOUT_FILENO, &ending, 4) != 4) return 1;
        free(words);
    }
}
