/* The control channel: the bytes go through a pair of sockets to the agent as requests, and to the
 * command as replies. The session behind the agent is a mock that only reads the options. */
#include <err.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../agent/control/actions.h"
#include "../../agent/control/courier.h"
#include "../../agent/control/requests.h"
#include "../../agent/options.h"
#include "../../cli/control/client.h"
#include "fuzz.h"

enum { LONGEST_INPUT = 65536 }; /* it must fit in the socket */

static struct options current;
static enum session_state state;
bool attached_late;

const char *control_start(struct arena *arena, const char *given)
{
    struct options parsed;
    const char *fault = options_parse(arena, given, &parsed);
    if (!fault) {
        current = parsed;
        state = SESSION_MEASURING;
    }
    return fault;
}

const char *control_lend(struct arena *arena, const char *given, const char *path)
{
    (void)path;
    return control_start(arena, given);
}

const char *session_stop(struct arena *arena)
{
    (void)arena;
    state = SESSION_STOPPED;
    return NULL;
}

const char *control_fetch(struct arena *arena, const char *path, struct hprof_bytes *out)
{
    *out = (struct hprof_bytes){(uint8_t *)strdup(hprof_heap_name(arena, path)), strlen(path)};
    return NULL;
}

const char *control_dump(struct arena *arena, struct delivery *delivery)
{
    delivery->path = current.net ? NULL : dump_path(arena, &current);
    return NULL;
}

/* clang-format off */
const char *dump_path(struct arena *arena, const struct options *o) { return hprof_expand(arena, o->file, 1, 1); }
const char *session_reset(struct arena *arena) { (void)arena; return NULL; }
const char *courier_drain(struct arena *arena) { (void)arena; return NULL; }
enum session_state session_state(void) { return state; }
uint64_t session_measured_ns(void) { return 0; }
uint64_t monotonic_ns(void) { return 0; }
struct options control_options(void) { return current; }
bool control_has_destination(const struct options *o) { return o->net || strstr(o->given, "file="); }
bool control_is_closing(void) { return false; }
void control_end_loan(bool received) { (void)received; }
/* clang-format on */

/* pair[0] reads the bytes, and then the end of its input. */
static void connect_pair(int pair[2], const uint8_t *bytes, size_t size)
{
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) ||
        wire_write((struct wire){pair[1], 0}, bytes, size) || shutdown(pair[1], SHUT_WR))
        err(2, "cannot send the input");
}

static void serve(const void *fd)
{
    struct wire wire = {*(const int *)fd, 0};
    struct wire_message request;
    control_start(&memory, "");
    state = SESSION_WAITING;
    while (!wire_receive(wire, &memory, LONGEST_INPUT, &request))
        requests_serve(&memory, wire, &request);
}

static void follow(const void *fd)
{
    client_follow(*(const int *)fd, &(struct target){0}, WIRE_DONE);
}

/* The command would take a dump of 2 GB, and a sanitizer is slow to hand out so much. */
static bool has_small_messages(struct reader r)
{
    uint32_t size = 0;
    while (size <= LONGEST_INPUT && read_bytes(&r, size + 1))
        size = read_u4(&r);
    return size <= LONGEST_INPUT || size > INT32_MAX;
}

void fuzz_control(const uint8_t *bytes, size_t size)
{
    void (*const sides[])(const void *fd) = {serve, follow};
    size_t count = has_small_messages((struct reader){bytes, bytes + size, false}) ? 2 : 1;
    for (size_t i = 0; i < count && size <= LONGEST_INPUT; i++) {
        int pair[2];
        connect_pair(pair, bytes, size);
        as_command(sides[i], pair);
        (void)close(pair[0]);
        (void)close(pair[1]);
    }
}
