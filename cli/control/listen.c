/* bprof listen. Each connection brings one dump, and gets a receipt once that is saved. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../cli.h"
#include "../process.h"
#include "hprof.h"
#include "wire.h"

enum { MOST_SENDERS = 64, IDLE_MS = 60000, TICK_MS = 1000 };
enum { CHUNK = 256 * 1024, LARGEST_DUMP = 1024 * 1024 * 1024 };

static const char usage[] =
    "Usage: bprof listen [OPTION]... [HOST:]PORT\n"
    "Saves the dumps that agents send with net=HOST:PORT. It listens on 127.0.0.1 unless HOST\n"
    "says otherwise, and takes dumps from anybody who can reach it. Port 0 is any free one.\n\n"
    "  -o FILE    the dumps' names: %t time, %n sequence [bprof-%t-%n.hprof]\n"
    "  --once     end after the first dump";
static const char signature[] = "JAVA PROFILE 1.0.";

struct sender {
    char name[NI_MAXHOST + NI_MAXSERV];
    struct hprof_bytes dump;
    int64_t heard_ms;
};

/* The last descriptor is the listener's. A free place has -1. */
static struct pollfd watched[MOST_SENDERS + 1];
static struct sender senders[MOST_SENDERS];
static const char *pattern;
static unsigned saved_count;

static void name_address(struct sender *sender, const struct sockaddr_storage *address)
{
    char host[NI_MAXHOST - 4] = "?", port[NI_MAXSERV] = "?";
    (void)getnameinfo((const struct sockaddr *)address, sizeof *address, host, sizeof host, port,
                      sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
    (void)snprintf(sender->name, sizeof sender->name,
                   address->ss_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

static int open_listener(const char *text)
{
    struct wire_endpoint endpoint;
    struct addrinfo *addresses;
    if (!wire_parse_endpoint(&memory, text, &endpoint))
        die("'%s' is not [HOST:]PORT", text);
    endpoint.host = *endpoint.host ? endpoint.host : "127.0.0.1";
    const char *trouble = wire_resolve(endpoint, &addresses);
    if (trouble)
        die("%s: %s", endpoint.host, trouble);
    int fd = socket(addresses->ai_family, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct sockaddr_storage bound = {0};
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        bind(fd, addresses->ai_addr, addresses->ai_addrlen) || listen(fd, MOST_SENDERS) ||
        getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}))
        die("cannot listen on %s: %s", text, strerror(errno));
    freeaddrinfo(addresses);
    struct sender self;
    name_address(&self, &bound);
    say("listening on %s", self.name);
    return fd;
}

static bool starts_well(struct hprof_bytes dump)
{
    size_t size = dump.size < strlen(signature) ? dump.size : strlen(signature);
    return !memcmp(dump.bytes, signature, size);
}

static const char *name_for(struct arena *arena, bool is_text)
{
    const char *usual = is_text ? "bprof-%t-%n.hprof.txt" : "bprof-%t-%n.hprof";
    return must(hprof_expand(arena, pattern ? pattern : usual, getpid(), saved_count + 1));
}

/* Returns NULL, or why not. Only a name that the user chose replaces a file. */
static const char *save(const struct sender *sender)
{
    struct profile profile;
    struct hprof_result result = hprof_parse(sender->dump.bytes, sender->dump.size, &profile);
    arena_release(&profile.arena);
    if (result.status != HPROF_OK && result.status != HPROF_TEXT && result.status != HPROF_NEWER)
        return result.message;
    const char *first = name_for(&memory, result.status == HPROF_TEXT), *name = first;
    int error;
    for (unsigned n = 1; (error = hprof_save_bytes(sender->dump, name, pattern)) == EEXIST; n++)
        name = must(hprof_numbered(&memory, first, n));
    if (error)
        return FORMAT("cannot write %s: %s", name, strerror(error));
    saved_count++;
    say("wrote %s, from %s", name, sender->name);
    return NULL;
}

static void hang_up(size_t place, const char *trouble)
{
    if (trouble)
        say("nothing saved from %s: %s", senders[place].name, trouble);
    else
        (void)wire_write((struct wire){watched[place].fd, 0}, &(char){WIRE_DONE}, 1);
    (void)close(watched[place].fd);
    free(senders[place].dump.bytes);
    watched[place].fd = -1;
}

static void receive(size_t place)
{
    struct sender *sender = &senders[place];
    struct hprof_bytes *dump = &sender->dump;
    uint8_t *room = dump->size < LARGEST_DUMP ? realloc(dump->bytes, dump->size + CHUNK) : NULL;
    if (!room) {
        hang_up(place, "it is too large");
        return;
    }
    dump->bytes = room;
    ssize_t size = read(watched[place].fd, room + dump->size, CHUNK);
    dump->size += size > 0 ? (size_t)size : 0;
    sender->heard_ms = now_ms();
    if (size < 0 && errno != EAGAIN)
        hang_up(place, strerror(errno));
    else if (!starts_well(*dump))
        hang_up(place, "it is not a dump");
    else if (size == 0)
        hang_up(place, save(sender));
}

static void welcome(size_t place)
{
    struct sockaddr_storage address = {0};
    watched[place].fd = accept4(watched[MOST_SENDERS].fd, (struct sockaddr *)&address,
                                &(socklen_t){sizeof address}, SOCK_NONBLOCK);
    senders[place] = (struct sender){.heard_ms = now_ms()};
    name_address(&senders[place], &address);
}

static void serve_a_while(void)
{
    size_t vacant = 0;
    while (vacant < MOST_SENDERS && watched[vacant].fd >= 0)
        vacant++;
    bool has_room = vacant < MOST_SENDERS;
    if (poll(watched, MOST_SENDERS + has_room, TICK_MS) < 0)
        return;
    for (size_t i = 0; i < MOST_SENDERS; i++) {
        if (watched[i].revents)
            receive(i);
        else if (watched[i].fd >= 0 && now_ms() - senders[i].heard_ms > IDLE_MS)
            hang_up(i, "it has gone silent");
    }
    if (has_room && watched[MOST_SENDERS].revents)
        welcome(vacant);
}

int listen_main(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'},
                                            {"output", required_argument, NULL, 'o'},
                                            {"once", no_argument, NULL, '1'},
                                            {0}};
    bool once = false;
    for (int option; (option = next_option(argc, argv, ":ho:", options)) != -1;) {
        if (option == 'h') {
            (void)puts(usage);
            return 0;
        }
        once |= option == '1';
        pattern = option == 'o' ? optarg : pattern;
    }
    if (optind + 1 != argc)
        die("name one port, as in: bprof listen 9009");
    const char *first = name_for(&memory, false);
    int error = hprof_writable(first, &(struct hprof_style){.replace = pattern});
    if (error)
        die("cannot write %s: %s", first, strerror(error));

    for (size_t i = 0; i <= MOST_SENDERS; i++)
        watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    watched[MOST_SENDERS].fd = open_listener(argv[optind]);
    while (!once || !saved_count)
        serve_a_while();
    return 0;
}
