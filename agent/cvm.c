#include "cvm.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>

#include "control/support.h"

enum { TESTER_PATIENCE_NS = 100000000, NS_PER_SECOND = 1000000000 };

static bool is_here;
static pthread_mutex_t stacks_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned suspensions;

/* A thread that finds out whether malloc is locked. CVM has such a thread too, but its small
 * request is served by glibc from a cache that needs no lock. */
static struct {
    sem_t question, answer;
    unsigned unanswered;
    bool runs;
} tester;

void cvm_detect(void)
{
    struct arena scratch = {0};
    is_here = strcmp(vm_property(&scratch, "java.vm.name"), "CVM") == 0;
    arena_release(&scratch);
}

bool cvm_is_here(void)
{
    return is_here;
}

/* To add up its statistics, glibc takes the lock of each arena in turn. */
static void visit_malloc_locks(void)
{
#if defined __GLIBC__ && __GLIBC_MINOR__ >= 33
    (void)mallinfo2();
#elif defined __GLIBC__
    (void)mallinfo();
#endif
}

static void *test_for_ever(void *unused)
{
    for (;;) {
        if (sem_wait(&tester.question) == 0) {
            visit_malloc_locks();
            sem_post(&tester.answer);
        }
    }
    return unused;
}

void cvm_begin_suspension(void)
{
    if (!is_here || suspensions++)
        return;
    pthread_mutex_lock(&stacks_lock);
    if (!tester.runs)
        tester.runs = sem_init(&tester.question, 0, 0) == 0 &&
                      sem_init(&tester.answer, 0, 0) == 0 && spawn(test_for_ever, NULL) == 0;
}

void cvm_end_suspension(void)
{
    if (is_here && !--suspensions)
        pthread_mutex_unlock(&stacks_lock);
}

void cvm_read_stack(jthread thread, jint room, jvmtiFrameInfo *frames, jint *count)
{
    if (is_here)
        pthread_mutex_lock(&stacks_lock);
    (*jvmti)->GetStackTrace(jvmti, thread, 0, room, frames, count);
    if (is_here)
        pthread_mutex_unlock(&stacks_lock);
}

static bool malloc_is_stuck(void)
{
    struct timespec end;
    if (!tester.runs)
        return false;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + TESTER_PATIENCE_NS) / NS_PER_SECOND;
    end.tv_nsec = (end.tv_nsec + TESTER_PATIENCE_NS) % NS_PER_SECOND;
    tester.unanswered++;
    sem_post(&tester.question);
    while (tester.unanswered) {
        if (sem_timedwait(&tester.answer, &end) == 0)
            tester.unanswered--;
        else if (errno != EINTR)
            return true;
    }
    return false;
}

bool cvm_may_hold_locks(jthread suspended)
{
    enum { IDLE = JVMTI_THREAD_STATE_WAITING | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER };
    jvmtiFrameInfo top;
    jint count = 0, state = 0;
    jboolean is_native = JNI_TRUE;
    if (!is_here)
        return false;
    if (malloc_is_stuck())
        return true;
    (*jvmti)->GetThreadState(jvmti, suspended, &state);
    if ((*jvmti)->GetStackTrace(jvmti, suspended, 0, 1, &top, &count) == JVMTI_ERROR_NONE && count)
        (*jvmti)->IsMethodNative(jvmti, top.method, &is_native);
    return is_native && !(state & IDLE);
}

uint32_t cvm_prologue(jmethodID id, const struct crw_probed *given, uint32_t code_size)
{
    jint max_locals = 0;
    if (!is_here || code_size <= given->code_size)
        return 0;
    (*jvmti)->GetMaxLocals(jvmti, id, &max_locals);
    return max_locals == given->max_locals ? code_size - given->code_size : 0;
}
