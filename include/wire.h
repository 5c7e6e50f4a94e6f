/* How the command and the agent talk. docs/live.md describes the exchange. */
#ifndef BPROF_WIRE_H
#define BPROF_WIRE_H
#include <netdb.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "arena.h"

/* An agent listens on an abstract Unix socket whose name is this, with its process id, and then
 * something unique. */
#define WIRE_SOCKET "bprof/%ld/"
#define WIRE_GREETING "bprof 1"

/* A message is its kind, its size in four bytes, highest first, and that many bytes. The agent
 * greets with WIRE_DONE, takes one request, and ends its replies with WIRE_DONE or WIRE_FAILED. */
enum wire_kind {
    /* A request holds options, a NUL, and the path at which the client will save a dump. */
    WIRE_START = 's',
    WIRE_STOP = 'p',
    WIRE_RESET = 'r',
    WIRE_STATUS = 'q',
    WIRE_FETCH = 'f',  /* for a WIRE_PROFILE */
    WIRE_DUMP = 'd',   /* to the agent's file= or net=, and without those the same as WIRE_FETCH */
    WIRE_ATTACH = 'a', /* starts; once the client shuts its side down, stops and fetches */

    WIRE_STARTED = 'S',
    WIRE_LINE = 'L', /* for stdout */
    WIRE_NOTE = 'N', /* for stderr */
    WIRE_PROFILE = 'P',
    WIRE_DONE = 'K', /* also the one byte with which bprof listen confirms a dump */
    WIRE_FAILED = 'E',
};

struct wire {
    int fd;
    int patience_ms; /* for each bit of progress; -1 is for ever */
};

struct wire_message {
    uint8_t kind;
    char *bytes; /* a NUL follows them */
    size_t size;
};

/* Each returns 0 or an errno value: ETIMEDOUT if patience runs out, and ECONNRESET if the peer has
 * gone. None raises SIGPIPE. */
int wire_await(struct wire wire, short events);
int wire_write(struct wire wire, const void *bytes, size_t size);
int wire_read(struct wire wire, void *bytes, size_t size);
int wire_send(struct wire wire, enum wire_kind kind, const void *bytes, size_t size);
int wire_send_text(struct wire wire, enum wire_kind kind, const char *text);
int wire_receive(struct wire wire, struct arena *arena, size_t most, struct wire_message *out);

/* Fills in the address of a Unix socket, and returns its size. An abstract name starts with @. */
socklen_t wire_local_address(struct sockaddr_un *address, const char *name);

struct wire_endpoint {
    const char *host; /* empty if there is only a port */
    const char *port;
};
/* Splits [HOST:]PORT, where HOST may be in brackets. False unless PORT is from 0 to 65535. */
bool wire_parse_endpoint(struct arena *arena, const char *text, struct wire_endpoint *out);
/* Returns NULL and a list for freeaddrinfo, or what went wrong. */
const char *wire_resolve(struct wire_endpoint endpoint, struct addrinfo **out);
#endif
