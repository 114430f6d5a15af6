// Streams that do their work as late as CUDA allows: when it is waited for. So a source that is freed too soon, or a
// wait that is missing, gives a wrong result. One lock guards all of this.

#pragma once

#include <deque>
#include <functional>
#include <map>

// The first failure of any work. Every later wait reports it, as after the crash of a kernel.
inline int sticky_failure;

struct Stream {
    std::deque<std::function<int()>> pending;
    size_t done = 0;

    int queue(std::function<int()> work) { return pending.push_back(std::move(work)), 0; }
    size_t end() const { return done + pending.size(); }

    int run_to(size_t position) {
        while (done < position) {
            const auto work = std::move(pending.front());
            pending.pop_front(), done++;
            if (!sticky_failure) sticky_failure = work();
        }
        return sticky_failure;
    }

    int run() { return run_to(end()); }
};

struct Event {
    Stream* stream = nullptr;
    size_t position = 0;
};

inline std::map<long, Stream> streams;

// The default stream and the per-thread ones, whose handles are below 3, are ordered with each other.
inline Stream& stream_of(long handle) { return streams[handle < 3 ? 0 : handle]; }

inline int run_all() {
    for (auto& [handle, stream] : streams) stream.run();
    return sticky_failure;
}
