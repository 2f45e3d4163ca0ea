/* Calls FXC or DXC for fp64-lab, on Windows or under Wine. src/fxc/host.rs is the other end.
 *
 * A message is a 32-bit count of fields, and a field is a 32-bit length and that many bytes.
 *
 *   first:  library path, "FXC" or "DXC"            ->  error, version resource
 *   then:   source, entry, profile, options, limit  ->  bytecode, disassembly, log, CPU time, wall time
 *
 * FXC's options are its flags in decimal, and DXC's are its arguments with spaces between. Times are
 * 64-bit counts of microseconds. The limit is such a count in decimal, or empty. A compile that uses
 * more CPU time is answered with that time alone, and the host ends.
 */

#include <windows.h>

#include <d3dcompiler.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MAX_FIELDS = 5, MAX_ARGUMENTS = 24, STACK_BYTES = 64 << 20, POLL_MILLISECONDS = 50 };
/* Without this flag the disassembler prints floats with six decimals. */
enum { PRINT_HEX_LITERALS = 0x80 };

typedef struct { const char *bytes; uint32_t length; } Field;
typedef struct { Field fields[MAX_FIELDS]; volatile LONG is_answered; } Request;
typedef struct { ID3DBlob *bytecode, *disassembly, *log; uint64_t cpu, wall; } Reply;

/* The parts of dxcapi.h that are used, since MinGW lacks it. DXC's blobs are laid out as FXC's. */
typedef struct { const void *bytes; SIZE_T length; UINT code_page; } DxcBuffer;
typedef struct DxcResult { const struct DxcResultMethods *methods; } DxcResult;
struct DxcResultMethods {
    void *query_interface, *add_ref;
    ULONG (WINAPI *release)(DxcResult *);
    HRESULT (WINAPI *status)(DxcResult *, HRESULT *);
    HRESULT (WINAPI *result)(DxcResult *, ID3DBlob **);
    HRESULT (WINAPI *errors)(DxcResult *, ID3DBlob **);
};
typedef struct DxcCompiler { const struct DxcCompilerMethods *methods; } DxcCompiler;
struct DxcCompilerMethods {
    void *query_interface, *add_ref, *release;
    HRESULT (WINAPI *compile)(DxcCompiler *, const DxcBuffer *, const WCHAR **, UINT32, void *,
                              const GUID *, DxcResult **);
    HRESULT (WINAPI *disassemble)(DxcCompiler *, const DxcBuffer *, const GUID *, DxcResult **);
};
typedef HRESULT (WINAPI *DxcCreate)(const GUID *, const GUID *, DxcCompiler **);
static const GUID DXC_CLASS =
    {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID DXC_COMPILER_3 =
    {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID DXC_RESULT =
    {0x58346cda, 0xdde7, 0x4497, {0x94, 0x61, 0x6f, 0x87, 0xaf, 0x5e, 0x06, 0x59}};

static pD3DCompile fxc_compile;
static pD3DDisassemble fxc_disassemble;
static DxcCompiler *dxc;

/* Ends at once, even while another thread is inside the compiler. */
static void quit(UINT status) { TerminateProcess(GetCurrentProcess(), status); }

static LONG WINAPI on_crash(EXCEPTION_POINTERS *crash) {
    quit(crash->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void *allocate(size_t bytes) {
    void *memory = calloc(bytes, 1);
    if (!memory) quit(ERROR_OUTOFMEMORY);
    return memory;
}

static void read_bytes(void *to, DWORD length) {
    for (DWORD done = 0, moved; done < length; done += moved) {
        HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
        if (!ReadFile(input, (char *)to + done, length - done, &moved, NULL) || !moved) quit(0);
    }
}

static void write_bytes(const void *from, DWORD length) {
    for (DWORD done = 0, moved; done < length; done += moved) {
        HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
        if (!WriteFile(output, (const char *)from + done, length - done, &moved, NULL)) quit(0);
    }
}

/* Each field gets a zero after it, so it is a C string too. */
static Request *receive(void) {
    Request *request = allocate(sizeof *request);
    uint32_t count;
    read_bytes(&count, sizeof count);
    if (count > MAX_FIELDS) quit(ERROR_INVALID_DATA);
    for (Field *field = request->fields; field < request->fields + count; field++) {
        read_bytes(&field->length, sizeof field->length);
        field->bytes = allocate((size_t)field->length + 1);
        read_bytes((void *)field->bytes, field->length);
    }
    return request;
}

static void answer(const Field *fields, uint32_t count) {
    write_bytes(&count, sizeof count);
    for (const Field *field = fields; field < fields + count; field++) {
        write_bytes(&field->length, sizeof field->length);
        write_bytes(field->bytes, field->length);
    }
}

static WCHAR *widen(Field text) {
    WCHAR *wide = allocate(((size_t)text.length + 1) * sizeof *wide);
    MultiByteToWideChar(CP_UTF8, 0, text.bytes, -1, wide, text.length + 1);
    return wide;
}

static Field contents(ID3DBlob *blob) {
    if (!blob) return (Field){"", 0};
    return (Field){blob->lpVtbl->GetBufferPointer(blob), (uint32_t)blob->lpVtbl->GetBufferSize(blob)};
}

static uint64_t cpu_time(void) {
    FILETIME created, ended, kernel, user;
    GetProcessTimes(GetCurrentProcess(), &created, &ended, &kernel, &user);
    uint64_t high = (uint64_t)kernel.dwHighDateTime + user.dwHighDateTime;
    return ((high << 32) + kernel.dwLowDateTime + user.dwLowDateTime) / 10;
}

static uint64_t wall_time(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)(1e6 * (double)ticks.QuadPart / (double)frequency.QuadPart);
}

static Reply start_clocks(void) { return (Reply){NULL, NULL, NULL, cpu_time(), wall_time()}; }

static void stop_clocks(Reply *reply) {
    reply->wall = wall_time() - reply->wall;
    reply->cpu = cpu_time() - reply->cpu;
}

static Reply run_fxc(Field source, Field entry, Field profile, Field options) {
    UINT flags = strtoul(options.bytes, NULL, 10);
    Reply reply = start_clocks();
    fxc_compile(source.bytes, source.length, "shader.hlsl", NULL, NULL, entry.bytes, profile.bytes,
                flags, 0, &reply.bytecode, &reply.log);
    stop_clocks(&reply);
    if (reply.bytecode) {
        Field code = contents(reply.bytecode);
        fxc_disassemble(code.bytes, code.length, PRINT_HEX_LITERALS, NULL, &reply.disassembly);
    }
    return reply;
}

static Reply run_dxc(Field source, Field entry, Field profile, Field options) {
    WCHAR *wide_entry = widen(entry), *wide_profile = widen(profile), *words = widen(options);
    const WCHAR *arguments[MAX_ARGUMENTS] =
        {L"shader.hlsl", L"-E", wide_entry, L"-T", wide_profile, words};
    UINT32 count = 6;
    for (WCHAR *gap = words; count < MAX_ARGUMENTS && (gap = wcschr(gap, L' ')) != NULL;) {
        *gap++ = 0;
        arguments[count++] = gap;
    }
    DxcBuffer text = {source.bytes, source.length, CP_UTF8};
    DxcResult *result = NULL;
    Reply reply = start_clocks();
    HRESULT status = dxc->methods->compile(dxc, &text, arguments, count, NULL, &DXC_RESULT, &result);
    stop_clocks(&reply);
    if (SUCCEEDED(status)) {
        result->methods->status(result, &status);
        if (SUCCEEDED(status)) result->methods->result(result, &reply.bytecode);
        result->methods->errors(result, &reply.log);
        result->methods->release(result);
    }
    if (reply.bytecode) {
        Field code = contents(reply.bytecode);
        DxcBuffer container = {code.bytes, code.length, 0};
        if (SUCCEEDED(dxc->methods->disassemble(dxc, &container, &DXC_RESULT, &result))) {
            result->methods->result(result, &reply.disassembly);
            result->methods->release(result);
        }
    }
    free(wide_entry);
    free(wide_profile);
    free(words);
    return reply;
}

static DWORD WINAPI compile(void *argument) {
    Request *request = argument;
    const Field *in = request->fields;
    Reply reply = (dxc ? run_dxc : run_fxc)(in[0], in[1], in[2], in[3]);
    Field out[] = {contents(reply.bytecode), contents(reply.disassembly), contents(reply.log),
                   {(char *)&reply.cpu, sizeof reply.cpu}, {(char *)&reply.wall, sizeof reply.wall}};
    if (!InterlockedExchange(&request->is_answered, 1)) answer(out, ARRAYSIZE(out));
    ID3DBlob *blobs[] = {reply.bytecode, reply.disassembly, reply.log};
    for (size_t i = 0; i < ARRAYSIZE(blobs); i++)
        if (blobs[i]) blobs[i]->lpVtbl->Release(blobs[i]);
    return 0;
}

/* Runs one compile, and ends the host if that passes its limit of CPU time. */
static DWORD WINAPI supervise(void *argument) {
    Request *request = argument;
    const Field *in = request->fields;
    uint64_t limit = in[4].length ? strtoull(in[4].bytes, NULL, 10) : UINT64_MAX, start = cpu_time();
    HANDLE thread =
        CreateThread(NULL, STACK_BYTES, compile, request, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    if (!thread) quit(GetLastError());
    while (WaitForSingleObject(thread, POLL_MILLISECONDS) == WAIT_TIMEOUT) {
        uint64_t used = cpu_time() - start;
        if (used > limit && !InterlockedExchange(&request->is_answered, 1)) {
            answer(&(Field){(char *)&used, sizeof used}, 1);
            quit(0);
        }
    }
    CloseHandle(thread);
    for (size_t i = 0; i < MAX_FIELDS; i++) free((void *)in[i].bytes);
    free(request);
    return 0;
}

static void load(Field path, Field kind) {
    char error[64] = "";
    Field out[] = {{error, 0}, {"", 0}};
    HMODULE library = LoadLibraryExW(widen(path), NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    if (library) {
        fxc_compile = (pD3DCompile)(void *)GetProcAddress(library, "D3DCompile");
        fxc_disassemble = (pD3DDisassemble)(void *)GetProcAddress(library, "D3DDisassemble");
        DxcCreate create = (DxcCreate)(void *)GetProcAddress(library, "DxcCreateInstance");
        int wants_dxc = strcmp(kind.bytes, "DXC") == 0;
        if (wants_dxc && create) create(&DXC_CLASS, &DXC_COMPILER_3, &dxc);
        if (wants_dxc ? !dxc : !(fxc_compile && fxc_disassemble))
            snprintf(error, sizeof error, "it does not hold that compiler");
        HRSRC version = FindResource(library, MAKEINTRESOURCE(VS_VERSION_INFO), RT_VERSION);
        if (version) {
            out[1].bytes = LockResource(LoadResource(library, version));
            out[1].length = SizeofResource(library, version);
        }
    } else {
        snprintf(error, sizeof error, "it did not load as a 64-bit DLL (error %lu)", GetLastError());
    }
    out[0].length = (uint32_t)strlen(error);
    answer(out, ARRAYSIZE(out));
}

/* This thread only reads, so the end of the input stops the host in the middle of a compile too. */
int main(void) {
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    SetUnhandledExceptionFilter(on_crash);
    const Field *first = receive()->fields;
    load(first[0], first[1]);
    for (;;) {
        HANDLE thread = CreateThread(NULL, 0, supervise, receive(), 0, NULL);
        if (!thread) quit(GetLastError());
        CloseHandle(thread);
    }
}
