/* A signal that is raised inside a system call would interrupt it. With `sigtrap`, the kernel waits
 * until the thread returns. Where that is not to be had, only events in user code count. */
#include "perf.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <linux/version.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../table.h"

enum { TRAP_FROM_PERF = 6 };

static struct perf_event_attr attributes;
static int signal_number;
static size_t page;
static struct table by_counter;
static struct arena arena;

static int open_counter(int tid)
{
    return (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno value. */
static int try_out(bool trap, bool kernel)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
    attributes.sigtrap = attributes.remove_on_exec = trap;
#else
    if (trap)
        return EINVAL;
#endif
    attributes.exclude_kernel = !kernel;
    attributes.sample_type = kernel ? PERF_SAMPLE_CALLCHAIN : 0;
    int counter = open_counter(0);
    return counter < 0 ? errno : close(counter);
}

static void explain(const struct event *event, int error)
{
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP)
        say("event=%s needs a hardware counter (PMU) that this machine lacks; sampling CPU time "
            "instead",
            event->name);
    else
        say("event=%s is not to be had here (%s; see kernel.perf_event_paranoid); sampling CPU "
            "time instead",
            event->name, strerror(error));
}

int perf_prepare(const struct event *event, uint64_t interval, bool can_trap, int spare_signal)
{
    page = (size_t)sysconf(_SC_PAGESIZE);
    attributes = (struct perf_event_attr){.size = sizeof attributes,
                                          .type = event->type,
                                          .config = event->config,
                                          .sample_period = interval,
                                          .disabled = 1,
                                          .exclude_hv = 1,
                                          .exclude_callchain_user = 1};
    int error = can_trap ? try_out(true, true) : EINVAL;
    if (error && event->in_kernel) {
        explain(event, error);
        return 0;
    }
    error = error ? try_out(false, false) : 0;
    if (error)
        explain(event, error);
    signal_number = error ? 0 : perf_sees_kernel() ? SIGTRAP : spare_signal;
    return signal_number;
}

bool perf_sees_kernel(void)
{
    return !attributes.exclude_kernel;
}

/* Half of the file descriptors are left to the program. */
static bool is_affordable(int counter)
{
    struct rlimit limit;
    return counter < TABLE_CAPACITY && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)counter < limit.rlim_cur / 2;
}

/* Asks for one signal at a time, so that none pile up in a thread that blocks them. */
static bool route_signal(int counter, int tid)
{
    const struct f_owner_ex owner = {F_OWNER_TID, tid};
    return fcntl(counter, F_SETOWN_EX, &owner) == 0 &&
           fcntl(counter, F_SETSIG, signal_number) == 0 && fcntl(counter, F_SETFL, O_ASYNC) == 0 &&
           ioctl(counter, PERF_EVENT_IOC_REFRESH, 1) == 0;
}

bool perf_open(struct task *task)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(5, 13, 0)
    attributes.sig_data = perf_sees_kernel() ? (uintptr_t)task : 0;
#endif
    task->counter = open_counter(task->tid);
    bool open = task->counter >= 0 && is_affordable(task->counter) &&
                table_set(&by_counter, &arena, (uint32_t)task->counter, task);
    if (open && perf_sees_kernel()) {
        void *ring = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_SHARED, task->counter, 0);
        task->ring = ring == MAP_FAILED ? NULL : ring;
        return ioctl(task->counter, PERF_EVENT_IOC_ENABLE, 0) == 0;
    }
    return open && route_signal(task->counter, task->tid);
}

void perf_close(struct task *task)
{
    if (task->ring)
        munmap(task->ring, 2 * page);
    if (task->counter >= 0)
        close(task->counter);
    task->ring = NULL;
    task->counter = -1;
}

uint64_t perf_read(const struct task *task)
{
    uint64_t count;
    return task->counter >= 0 && read(task->counter, &count, sizeof count) == sizeof count ? count
                                                                                           : 0;
}

struct task *perf_sender(const siginfo_t *info)
{
    void *task = NULL;
    if (info->si_signo == SIGTRAP && info->si_code == TRAP_FROM_PERF) /* si_perf_data comes next */
        memcpy(&task, (const char *)&info->si_addr + sizeof info->si_addr, sizeof task);
    else if (info->si_signo != SIGTRAP && info->si_code > 0 &&
             (uint32_t)info->si_fd < TABLE_CAPACITY)
        task = table_get(&by_counter, (uint32_t)info->si_fd);
    return task;
}

static uint64_t ring_word(const struct task *task, uint64_t at)
{
    return ((const uint64_t *)task->ring)[(page + at % page) / sizeof at];
}

/* A sample is its header, the length of its chain, and the chain. The latest one counts. */
static int read_chain(const struct task *task, struct raw_frame *frames)
{
    struct perf_event_mmap_page *control = task->ring;
    struct perf_event_header header = {.size = 1};
    uint64_t head = *(volatile __u64 *)&control->data_head;
    int count = 0;
    atomic_thread_fence(memory_order_acquire);
    for (uint64_t at = control->data_tail; frames && at < head && header.size; at += header.size) {
        uint64_t word = ring_word(task, at);
        memcpy(&header, &word, sizeof header);
        if (header.type != PERF_RECORD_SAMPLE)
            continue;
        count = 0;
        for (uint64_t i = 2 * sizeof word; i < header.size && count < MOST_KERNEL_FRAMES;
             i += sizeof word)
            if ((word = ring_word(task, at + i)) < (uint64_t)PERF_CONTEXT_MAX)
                frames[count++] = (struct raw_frame){RAW_KERNEL, (const void *)(uintptr_t)word};
    }
    atomic_thread_fence(memory_order_seq_cst);
    control->data_tail = head;
    return count;
}

int perf_take(struct task *task, struct raw_frame *frames)
{
    if (!perf_sees_kernel())
        ioctl(task->counter, PERF_EVENT_IOC_REFRESH, 1);
    return task->ring ? read_chain(task, frames) : 0;
}
