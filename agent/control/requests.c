#include "requests.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>

#include "actions.h"
#include "courier.h"
#include "support.h"

enum { LONGEST_BOOT_MS = 60000 };

struct request {
    struct arena *arena;
    struct wire client;
    const char *options, *path;
};

/* A client that has gone shows in the last reply. */
#define REPLY(request, kind, ...)                                                                  \
    (void)wire_send_text((request)->client, kind, complaint((request)->arena, __VA_ARGS__))

static const char *status(const struct request *request)
{
    static const char *const states[] = {
        [SESSION_BOOTING] = "starting",    [SESSION_WAITING] = "waiting",
        [SESSION_MEASURING] = "measuring", [SESSION_STOPPED] = "stopped",
        [SESSION_OVER] = "ending",
    };
    struct options o = control_options();
    uint64_t ms = session_measured_ns() / 1000000;
    REPLY(request, WIRE_LINE, "state     %s", states[session_state()]);
    REPLY(request, WIRE_LINE, "measured  %" PRIu64 ".%03u s", ms / 1000, (unsigned)(ms % 1000));
    REPLY(request, WIRE_LINE, "options   %s", *o.given ? o.given : "none");
    REPLY(request, WIRE_LINE, "dumps     %s",
          o.net ? o.net : or_no_memory(dump_path(request->arena, &o)));
    REPLY(request, WIRE_LINE, "memory    at most %" PRIu64 " MB", o.memory >> 20);
    REPLY(request, WIRE_LINE, "agent     bprof %s, %s", PACKAGE_VERSION,
          attached_late ? "attached" : "loaded with the VM");
    return NULL;
}

static const char *fetch(const struct request *request)
{
    struct hprof_bytes dump = {0};
    const char *trouble = control_fetch(request->arena, request->path, &dump);
    int error = trouble ? 0 : wire_send(request->client, WIRE_PROFILE, dump.bytes, dump.size);
    free(dump.bytes);
    /* What follows half a message would be taken for the rest of it. */
    if (error)
        (void)shutdown(request->client.fd, SHUT_RDWR);
    return error ? strerror(error) : trouble;
}

static const char *dump(const struct request *request)
{
    struct options o = control_options();
    if (!control_has_destination(&o))
        return fetch(request);
    struct delivery delivery = {0};
    const char *trouble = control_dump(request->arena, &delivery);
    if (!trouble && !delivery.path)
        trouble = courier_drain(request->arena);
    if (!trouble && delivery.path)
        REPLY(request, WIRE_NOTE, "the VM wrote %s", delivery.path);
    else if (!trouble)
        REPLY(request, WIRE_NOTE, "the VM sent the dump to %s", o.net ? o.net : "its listener");
    return trouble;
}

/* The wait ends when the client says so, when it dies, and when the VM ends. A profile that was
 * already under way is someone else's, and is neither reset nor stopped. */
static const char *attach(const struct request *request)
{
    struct arena *arena = request->arena;
    bool is_guest = session_state() == SESSION_MEASURING;
    const char *trouble = is_guest ? control_start(arena, request->options)
                                   : control_lend(arena, request->options, request->path);
    if (trouble)
        return trouble;
    if (is_guest)
        REPLY(
            request, WIRE_NOTE,
            "the VM is measuring already: the dump holds all since its last reset, and it goes on");
    REPLY(request, WIRE_STARTED, "%s", "");
    (void)wire_await((struct wire){request->client.fd, -1}, POLLIN);
    if (is_guest)
        return fetch(request);
    trouble = control_is_closing() ? NULL : session_stop(arena);
    if (control_is_closing())
        REPLY(request, WIRE_NOTE, "the VM is ending");
    else if (trouble)
        REPLY(request, WIRE_NOTE, "cannot stop: %s", trouble);
    trouble = fetch(request);
    control_end_loan(!trouble);
    return trouble;
}

const char *requests_serve(struct arena *arena, struct wire client,
                           const struct wire_message *message)
{
    size_t split = strlen(message->bytes);
    const struct request request = {arena, client, message->bytes,
                                    message->bytes + split + (split < message->size)};
    for (uint64_t began = monotonic_ns();
         session_state() == SESSION_BOOTING && linger(began, LONGEST_BOOT_MS);)
        continue;
    switch (message->kind) {
    case WIRE_START:
        return control_start(arena, request.options);
    case WIRE_STOP:
        return session_stop(arena);
    case WIRE_RESET:
        return session_reset(arena);
    case WIRE_STATUS:
        return status(&request);
    case WIRE_FETCH:
        return fetch(&request);
    case WIRE_DUMP:
        return dump(&request);
    case WIRE_ATTACH:
        return attach(&request);
    default:
        return "the agent does not know this request";
    }
}
