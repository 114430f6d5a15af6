// What the driver and a compiled kernel share.

#pragma once

// What memory holds before it is written.
const int POISON = 0xcd;

typedef unsigned long long word64;

// An operand of an instruction of inline PTX.
struct Operand {
    void* place;
    int bytes;

    word64 get() const { word64 bits = 0; return __builtin_memcpy(&bits, place, bytes), bits; }
    void set(word64 bits) const { __builtin_memcpy(place, &bits, bytes); }
};

// What each lane of a warp shows the others, and the function that waits for them all.
typedef word64 Offers[32][6];
typedef const Offers& Share(const word64 (&own)[6]);

// Executes an instruction for one thread.
typedef void Execute(const char* text, const Operand* operands, unsigned thread, unsigned char* shared, Share* share);

// What the driver writes in a tensor map. Its other bytes are unused.
struct Tiled {
    char* address;
    word64 sizes[3], strides[2];
};

struct Launch {
    // Where each argument is.
    const void* const* arguments;
    unsigned threads, shared_bytes;
    // The thread that is running.
    unsigned block, thread;
    // Lets the block's other threads run.
    void (*yield)();
    Execute* execute;
    // Grows whenever a thread arrives somewhere, so that the driver can tell a deadlock.
    unsigned long progress;
};
