#include "channel.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

enum { MOST_CLIENTS = 32, LONGEST_REQUEST = 256 * 1024 };
enum { PATIENCE_MS = 30000, DRAIN_MS = 3000, RETRY_MS = 100 };

struct client {
    int fd;
    bool is_taken, has_asked;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct client clients[MOST_CLIENTS];
static atomic_int requests; /* under way */
static bool is_closed;

static channel_server *serve;
static int listener;
static ino_t listener_inode;

static bool admit(struct client *client)
{
    pthread_mutex_lock(&lock);
    client->has_asked = !is_closed;
    requests += client->has_asked;
    pthread_mutex_unlock(&lock);
    return client->has_asked;
}

static void dismiss(struct client *client)
{
    pthread_mutex_lock(&lock);
    (void)close(client->fd);
    requests -= client->has_asked;
    *client = (struct client){0};
    pthread_mutex_unlock(&lock);
}

static void *converse(void *argument)
{
    struct client *client = argument;
    struct wire wire = {client->fd, PATIENCE_MS};
    struct arena arena = {0};
    struct wire_message request;
    int error = wire_send_text(wire, WIRE_DONE, WIRE_GREETING);
    error = error ? error : wire_receive(wire, &arena, LONGEST_REQUEST, &request);
    const char *trouble = error ? complaint(&arena, "cannot read the request: %s", strerror(error))
                          : admit(client) ? serve(&arena, wire, &request)
                                          : "the VM is ending";
    (void)wire_send_text(wire, trouble ? WIRE_FAILED : WIRE_DONE, trouble ? trouble : "");
    arena_release(&arena);
    dismiss(client);
    return NULL;
}

static struct client *seat(int fd)
{
    struct client *client = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; !client && i < MOST_CLIENTS; i++)
        if (!clients[i].is_taken)
            client = &clients[i];
    if (client)
        *client = (struct client){.fd = fd, .is_taken = true};
    pthread_mutex_unlock(&lock);
    return client;
}

/* An abstract socket has no permissions, so this check is all that guards it. */
static bool is_trusted(int fd)
{
    struct ucred peer;
    return !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) &&
           (peer.uid == geteuid() || peer.uid == 0);
}

static void welcome(int fd)
{
    bool trusted = is_trusted(fd);
    struct client *client = trusted ? seat(fd) : NULL;
    if (client && !spawn(converse, client))
        return;
    (void)wire_send_text((struct wire){fd, 0}, WIRE_FAILED,
                         !trusted ? "only the VM's user and root may control it"
                         : client ? "the VM cannot start another thread"
                                  : "too many clients are connected");
    if (client)
        dismiss(client);
    else
        (void)close(fd);
}

/* A program may close all descriptors, and get this number for a socket of its own. */
static bool is_still_ours(void)
{
    struct stat status;
    return !fstat(listener, &status) && status.st_ino == listener_inode;
}

/* A waiting accept would reserve a descriptor's number, which a waiting poll does not. */
static void *listen_for_ever(void *unused)
{
    for (;;) {
        (void)poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, -1);
        if (!is_still_ours())
            return unused;
        int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
        if (fd >= 0)
            welcome(fd);
        else
            (void)poll(NULL, 0, RETRY_MS);
    }
}

/* Containers can share both a network and a process id. The time tells them apart, and keeps others
 * from taking the name in advance. */
int channel_open(channel_server *server)
{
    struct sockaddr_un address;
    struct stat status;
    char name[sizeof address.sun_path];
    (void)snprintf(name, sizeof name, "@" WIRE_SOCKET "%" PRIx64, (long)getpid(), monotonic_ns());
    socklen_t size = wire_local_address(&address, name);

    serve = server;
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0)
        return errno;
    int error;
    if (bind(listener, (struct sockaddr *)&address, size) || listen(listener, MOST_CLIENTS) ||
        fstat(listener, &status)) {
        error = errno;
    } else {
        listener_inode = status.st_ino;
        error = spawn(listen_for_ever, NULL);
    }
    if (error)
        (void)close(listener);
    return error;
}

bool channel_close(void)
{
    pthread_mutex_lock(&lock);
    is_closed = true;
    for (size_t i = 0; i < MOST_CLIENTS; i++)
        if (clients[i].has_asked)
            (void)shutdown(clients[i].fd, SHUT_RD);
    bool any = requests > 0;
    pthread_mutex_unlock(&lock);
    return any;
}

void channel_drain(void)
{
    for (uint64_t began = monotonic_ns(); requests && linger(began, DRAIN_MS);)
        continue;
}
