// A stand-in for NVIDIA's driver and for NVRTC, which runs CUDA source on the CPU.
//
// It has the functions that Morok and cudarc call, under their names in cuda.h and nvrtc.h. To compile is to run
// ./compile, which is beside this library; a "cubin" is the path of the shared object that it makes. Work is put off
// for as long as it may be. A copy of the library whose name ends in .12 is an NVRTC 12, which knows older GPUs.
//
// EMULATOR_FAIL="function code" makes a function fail, or with `crash` or `hang` for the code, do that. If
// EMULATOR_ONCE names a file, only the process that removes it is affected. EMULATOR_VERSION is the driver's version of
// CUDA, EMULATOR_CAPABILITY the GPU's compute capability, and EMULATOR_MIB its memory. With EMULATOR_POOLS=0 it cannot
// allocate in a stream.

#include <dlfcn.h>
#include <setjmp.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <sstream>
#include <string>
#include <vector>

#include "launch.h"
#include "ptx.h"
#include "streams.h"

namespace {

enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, INVALID_CONTEXT = 201, NOT_FOUND = 500, LAUNCH_FAILED = 719 };

int setting(const char* name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

const size_t MEMORY_BYTES = size_t(setting("EMULATOR_MIB", 4096)) << 20;
const int MOST_SHARED_BYTES = 227 << 10;

std::mutex gpu;
std::map<char*, size_t> allocations;
size_t allocated;
thread_local void* context;
std::atomic<long> handles{16};

struct Function {
    void (*run)(Launch*);
    // The size of each, and then 0.
    const unsigned* parameters;
    unsigned most_shared_bytes = 48 << 10;
};

struct Program {
    std::string source, log, cubin;
};

int injected(const char* function) {
    const char* failure = getenv("EMULATOR_FAIL");
    const size_t length = strlen(function);
    if (!failure || strncmp(failure, function, length) || failure[length] != ' ') return 0;
    static const bool is_chosen = !getenv("EMULATOR_ONCE") || !unlink(getenv("EMULATOR_ONCE"));
    const std::string how = is_chosen ? failure + length + 1 : "0";
    if (how == "crash") abort();
    while (how == "hang") pause();
    return stoi(how);
}

bool is_allocated(char* address, size_t bytes) {
    auto after = allocations.upper_bound(address);
    return after != allocations.begin() && (--after, address + bytes <= after->first + after->second);
}

// The threads of a block that has collective operations are fibers, each of which runs until it must wait.
struct Fiber {
    jmp_buf registers;
    bool is_done;
};

jmp_buf scheduler;
Fiber fibers[1024];
unsigned fibers_made;
Launch* running;
void (*kernel)(Launch*);

void yield() {
    if (!_setjmp(fibers[running->thread].registers)) _longjmp(scheduler, 1);
}

void serve() {
    for (;;) {
        yield();
        kernel(running);
        fibers[running->thread].is_done = true;
        running->progress++;
    }
}

void make_fiber() {
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = {malloc(1 << 20), 0, 1 << 20};
    makecontext(&fiber, serve, 0);
    running->thread = fibers_made++;
    if (!_setjmp(scheduler)) setcontext(&fiber);
}

void resume(unsigned thread) {
    running->thread = thread;
    if (!_setjmp(scheduler)) _longjmp(fibers[thread].registers, 1);
}

// Whether every thread came to its end.
bool run_block() {
    while (fibers_made < running->threads) make_fiber();
    for (unsigned thread = 0; thread < running->threads; thread++) fibers[thread].is_done = false;
    for (bool is_waiting = true; is_waiting;) {
        const unsigned long before = running->progress;
        is_waiting = false;
        for (unsigned thread = 0; thread < running->threads; thread++) {
            if (!fibers[thread].is_done) resume(thread);
            is_waiting |= !fibers[thread].is_done;
        }
        if (running->progress == before) return fibers_made = 0, false;
    }
    return true;
}

int allocate(char** address, size_t bytes) {
    if (bytes > MEMORY_BYTES - allocated || posix_memalign((void**)address, 256, bytes)) return OUT_OF_MEMORY;
    memset(*address, POISON, bytes);
    allocated += allocations[*address] = bytes;
    return 0;
}

int release(char* address) {
    if (!allocations.count(address)) abort();
    allocated -= allocations[address];
    allocations.erase(address);
    free(address);
    return 0;
}

std::string own_file() {
    Dl_info library;
    return dladdr((void*)own_file, &library), library.dli_fname;
}

bool is_nvrtc_12() { return own_file().substr(own_file().rfind('.')) == ".12"; }

int copy_out(const std::string& text, char* to) {
    memcpy(to, text.c_str(), text.size() + 1);
    return 0;
}

}  // namespace

#define ANY_TIME if (int code = injected(__func__)) return code
#define IN_CONTEXT ANY_TIME; if (!context) return INVALID_CONTEXT; std::lock_guard<std::mutex> lock(gpu)

extern "C" {

int cuInit(unsigned) { ANY_TIME; return 0; }
int cuGetErrorString(int, const char** text) { *text = "an emulated failure"; return 0; }
int cuGetErrorName(int code, const char** name) {
    const std::map<int, const char*> names{{100, "CUDA_ERROR_NO_DEVICE"}, {700, "CUDA_ERROR_ILLEGAL_ADDRESS"}};
    return names.count(code) ? *name = names.at(code), 0 : INVALID_VALUE;
}

int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char* name, int, int) { return copy_out("an emulated GPU", name); }
int cuDeviceTotalMem_v2(size_t* bytes, int) { *bytes = MEMORY_BYTES; return 0; }
int cuDevicePrimaryCtxRetain(long* handle, int device) { *handle = device + 1; return 0; }
int cuDevicePrimaryCtxRelease_v2(int) { return 0; }
int cuCtxGetCurrent(void** handle) { *handle = context; return 0; }
int cuCtxSetCurrent(void* handle) { context = handle; return 0; }
int cuCtxSynchronize() { IN_CONTEXT; return run_all(); }
int cuStreamCreate(long* stream, unsigned) { IN_CONTEXT; *stream = handles++; return 0; }
int cuStreamDestroy_v2(void*) { IN_CONTEXT; return 0; }
int cuStreamSynchronize(long stream) { IN_CONTEXT; return stream_of(stream).run(); }
int cuEventCreate(Event** event, unsigned) { IN_CONTEXT; *event = new Event; return 0; }
int cuEventDestroy_v2(Event* event) { IN_CONTEXT; delete event; return 0; }
int cuDriverGetVersion(int* version) { *version = setting("EMULATOR_VERSION", 13000); return 0; }

int cuEventRecord(Event* event, long stream) {
    IN_CONTEXT;
    *event = {&stream_of(stream), stream_of(stream).end()};
    return 0;
}

int cuStreamWaitEvent(long stream, Event* event, unsigned) {
    IN_CONTEXT;
    return event->stream ? stream_of(stream).queue([at = *event] { return at.stream->run_to(at.position); }) : 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int) {
    enum { MAJOR = 75, MINOR = 76, SHARED_OPT_IN = 97, MEMORY_POOLS = 115 };
    const int capability = setting("EMULATOR_CAPABILITY", 90);
    const std::map<int, int> values{{MAJOR, capability / 10}, {MINOR, capability % 10},
                                    {SHARED_OPT_IN, MOST_SHARED_BYTES}, {MEMORY_POOLS, setting("EMULATOR_POOLS", 1)}};
    return values.count(attribute) ? *value = values.at(attribute), 0 : INVALID_VALUE;
}

int cuMemAlloc_v2(char** address, size_t bytes) { IN_CONTEXT; return allocate(address, bytes); }
int cuMemFree_v2(char* address) { IN_CONTEXT; return release(address); }
int cuMemGetInfo_v2(size_t* room, size_t* all) { IN_CONTEXT; *room = (*all = MEMORY_BYTES) - allocated; return 0; }

// What this stream is about to free can serve, but not what another is.
int cuMemAllocAsync(char** address, size_t bytes, long stream) {
    IN_CONTEXT;
    if (bytes > MEMORY_BYTES - allocated) stream_of(stream).run();
    return allocate(address, bytes);
}

int cuMemFreeAsync(char* address, long stream) {
    IN_CONTEXT;
    return stream_of(stream).queue([=] { return release(address); });
}

int cuMemcpyHtoDAsync_v2(char* to, const void* from, size_t bytes, long stream) {
    IN_CONTEXT;
    return stream_of(stream).queue([=] { return is_allocated(to, bytes) ? memcpy(to, from, bytes), 0 : INVALID_VALUE; });
}

// This one is not put off, since cudarc relies on that.
int cuMemcpyDtoHAsync_v2(void* to, char* from, size_t bytes, long stream) {
    IN_CONTEXT;
    if (int code = stream_of(stream).run()) return code;
    return is_allocated(from, bytes) ? memcpy(to, from, bytes), 0 : INVALID_VALUE;
}

int cuMemcpyDtoDAsync_v2(char* to, char* from, size_t bytes, long stream) {
    IN_CONTEXT;
    return stream_of(stream).queue([=] {
        return is_allocated(from, bytes) && is_allocated(to, bytes) ? memcpy(to, from, bytes), 0 : INVALID_VALUE;
    });
}

int cuMemsetD8Async(char* to, unsigned char value, size_t bytes, long stream) {
    IN_CONTEXT;
    return stream_of(stream).queue([=] { return is_allocated(to, bytes) ? memset(to, value, bytes), 0 : INVALID_VALUE; });
}

int cuModuleLoadData(void** module, const char* path) {
    IN_CONTEXT;
    *module = dlopen(path, RTLD_NOW);
    unlink(path);
    return *module ? 0 : (fprintf(stderr, "%s\n", dlerror()), INVALID_VALUE);
}

int cuModuleUnload(void* module) { IN_CONTEXT; return dlclose(module); }

int cuModuleGetFunction(Function** function, void* module, const char* name) {
    IN_CONTEXT;
    void* run = dlsym(module, (std::string("run_") + name).c_str());
    void* parameters = dlsym(module, (std::string("parameters_") + name).c_str());
    return run ? *function = new Function{(void (*)(Launch*))run, *(const unsigned**)parameters}, 0 : NOT_FOUND;
}

int cuFuncSetAttribute(Function* function, int attribute, int value) {
    IN_CONTEXT;
    enum { MOST_DYNAMIC_SHARED_BYTES = 8 };
    if (attribute != MOST_DYNAMIC_SHARED_BYTES || value > MOST_SHARED_BYTES) return INVALID_VALUE;
    function->most_shared_bytes = value;
    return 0;
}

// It knows only swizzled squares of 16-bit elements, with zeros beyond the ends.
int cuTensorMapEncodeTiled(Tiled* map, int type, unsigned rank, char* address, const word64* sizes, const word64* strides,
                           const unsigned* box, const unsigned* steps, int interleave, int swizzle, int, int fill) {
    IN_CONTEXT;
    if ((word64)map % 64 || type != 1 || rank != 3 || (word64)address % 16 || interleave || swizzle != 3 || fill)
        return INVALID_VALUE;
    for (unsigned axis = 0; axis < 3; axis++)
        if ((sizes[axis] - 1) >> 32 || box[axis] != (axis < 2 ? 64 : 1) || steps[axis] != 1 ||
            (axis < 2 && (strides[axis] % 16 || strides[axis] >> 40)))
            return INVALID_VALUE;
    *map = {address, {sizes[0], sizes[1], sizes[2]}, {strides[0], strides[1]}};
    return 0;
}

int cuLaunchKernel(Function* function, unsigned blocks, unsigned grid_y, unsigned grid_z, unsigned threads,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, long stream, word64** places, void**) {
    IN_CONTEXT;
    if (blocks - 1 >= 0x7fffffff || threads - 1 >= 1024 || grid_y * grid_z * block_y * block_z != 1 ||
        shared_bytes > function->most_shared_bytes)
        return INVALID_VALUE;
    struct alignas(64) Argument { char bytes[128]; };
    std::vector<Argument> copies;
    for (const unsigned* size = function->parameters; *size; size++) memcpy(&copies.emplace_back(), *places++, *size);
    return stream_of(stream).queue([=]() -> int {
        std::vector<const void*> arguments;
        for (const Argument& copy : copies) arguments.push_back(&copy);
        Launch launch{};
        launch.arguments = arguments.data(), launch.threads = threads, launch.shared_bytes = shared_bytes;
        launch.yield = yield, launch.execute = execute;
        running = &launch, kernel = function->run;
        for (launch.block = 0; launch.block < blocks; launch.block++)
            if (!run_block()) return LAUNCH_FAILED;
        return 0;
    });
}

int nvrtcVersion(int* major, int* minor) { *major = is_nvrtc_12() ? 12 : 13, *minor = 0; return 0; }
int nvrtcGetNumSupportedArchs(int* count) { *count = 1; return 0; }
int nvrtcGetSupportedArchs(int* architectures) { *architectures = is_nvrtc_12() ? 70 : 90; return 0; }
int nvrtcCreateProgram(Program** program, const char* source) { *program = new Program{source, "", ""}; return 0; }
int nvrtcDestroyProgram(Program** program) { delete *program; return 0; }
int nvrtcGetProgramLogSize(Program* program, size_t* size) { *size = program->log.size() + 1; return 0; }
int nvrtcGetProgramLog(Program* program, char* log) { return copy_out(program->log, log); }
int nvrtcGetCUBINSize(Program* program, size_t* size) { *size = program->cubin.size() + 1; return 0; }
int nvrtcGetCUBIN(Program* program, char* cubin) { return copy_out(program->cubin, cubin); }
int nvrtcGetPTXSize(Program*, size_t*) { return 1; }
int nvrtcGetPTX(Program*, char*) { return 1; }

int nvrtcCompileProgram(Program* program, int, const char**) {
    ANY_TIME;
    enum { COMPILATION = 6 };
    const std::string folder = std::filesystem::canonical(own_file()).parent_path();
    const std::string name = folder + "/" + std::to_string(getpid()) + "-" + std::to_string(handles++);
    std::ofstream(name + ".cu") << program->source;
    const bool failed = system(("sh '" + folder + "/compile' '" + name + "' 2>'" + name + ".log'").c_str());
    program->log = (std::stringstream() << std::ifstream(name + ".log").rdbuf()).str();
    program->cubin = name + ".so";
    unlink((name + ".log").c_str());
    return failed ? COMPILATION : 0;
}
}
