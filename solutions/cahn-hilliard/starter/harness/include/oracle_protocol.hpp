// The oracles' wire format. Numbers are little-endian, and real ones are IEEE doubles.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <sys/socket.h>

namespace task {

enum class Operation : std::uint16_t {
    define = 1,        // followed by x and y of `count` points; no reply
    initial_state = 2, // reply: c at t = 0, per point
    forcing = 3,       // reply: f, per point
    fluxes = 4,        // reply: dc/dn and dmu/dn, per point
};

struct Request {
    Operation operation;
    std::uint16_t set;   // which of the point sets
    std::uint32_t count; // how many points that set has
    double time;         // 0 for `define` and `initial_state`
};
static_assert(sizeof(Request) == 16);

constexpr unsigned max_sets = 16, max_set_points = 1 << 20;

// Both return how many bytes went through, which is fewer than `size` if the other side has gone.
inline std::size_t receive_all(int socket, void *data, std::size_t size) {
    std::size_t done = 0;
    while (done < size) {
        const auto got = recv(socket, static_cast<char *>(data) + done, size - done, MSG_WAITALL);
        if (got > 0)
            done += got;
        else if (got == 0 || errno != EINTR)
            break;
    }
    return done;
}

inline std::size_t send_all(int socket, const void *data, std::size_t size) {
    std::size_t done = 0;
    while (done < size) {
        const auto sent =
            send(socket, static_cast<const char *>(data) + done, size - done, MSG_NOSIGNAL);
        if (sent > 0)
            done += sent;
        else if (errno != EINTR)
            break;
    }
    return done;
}

} // namespace task
