/* For LD_PRELOAD: makes the agent's calls of the C library fail, and nobody else's. A test changes
 * the plan while the VM runs, through the file that BPROF_FAULTS names. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define FAILS(fault) fails(fault, __builtin_return_address(0))

/* As in faults.py. */
enum fault { NO_FAULT, NO_MEMORY, DISK_FULL, KILLED };
enum { EVER = 1 << 30, PLACES = 1 << 20, FRAMES = 6 };
enum { LONGEST_MESSAGE = 500 }; /* what is longer is a dump */

/* Of the calls that the fault concerns, `count` fail from the one numbered `first`. With EVER, that
 * becomes the first call from a place where none has failed yet. */
struct plan {
    atomic_int fault, first, count, calls;
    atomic_bool has_failed[PLACES];
};
static struct plan *plan;

void *real_malloc(size_t size) __asm__("__libc_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *real_realloc(void *block, size_t size) __asm__("__libc_realloc");
static __typeof__(pthread_create) *real_pthread_create;

__attribute__((constructor)) static void prepare(void)
{
    const char *path = getenv("BPROF_FAULTS");
    int fd = path ? open(path, O_RDWR) : -1;
    if (fd < 0)
        abort();
    *(void **)&real_pthread_create = dlsym(RTLD_NEXT, "pthread_create");
    (void)backtrace((void *[1]){0}, 1); /* its first call loads a library */
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    (void)close(fd);
}

static size_t current_place(const struct dl_find_object *agent)
{
    void *frames[FRAMES];
    uint64_t hash = 0;
    for (int i = backtrace(frames, FRAMES); i-- > 0;)
        if (frames[i] >= agent->dlfo_map_start && frames[i] < agent->dlfo_map_end)
            hash = (hash + (uintptr_t)frames[i] - (uintptr_t)agent->dlfo_map_start) * 1000003;
    return hash % (PLACES - 3);
}

static bool fails(enum fault fault, void *caller)
{
    struct dl_find_object object;
    if (!plan || plan->fault != (int)fault || _dl_find_object(caller, &object) ||
        !strstr(object.dlfo_link_map->l_name, "/libbprof.so"))
        return false;
    int number = ++plan->calls;
    if (plan->first == EVER && !atomic_exchange(&plan->has_failed[current_place(&object)], true))
        plan->first = number;
    if (number < plan->first || number - plan->first >= plan->count)
        return false;
    errno = fault == NO_MEMORY ? ENOMEM : ENOSPC;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORTED void *malloc(size_t size)
{
    return FAILS(NO_MEMORY) ? NULL : real_malloc(size);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    return FAILS(NO_MEMORY) ? NULL : real_calloc(count, size);
}

EXPORTED void *realloc(void *block, size_t size)
{
    return FAILS(NO_MEMORY) ? NULL : real_realloc(block, size);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*run)(void *), void *argument)
{
    return FAILS(NO_MEMORY) ? EAGAIN : real_pthread_create(thread, attributes, run, argument);
}

/* Half of the bytes get through before the fault. */
EXPORTED ssize_t write(int fd, const void *bytes, size_t size)
{
    bool is_full = FAILS(DISK_FULL), is_fatal = size > LONGEST_MESSAGE && FAILS(KILLED);
    long written = syscall(SYS_write, fd, bytes, is_full || is_fatal ? size / 2 : size);
    if (is_fatal)
        (void)raise(SIGKILL);
    return is_full ? -1 : written;
}

EXPORTED ssize_t send(int fd, const void *bytes, size_t size, int flags)
{
    bool is_fatal = size > LONGEST_MESSAGE && FAILS(KILLED);
    ssize_t sent = sendto(fd, bytes, is_fatal ? size / 2 : size, flags, NULL, 0);
    if (is_fatal)
        (void)raise(SIGKILL);
    return sent;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
