#include "wire.h"

#include <arpa/inet.h>
#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

enum { HEADER_SIZE = 5, LAST_PORT = 65535, SLICE_MS = 250 };

static int unsent(int fd)
{
    int size = 0;
    (void)ioctl(fd, SIOCOUTQ, &size);
    return size;
}

/* On a slow link, the only sign of progress is that the kernel's queue gets shorter. */
int wire_await(struct wire wire, short events)
{
    int slice = wire.patience_ms < SLICE_MS ? wire.patience_ms : SLICE_MS;
    for (int idle_ms = 0;;) {
        int before = unsent(wire.fd);
        int ready = poll(&(struct pollfd){.fd = wire.fd, .events = events}, 1, slice);
        if (ready > 0)
            return 0;
        if (ready < 0 && errno != EINTR)
            return errno;
        if (ready == 0)
            idle_ms = unsent(wire.fd) < before ? 0 : idle_ms + slice;
        if (ready == 0 && idle_ms >= wire.patience_ms)
            return ETIMEDOUT;
    }
}

static int transfer(struct wire wire, char *at, size_t size, short direction)
{
    int error = 0;
    while (size && !error) {
        ssize_t done = direction == POLLIN ? recv(wire.fd, at, size, MSG_DONTWAIT)
                                           : send(wire.fd, at, size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (done > 0) {
            at += done;
            size -= (size_t)done;
        } else if (done == 0 || errno == EPIPE) {
            error = ECONNRESET;
        } else {
            error = errno == EAGAIN || errno == EINTR ? wire_await(wire, direction) : errno;
        }
    }
    return error;
}

int wire_write(struct wire wire, const void *bytes, size_t size)
{
    return transfer(wire, (char *)bytes, size, POLLOUT);
}

int wire_read(struct wire wire, void *bytes, size_t size)
{
    return transfer(wire, bytes, size, POLLIN);
}

int wire_send(struct wire wire, enum wire_kind kind, const void *bytes, size_t size)
{
    if (size > INT32_MAX)
        return EMSGSIZE;
    uint8_t header[HEADER_SIZE] = {(uint8_t)kind};
    uint32_t ordered = htonl((uint32_t)size);
    memcpy(header + 1, &ordered, sizeof ordered);
    int error = wire_write(wire, header, sizeof header);
    return error ? error : wire_write(wire, bytes, size);
}

int wire_send_text(struct wire wire, enum wire_kind kind, const char *text)
{
    return wire_send(wire, kind, text, strlen(text));
}

int wire_receive(struct wire wire, struct arena *arena, size_t most, struct wire_message *out)
{
    uint8_t header[HEADER_SIZE];
    uint32_t ordered;
    int error = wire_read(wire, header, sizeof header);
    if (error)
        return error;
    memcpy(&ordered, header + 1, sizeof ordered);
    size_t size = ntohl(ordered);
    if (size > most)
        return EMSGSIZE;
    *out = (struct wire_message){header[0], arena_alloc(arena, size + 1, 1), size};
    return out->bytes ? wire_read(wire, out->bytes, size) : ENOMEM;
}

socklen_t wire_local_address(struct sockaddr_un *address, const char *name)
{
    size_t size = strnlen(name, sizeof address->sun_path - 1);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(address->sun_path, name, size);
    if (*name == '@')
        address->sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
}

bool wire_parse_endpoint(struct arena *arena, const char *text, struct wire_endpoint *out)
{
    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
    size_t size = colon ? (size_t)(colon - text) : 0;
    size_t bracket = size > 2 && text[0] == '[' && text[size - 1] == ']';
    *out = (struct wire_endpoint){arena_copy(arena, text + bracket, size - 2 * bracket), port};
    return out->host && *port && !port[strspn(port, "0123456789")] &&
           strtoul(port, NULL, 10) <= LAST_PORT;
}

const char *wire_resolve(struct wire_endpoint endpoint, struct addrinfo **out)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(endpoint.host, endpoint.port, &hints, out);
    return !error ? NULL : error == EAI_SYSTEM ? strerror(errno) : gai_strerror(error);
}
