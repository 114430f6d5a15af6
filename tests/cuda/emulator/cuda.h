// The parts of CUDA C++ and PTX that generated source uses, in plain C++. It includes no system header, since it is
// compiled anew for every kernel.

#include "launch.h"

#define __CUDA_ARCH__ 900
#define __global__
#define __device__ static
#define __forceinline__ inline
#define __noinline__
#define __shared__
#define __grid_constant__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))

struct __align__(8) uint2 { unsigned x, y; };
struct __align__(16) uint4 { unsigned x, y, z, w; };
inline uint2 make_uint2(unsigned x, unsigned y) { return {x, y}; }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }

static Launch* launch;
__attribute__((visibility("hidden"))) __align__(1024) unsigned char shared[227 << 10];
struct Index { unsigned x; };
#define threadIdx Index{launch->thread}
#define blockIdx Index{launch->block}

// The size of each parameter, and then 0.
template <class... Parameters>
const unsigned* sizes(void (*)(Parameters...)) {
    static_assert((0 + ... + sizeof(Parameters)) + 56 <= 4096, "before CUDA 12.1, parameters have at most 4 KiB");
    static const unsigned all[] = {sizeof(Parameters)..., 0};
    return all;
}

// Calls a kernel with the launch's arguments.
template <class... Parameters>
static void run(Launch* current, void (*kernel)(Parameters...)) {
    launch = current;
    if (launch->thread == 0) __builtin_memset(shared, POISON, launch->shared_bytes);
    // Braces evaluate from left to right.
    struct Call { Call(void (*kernel)(Parameters...), Parameters... arguments) { kernel(arguments...); } };
    const void* const* next = launch->arguments;
    Call{kernel, *(const Parameters*)*next++...};
}

// Arithmetic.

extern "C" {
double sin(double), cos(double), tan(double), fmod(double, double);
double floor(double), ceil(double), trunc(double), rint(double);
float expf(float), exp2f(float), fmaxf(float, float);
float fmodf(float, float), copysignf(float, float), fabsf(float), floorf(float), ceilf(float), truncf(float), rintf(float);
}

#define __uint_as_float(x) __builtin_bit_cast(float, (unsigned)(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, (float)(x))
#define __longlong_as_double(x) __builtin_bit_cast(double, (long long)(x))
#define __double_as_longlong(x) __builtin_bit_cast(long long, (double)(x))
#define __fsqrt_rn __builtin_sqrtf
#define __dsqrt_rn __builtin_sqrt
#define __fmaf_rn __builtin_fmaf
#define __fma_rn __builtin_fma
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline float __fmul_rn(float a, float b) { return a * b; }
inline float __fdiv_rn(float a, float b) { return a / b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline double __dmul_rn(double a, double b) { return a * b; }
inline double __ddiv_rn(double a, double b) { return a / b; }
inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }

// What a NaN gives differs between these, so here it is not zero.
template <class Int, Int LEAST, Int MOST>
inline Int saturate(double x) { return x != x || x >= (double)MOST ? MOST : x <= (double)LEAST ? LEAST : (Int)x; }
#define __float2int_rz saturate<int, ~0x7fffffff, 0x7fffffff>
#define __float2uint_rz saturate<unsigned, 0, ~0u>
#define __float2ll_rz saturate<long long, ~0x7fffffffffffffff, 0x7fffffffffffffff>
#define __float2ull_rz saturate<word64, 0, ~0ull>
#define __double2int_rz __float2int_rz
#define __double2uint_rz __float2uint_rz
#define __double2ll_rz __float2ll_rz
#define __double2ull_rz __float2ull_rz

// A thread runs until it waits, so nothing comes between a read and a write.
template <class T> inline void atomicAdd(T* place, T term) { *place += term; }
inline void atomicAdd(int* place, int term) { *(unsigned*)place += term; }
inline void atomicMax(int* place, int value) { if (value > *place) *place = value; }
inline unsigned atomicMin(unsigned* place, unsigned value) {
    unsigned old = *place;
    if (value < old) *place = value;
    return old;
}

// Collective operations.

struct Meeting {
    unsigned arrived, round;

    void join(unsigned threads) {
        launch->progress++;
        const unsigned joined = round;
        if (++arrived == threads) arrived = 0, round++;
        while (round == joined) launch->yield();
    }
};

static Meeting block_meeting;
inline void __syncthreads() { block_meeting.join(launch->threads); }

// Two sets of offers alternate, since a lane may be one meeting ahead.
static struct { Meeting meeting; Offers offers[2]; } warps[32];

inline const Offers& share(const word64 (&own)[6]) {
    auto& warp = warps[launch->thread / 32];
    Offers& offers = warp.offers[warp.meeting.round % 2];
    __builtin_memcpy(offers[launch->thread % 32], own, sizeof own);
    warp.meeting.join(32);
    return offers;
}

template <class T>
inline T __shfl_sync(unsigned, T value, int lane) {
    word64 own[6] = {};
    __builtin_memcpy(own, &value, sizeof value);
    __builtin_memcpy(&value, share(own)[lane & 31], sizeof value);
    return value;
}

// Inline PTX, which the driver executes.

inline word64 __cvta_generic_to_shared(const void* place) { return (const unsigned char*)place - shared; }
inline word64 __cvta_generic_to_global(const void* place) { return (word64)place; }

template <class T> inline Operand operand(const T& value) { return {(void*)&value, sizeof value}; }

template <class... Operands>
inline void ptx(const char* text, const Operands&... operands) {
    const Operand all[] = {operands..., {}};
    launch->execute(text, all, launch->thread, shared, share);
}
