// The runtime as one translation unit, which the lab compiles once for the host.

// macOS declares coroutines only with the first, which hides `MAP_ANON` without one of the others.
#define _XOPEN_SOURCE 700
#define _DARWIN_C_SOURCE
#define _DEFAULT_SOURCE

#include "dispatch.c"
#include "main.c"
#include "texels.c"
