// Compiles one HLSL file with FXC or DXC, by its extension, with the flags that wgpu gives them.
// The file's first line is a comment with its profile and entry point. The compilers' DLLs lie beside this program.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <windows.h>

// The parts of DXC's interface that are used here. MinGW has no header for it.
typedef struct { const void *text; SIZE_T size; UINT encoding; } Source;
typedef struct Result {
    struct {
        void *unknown[3];
        HRESULT (*status)(struct Result *, HRESULT *);
        void *object;
        HRESULT (*errors)(struct Result *, ID3DBlob **);
    } *methods;
} Result;
typedef struct Compiler {
    struct {
        void *unknown[3];
        HRESULT (*compile)(struct Compiler *, const Source *, LPCWSTR *, UINT32, void *, const GUID *, Result **);
    } *methods;
} Compiler;
static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static char text[1 << 22], profile[64], entry[128];

static void *function_of(const char *library, const char *name) {
    void *function = GetProcAddress(LoadLibraryA(library), name);
    if (!function) {
        fprintf(stderr, "cannot load %s: error %lu\n", library, GetLastError());
        exit(2);
    }
    return function;
}

static HRESULT with_fxc(size_t size, ID3DBlob **errors) {
    pD3DCompile compile = function_of("d3dcompiler_47.dll", "D3DCompile");
    ID3DBlob *code;
    return compile(text, size, NULL, NULL, NULL, entry, profile, D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, errors);
}

static HRESULT with_dxc(size_t size, ID3DBlob **errors) {
    HRESULT (*create)(const GUID *, const GUID *, Compiler **) = function_of("dxcompiler.dll", "DxcCreateInstance");
    wchar_t wide_profile[64], wide_entry[128];
    mbstowcs(wide_profile, profile, 64);
    mbstowcs(wide_entry, entry, 128);
    LPCWSTR flags[] = {L"-E", wide_entry, L"-T", wide_profile, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    Source source = {text, size, CP_UTF8};
    Compiler *compiler;
    Result *result;
    HRESULT status;
    if (FAILED(status = create(&COMPILER_CLASS, &COMPILER_3, &compiler)) ||
        FAILED(status = compiler->methods->compile(compiler, &source, flags, ARRAYSIZE(flags), NULL, &RESULT, &result))) {
        return status;
    }
    result->methods->status(result, &status);
    result->methods->errors(result, errors);
    // wgpu takes any message for a failure.
    return *errors && ID3D10Blob_GetBufferSize(*errors) > 1 ? E_FAIL : status;
}

int main(int count, char **arguments) {
    FILE *file = count == 2 ? fopen(arguments[1], "rb") : NULL;
    size_t size = file ? fread(text, 1, sizeof text - 1, file) : 0;
    if (sscanf(text, "// %63s %127s", profile, entry) != 2) {
        fprintf(stderr, "usage: hlsl FILE.fxc|FILE.dxc\n");
        return 2;
    }
    ID3DBlob *errors = NULL;
    DWORD start = GetTickCount();
    HRESULT status = (strstr(arguments[1], ".fxc") ? with_fxc : with_dxc)(size, &errors);
    if (FAILED(status)) {
        int length = errors ? ID3D10Blob_GetBufferSize(errors) : 0;
        const char *message = errors ? ID3D10Blob_GetBufferPointer(errors) : "";
        fprintf(stderr, "%s is refused with %#lx:\n%.*s\n", arguments[1], status, length, message);
        return 1;
    }
    printf("%.1f s %s\n", (GetTickCount() - start) / 1000.0, arguments[1]);
    return 0;
}
