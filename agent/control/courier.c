#include "courier.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "support.h"
#include "wire.h"

enum { MOST_PARCELS = 8, PATIENCE_MS = 5000, LONGEST_DRAIN_MS = 30000 };

struct parcel {
    struct parcel *next;
    struct dump dump;
    bool is_settled; /* sent or saved */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct parcel *queue; /* its head is the courier's, who runs while there is one */
static atomic_int queued, failures;
static atomic_bool connected;
static struct arena news;
static const char *last_trouble; /* in `news` */

const char *courier_check(struct arena *arena, const char *net)
{
    struct wire_endpoint endpoint;
    if (wire_parse_endpoint(arena, net, &endpoint) && *endpoint.host &&
        strtol(endpoint.port, NULL, 10))
        return NULL;
    return complaint(arena, "bad value in 'net=%s': expected net=HOST:PORT", net);
}

static int connect_to(struct wire wire, const struct addrinfo *address)
{
    if (connect(wire.fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS)
        return errno;
    int error = wire_await(wire, POLLOUT);
    if (!error && getsockopt(wire.fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}))
        error = errno;
    return error;
}

/* Unless all is sent, the connection ends with a reset, even if the VM is killed. A tunnel accepts
 * bytes with nobody behind it, so only the listener's receipt counts. */
static const char *hand_over(struct wire wire, struct hprof_bytes dump)
{
    const struct linger abruptly = {.l_onoff = 1};
    (void)setsockopt(wire.fd, SOL_SOCKET, SO_LINGER, &abruptly, sizeof abruptly);
    int error = wire_write(wire, dump.bytes, dump.size);
    if (error)
        return strerror(error);
    char receipt = 0;
    (void)shutdown(wire.fd, SHUT_WR);
    (void)wire_read(wire, &receipt, 1);
    return receipt == WIRE_DONE ? NULL : "the listener did not confirm it";
}

static const char *transmit(struct arena *arena, const struct dump *dump)
{
    struct wire_endpoint endpoint;
    struct addrinfo *addresses = NULL;
    const char *trouble = wire_parse_endpoint(arena, dump->options.net, &endpoint)
                              ? wire_resolve(endpoint, &addresses)
                              : strerror(ENOMEM);
    if (trouble)
        return trouble;
    for (const struct addrinfo *a = addresses; a && !connected; a = a->ai_next) {
        int fd = socket(a->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
        struct wire wire = {fd, PATIENCE_MS};
        int error = fd < 0 ? errno : connect_to(wire, a);
        connected = !error;
        trouble = error ? strerror(error) : hand_over(wire, dump->encoded);
        if (fd >= 0)
            (void)close(fd);
    }
    connected = false;
    freeaddrinfo(addresses);
    return trouble;
}

/* With the lock held. Of periodic dumps, only the first failure in a row is told. */
static void settle(struct parcel *parcel, const char *trouble)
{
    const struct dump *dump = &parcel->dump;
    bool is_news = !dump->periodic || !last_trouble;
    if (parcel->is_settled)
        return;
    parcel->is_settled = true;
    arena_release(&news);
    last_trouble = NULL;
    if (trouble) {
        struct saved saved = dump_save(&news, dump);
        failures++;
        last_trouble =
            complaint(&news, "cannot send the dump to %s: %s; %s%s", dump->options.net, trouble,
                      saved.error ? "" : "wrote ", saved.error ? saved.error : saved.path);
        if (is_news)
            say("%s", last_trouble);
    } else if (dump->options.verbose && !dump->periodic) {
        say("sent the dump to %s", dump->options.net);
    }
}

static void drop_head(void)
{
    struct parcel *head = queue;
    queue = head->next;
    free(head->dump.encoded.bytes);
    free(head);
    queued--;
}

static void *run(void *unused)
{
    pthread_mutex_lock(&lock);
    while (queue) {
        struct parcel *parcel = queue;
        if (!parcel->is_settled) {
            struct arena scratch = {0};
            pthread_mutex_unlock(&lock);
            const char *trouble = transmit(&scratch, &parcel->dump);
            pthread_mutex_lock(&lock);
            settle(parcel, trouble);
            arena_release(&scratch);
        }
        drop_head();
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

const char *courier_post(struct arena *arena, const struct dump *dump)
{
    if (queued >= MOST_PARCELS)
        return complaint(arena, "%d dumps still wait to go to %s", MOST_PARCELS, dump->options.net);
    struct hprof_style style = dump_style(&dump->options);
    struct parcel *parcel = calloc(1, sizeof *parcel);
    if (parcel)
        parcel->dump = *dump;
    int error = parcel ? hprof_encode(dump->profile, &style, &parcel->dump.encoded) : ENOMEM;
    if (error) {
        free(parcel);
        return complaint(arena, "cannot make the dump: %s", strerror(error));
    }
    parcel->dump.profile = NULL;

    pthread_mutex_lock(&lock);
    LL_APPEND(queue, parcel);
    if (queued++ == 0 && (error = spawn(run, NULL))) {
        settle(parcel, strerror(error));
        drop_head();
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

bool courier_is_busy(void)
{
    return queued > 0;
}

/* One failure is enough to give up on the rest. The shorter bound also covers looking up a name,
 * which has no time limit of ours. */
const char *courier_drain(struct arena *arena)
{
    int before = failures;
    for (uint64_t began = monotonic_ns();
         queued && failures == before && linger(began, connected ? LONGEST_DRAIN_MS : PATIENCE_MS);)
        continue;
    pthread_mutex_lock(&lock);
    for (struct parcel *parcel = queue; parcel; parcel = parcel->next)
        settle(parcel, failures == before ? strerror(ETIMEDOUT) : "the one before it failed");
    const char *trouble = last_trouble ? complaint(arena, "%s", last_trouble) : NULL;
    pthread_mutex_unlock(&lock);
    return trouble;
}
