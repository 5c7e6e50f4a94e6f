#include "tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../hotspot.h"
#include "ticks.h"

#define OUR_THREADS "bprof " /* how their names start */

/* Never held across a call to the VM, so no thread can be suspended with it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct task *_Atomic first;
static struct task *by_tid, *spare;
static bool scanned, paused = true;

static struct task *find(int tid)
{
    struct task *task;
    HASH_FIND_INT(by_tid, &tid, task);
    return task;
}

/* `former` is the ended task of the same tid, if any. */
static struct task *create(int tid, struct task *former)
{
    struct task *task = spare ? spare : malloc(sizeof *task);
    if (!task)
        return NULL;
    spare = spare ? spare->next : NULL;
    *task = (struct task){.next = first,
                          .tid = tid,
                          .counter = -1,
                          .listed = true,
                          .last_frame = PROFILE_NONE,
                          .waiting_frame = PROFILE_NONE};
    uint64_t now = former || !scanned ? ticks_meter(task) : 0;
    task->born = !scanned ? now : former && former->last_meter <= now ? former->last_meter : 0;
    task->booked = task->charged = task->last_meter = task->born;
    if (former) {
        HASH_DEL(by_tid, former);
        former->current = false;
    }
    HASH_ADD_INT(by_tid, tid, task);
    task->current = task->hh.tbl != NULL;
    first = task;
    return task;
}

static struct task *find_or_create(int tid)
{
    struct task *task = find(tid);
    return task && !task->ended ? task : create(tid, task);
}

static void start_polling(struct task *task)
{
    task->polled_ns = monotonic_ns();
    task->polled_cpu = ticks_cpu_ns(task->tid);
    task->waiting_frame = PROFILE_NONE;
}

bool tasks_begin(int tid, jweak object, bool is_carrier, bool serves_vm)
{
    pthread_mutex_lock(&lock);
    struct task *task = paused ? NULL : find_or_create(tid);
    bool is_new = task && !task->object;
    if (is_new) {
        task->is_carrier = is_carrier;
        task->serves_vm = serves_vm;
        task->is_ours = false;
        start_polling(task);
        task->object = object;
        ticks_arm(task);
    }
    pthread_mutex_unlock(&lock);
    return is_new;
}

void tasks_claim(int tid)
{
    pthread_mutex_lock(&lock);
    struct task *task = paused ? NULL : find_or_create(tid);
    if (task)
        task->is_ours = true;
    pthread_mutex_unlock(&lock);
}

static struct task *find_java(int tid)
{
    struct task *task = find(tid);
    return task && task->object && !task->ended ? task : NULL;
}

bool tasks_is_java(int tid)
{
    pthread_mutex_lock(&lock);
    bool found = find_java(tid) != NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

static void halt(struct task *task)
{
    uint64_t now = paused ? 0 : ticks_meter(task);
    ticks_disarm(task);
    task->last_meter = now > task->last_meter ? now : task->last_meter;
}

static void end(struct task *task)
{
    halt(task);
    task->ended = true;
}

void tasks_end(int tid, const char *name)
{
    pthread_mutex_lock(&lock);
    struct task *task = find_java(tid);
    if (task) {
        free(task->name);
        task->name = strdup(name);
        end(task);
    }
    pthread_mutex_unlock(&lock);
}

void tasks_pause(void)
{
    pthread_mutex_lock(&lock);
    for (struct task *task = first; task; task = task->next)
        if (!task->ended)
            halt(task);
    paused = true;
    pthread_mutex_unlock(&lock);
}

/* A thread that has left the VM may have worked on meanwhile, which `notice` must not see. */
void tasks_resume(void)
{
    pthread_mutex_lock(&lock);
    paused = scanned = false;
    for (struct task *task = first; task; task = task->next) {
        task->born = task->booked = task->charged = task->last_meter = ticks_meter(task);
        if (task->ended)
            continue;
        start_polling(task);
        ticks_arm(task);
    }
    pthread_mutex_unlock(&lock);
}

uint64_t tasks_meter(const struct task *task)
{
    uint64_t now = paused ? 0 : ticks_meter(task);
    return paused || task->ended ? task->last_meter : now;
}

static void recycle(struct task *task)
{
    if (task->current)
        HASH_DEL(by_tid, task);
    free(task->name);
    task->next = spare;
    spare = task;
}

void tasks_forget(void)
{
    pthread_mutex_lock(&lock);
    for (struct task *task = first, *next; task; task = next) {
        next = task->next;
        recycle(task);
    }
    first = NULL;
    pthread_mutex_unlock(&lock);
}

struct task *tasks_first(void)
{
    return first;
}

/* A thread that has left the VM is taken on again only if it goes on working. */
static void notice(int tid)
{
    enum { EXIT_NS = 10000000 };
    pthread_mutex_lock(&lock);
    struct task *task = find(tid);
    bool is_new = !task || (task->ended && ticks_meter(task) > task->last_meter + EXIT_NS);
    task = is_new ? create(tid, task) : task;
    if (task)
        task->listed = true;
    pthread_mutex_unlock(&lock);
    if (task && !task->object && !task->name)
        tasks_read_status(task, true);
    pthread_mutex_lock(&lock);
    if (task && is_new && !task->ended)
        ticks_arm(task);
    pthread_mutex_unlock(&lock);
}

/* A listing can miss a thread while others exit, so the thread's clock has the last word. */
static void sweep(void)
{
    struct task *kept = NULL, **tail = &kept;
    pthread_mutex_lock(&lock);
    bool rearm = ticks_signal_is_taken();
    for (struct task *task = first, *next; task; task = next) {
        next = task->next;
        bool gone = !task->current || (!task->listed && !ticks_cpu_ns(task->tid));
        task->listed = false;
        if (gone && !task->ended)
            end(task);
        if (rearm && !task->ended) {
            ticks_disarm(task);
            ticks_arm(task);
        }
        if (!gone || !task->retired) {
            *tail = task;
            tail = &task->next;
            continue;
        }
        recycle(task);
    }
    *tail = NULL;
    first = kept;
    scanned = true;
    pthread_mutex_unlock(&lock);
}

void tasks_scan(void)
{
    DIR *folder = opendir("/proc/self/task");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int tid = (int)strtol(entry->d_name, NULL, 10);
        if (tid > 0)
            notice(tid);
    }
    if (folder)
        closedir(folder);
    sweep();
}

const char *tasks_copy_name(const struct task *task, struct arena *arena)
{
    pthread_mutex_lock(&lock);
    const char *name = task->name ? arena_strdup(arena, task->name) : NULL;
    pthread_mutex_unlock(&lock);
    return name;
}

bool tasks_read_status(struct task *task, bool rename)
{
    char path[64], line[64] = ""; /* 4711 (name) R ... */
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/stat", task->tid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    bool whole = read(file, line, sizeof line - 1) > 0;
    close(file);
    const char *before = strchr(line, '('), *after = strrchr(line, ')');
    if (!whole || !before || !after)
        return true;
    pthread_mutex_lock(&lock);
    if (rename && !task->object) {
        free(task->name);
        task->name = strndup(before + 1, (size_t)(after - before - 1));
        if (strncmp(before + 1, OUR_THREADS, strlen(OUR_THREADS)) == 0)
            task->is_ours = true;
    }
    pthread_mutex_unlock(&lock);
    return after[2] == 'R';
}

enum profile_thread_kind tasks_classify(const char **name)
{
    static const struct {
        const char *start;
        enum profile_thread_kind kind;
        const char *whole;
    } known[] = {
        {"C1 Compiler", PROFILE_JIT, "C1 CompilerThread"},
        {"C2 Compiler", PROFILE_JIT, "C2 CompilerThread"},
        {"JVMCI", PROFILE_JIT, NULL},
        {"Sweeper thread", PROFILE_JIT, NULL},
        {"GC ", PROFILE_GC, NULL},
        {"G1 ", PROFILE_GC, NULL},
        {"ParGC ", PROFILE_GC, NULL},
        {"CMS ", PROFILE_GC, NULL},
        {"Gang worker", PROFILE_GC, NULL},
        {"Shenandoah", PROFILE_GC, NULL},
        {"ZWorker", PROFILE_GC, NULL},
        {"ZDriver", PROFILE_GC, NULL},
        {"ZDirector", PROFILE_GC, NULL},
        {"ZStat", PROFILE_GC, NULL},
        {"ZUn", PROFILE_GC, NULL},
        {"XWorker", PROFILE_GC, NULL},
        {"XDriver", PROFILE_GC, NULL},
        {"XDirector", PROFILE_GC, NULL},
        {"XStat", PROFILE_GC, NULL},
        {"XUn", PROFILE_GC, NULL},
        {"RuntimeWorker", PROFILE_GC, NULL},
        {"StrDedup", PROFILE_GC, NULL},
        {"StringDedup", PROFILE_GC, NULL},
        {"VM Periodic", PROFILE_OTHER_VM, "VM Periodic Task Thread"},
        {"VM Thread", PROFILE_OTHER_VM, NULL},
        {"Service Thread", PROFILE_OTHER_VM, NULL},
        {"Monitor Deflati", PROFILE_OTHER_VM, "Monitor Deflation Thread"},
        {"ArchiveWorker", PROFILE_OTHER_VM, NULL},
        {"JFR ", PROFILE_OTHER_VM, NULL},
    };
    if (strcmp(*name, "VM Thread") == 0 && hotspot_symbol("gHotSpotVMStructs")) {
        const bool *collects = hotspot_flag("UseSerialGC");
        if (collects && *collects)
            return PROFILE_GC;
    }
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (strncmp(*name, known[i].start, strlen(known[i].start)) == 0) {
            *name = known[i].whole ? known[i].whole : *name;
            return known[i].kind;
        }
    }
    return PROFILE_PROGRAM;
}
