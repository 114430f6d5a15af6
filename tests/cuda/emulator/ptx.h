// The instructions of inline PTX. Each is known by its whole text, so its operands must be in the manual's order.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "launch.h"

inline float from_f32(word64 bits) { return __builtin_bit_cast(float, (unsigned)bits); }
inline float from_f16(word64 bits) { return __builtin_bit_cast(_Float16, (unsigned short)bits); }
inline float from_bf16(word64 bits) { return from_f32(bits << 16); }
inline unsigned bits_of(float x) { return __builtin_bit_cast(unsigned, x); }

// The operands are four accumulators, four registers of A and two of B. A register holds `packed` neighbours along
// the depth. Four lanes hold a row of A or a column of B, whose second half is in their next register but one (A) or
// their next (B).
inline void mma(const Operand* o, unsigned lane, Share* share, unsigned packed, float (*value)(word64)) {
    const Offers& offers = share({o[4].get(), o[5].get(), o[6].get(), o[7].get(), o[8].get(), o[9].get()});
    for (unsigned i = 0; i < 4; i++) {
        const unsigned row = lane / 4 + i / 2 * 8, column = lane % 4 * 2 + i % 2;
        double sum = from_f32(o[i].get());
        for (unsigned k = 0; k < 8 * packed; k++) {
            const unsigned holder = k / packed % 4, half = k / packed / 4, shift = k % packed * 16;
            sum += (double)value(offers[row % 8 * 4 + holder][row / 8 + 2 * half] >> shift) *
                   value(offers[column * 4 + holder][4 + half] >> shift);
        }
        o[i].set(bits_of(sum));
    }
}

inline void ldmatrix(const Operand* o, unsigned lane, unsigned char* shared, Share* share, bool transposed) {
    if (o[4].get() % 16) abort();
    const Offers& rows = share({o[4].get()});
    for (unsigned matrix = 0; matrix < 4; matrix++) {
        const auto at = [&](unsigned along) -> word64 {
            const unsigned row = transposed ? along : lane / 4, column = transposed ? lane / 4 : along;
            return ((unsigned short*)(shared + rows[8 * matrix + row][0]))[column];
        };
        o[matrix].set(at(lane % 4 * 2) | at(lane % 4 * 2 + 1) << 16);
    }
}

// An element of a matrix in shared memory. Only the swizzle of 128 bytes is known.
inline word64 described(word64 descriptor, bool transposed, unsigned line, unsigned k, const unsigned char* shared) {
    const unsigned start = (descriptor & 0x3fff) << 4, leading = (descriptor >> 16 & 0x3fff) << 4;
    const unsigned stride = (descriptor >> 32 & 0x3fff) << 4;
    if (descriptor >> 46 != 1 << 16) abort();
    const unsigned at = start + (transposed ? line / 64 * leading + k / 8 * stride + k % 8 * 128 + line % 64 * 2
                                            : line / 8 * stride + line % 8 * 128 + k * 2);
    return *(const unsigned short*)(shared + (at ^ (at >> 3 & 0x70)));
}

// The operands are the accumulators, then A as four registers or a descriptor, then B's descriptor. The text ends in
// whether to add, the two scales, and whether each operand in shared memory is transposed.
inline void wgmma(const char* text, const Operand* o, unsigned thread, unsigned char* shared, Share* share) {
    unsigned n, adds, first, second;
    char type[5], other[5];
    if (sscanf(text, "wgmma.mma_async.sync.aligned.m64n%uk16.f32.%4[^.].%4s {%%0,", &n, type, other) != 3) abort();
    const int flags = sscanf(strchr(strrchr(text, '%'), ','), ", %u, 1, 1, %u, %u;", &adds, &first, &second);
    const Operand *a = o + n / 2, *b = a + (flags == 2 ? 4 : 1);
    if (flags < 2 || strcmp(type, other) || b[0].bytes != 8 || b[1].place) abort();
    const Offers* held = flags == 2 ? &share({a[0].get(), a[1].get(), a[2].get(), a[3].get()}) : nullptr;
    const auto value = strcmp(type, "f16") ? from_bf16 : from_f16;
    for (unsigned i = 0; i < n / 2; i++) {
        const unsigned row = thread % 32 / 4 + i / 2 % 2 * 8, column = i / 4 * 8 + thread % 4 * 2 + i % 2;
        double sum = adds ? from_f32(o[i].get()) : 0;
        for (unsigned k = 0; k < 16; k++) {
            const word64 left = held ? (*held)[row % 8 * 4 + k / 2 % 4][row / 8 + k / 8 * 2] >> k % 2 * 16
                                     : described(a->get(), first, thread % 128 / 32 * 16 + row, k, shared);
            sum += (double)value(left) * value(described(b->get(), held ? first : second, column, k, shared));
        }
        o[i].set(bits_of(sum));
    }
}

inline void copy_square(const Operand* o, unsigned char* shared) {
    const Tiled& map = *(const Tiled*)o[1].get();
    if (o[0].get() % 1024 || o[4].get() >= map.sizes[2]) abort();
    for (unsigned number = 0; number < 64 * 64; number++) {
        const word64 x = o[2].get() + number % 64, y = o[3].get() + number / 64, at = o[0].get() + 2 * number;
        const char* from = map.address + 2 * x + y * map.strides[0] + o[4].get() * map.strides[1];
        *(short*)(shared + (at ^ (at >> 3 & 0x70))) = x < map.sizes[0] && y < map.sizes[1] ? *(const short*)from : 0;
    }
}

inline word64 to_f16(word64 bits) { return __builtin_bit_cast(unsigned short, (_Float16)from_f32(bits)); }
inline word64 to_bf16(word64 bits) {
    return std::isnan(from_f32(bits)) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
inline unsigned flushed(float x) { return bits_of(std::fpclassify(x) == FP_SUBNORMAL ? copysignf(0, x) : x); }

inline void copy_async(const Operand* o, unsigned char* shared, unsigned bytes) {
    const word64 to = o[0].get(), from = o[1].get(), present = o[2].get();
    // Even a source of which nothing is read must be aligned, since a GPU may check it.
    if (to % bytes || from % bytes || present > bytes) abort();
    memset(shared + to, 0, bytes);
    if (present) memcpy(shared + to, (void*)from, present);
}

inline void execute(const char* instruction, const Operand* o, unsigned thread, unsigned char* shared, Share* share) {
#define FRAGMENTS ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
#define MATRICES ".shared.b16 {%0, %1, %2, %3}, [%4];"
    const std::string_view text = instruction;
    const unsigned lane = thread % 32;
    if (text == "mov.b32 %0, %1;" || text == "mov.b64 %0, %1;") return o[0].set(o[1].get());
    if (text == "prmt.b32 %0, %1, 0, 0x3210;") return o[0].set(o[1].get());
    if (text == "cvt.f32.f16 %0, %1;") return o[0].set(bits_of(from_f16(o[1].get())));
    if (text == "cvt.rn.f16.f32 %0, %1;") return o[0].set(to_f16(o[1].get()));
    if (text == "cvt.rn.bf16.f32 %0, %1;") return o[0].set(to_bf16(o[1].get()));
    if (text == "cvt.rn.f16x2.f32 %0, %1, %2;") return o[0].set(to_f16(o[1].get()) << 16 | to_f16(o[2].get()));
    if (text == "cvt.rn.bf16x2.f32 %0, %1, %2;") return o[0].set(to_bf16(o[1].get()) << 16 | to_bf16(o[2].get()));
    if (text == "ex2.approx.ftz.f32 %0, %1;") return o[0].set(flushed(exp2f(from_f32(o[1].get()))));
    if (text == "rcp.approx.ftz.f32 %0, %1;") return o[0].set(flushed(1 / from_f32(o[1].get())));
    if (text == "cvt.rna.tf32.f32 %0, %1;") {
        const word64 bits = o[1].get();
        return o[0].set(std::isfinite(from_f32(bits)) ? (bits + 0x1000) & ~0x1fff : bits);
    }
    if (text == "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16" FRAGMENTS) return mma(o, lane, share, 2, from_f16);
    if (text == "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16" FRAGMENTS) return mma(o, lane, share, 2, from_bf16);
    if (text == "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32" FRAGMENTS) return mma(o, lane, share, 1, from_f32);
    if (text == "ldmatrix.sync.aligned.m8n8.x4" MATRICES) return ldmatrix(o, lane, shared, share, false);
    if (text == "ldmatrix.sync.aligned.m8n8.x4.trans" MATRICES) return ldmatrix(o, lane, shared, share, true);
    if (text == "cp.async.ca.shared.global [%0], [%1], 4, %2;") return copy_async(o, shared, 4);
    if (text == "cp.async.ca.shared.global [%0], [%1], 8, %2;") return copy_async(o, shared, 8);
    if (text == "cp.async.cg.shared.global [%0], [%1], 16, %2;") return copy_async(o, shared, 16);
    if (text.substr(0, 15) == "wgmma.mma_async") return wgmma(instruction, o, thread, shared, share);
    if (text == "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];")
        return copy_square(o, shared);
    if (text.find("mbarrier.try_wait.parity") != text.npos) return o[0].set(1);
    if (text.substr(0, 9) == "mbarrier.") return;
    // Copies and products end at once here. The simulator checks that they are waited for.
    if (text == "wgmma.fence.sync.aligned;" || text == "wgmma.commit_group.sync.aligned;") return;
    if (text == "wgmma.wait_group.sync.aligned %0;" || text == "fence.proxy.async.shared::cta;" || text == "") return;
    if (text == "cp.async.commit_group;" || text == "cp.async.wait_group %0;") return;
    fprintf(stderr, "the emulator does not know the instruction `%s`\n", instruction);
    abort();
}
