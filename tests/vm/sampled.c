/* The native methods of sampled/Scenes.java. */
#include <errno.h>
#include <jni.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

static volatile sig_atomic_t signals_seen;
static volatile uint64_t sink;
static atomic_bool exiting, finished;

static int64_t cpu_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Only the full symbol table has this name. */
__attribute__((noinline)) static void private_loop(int64_t us)
{
    for (int64_t end = cpu_us() + us; cpu_us() < end;)
        for (int i = 0; i < 50000; i++)
            sink = sink * 31 + 7;
}

JNIEXPORT void JNICALL Java_Scenes_burnInC(JNIEnv *env, jclass scenes, jint millis);
JNIEXPORT jint JNICALL Java_Scenes_pollInC(JNIEnv *env, jclass scenes, jint turns);
JNIEXPORT void JNICALL Java_Scenes_takeSignals(JNIEnv *env, jclass scenes, jboolean only_block);
JNIEXPORT jint JNICALL Java_Scenes_signalsSeen(JNIEnv *env, jclass scenes);
JNIEXPORT void JNICALL Java_Scenes_resetSignals(JNIEnv *env, jclass scenes);
JNIEXPORT jboolean JNICALL Java_Scenes_setSmallSignalStack(JNIEnv *env, jclass scenes);
JNIEXPORT void JNICALL Java_Scenes_workUntilExit(JNIEnv *env, jclass scenes);
JNIEXPORT void JNICALL Java_Scenes_exportedLoop(JNIEnv *env, jclass scenes);

void JNICALL Java_Scenes_burnInC(JNIEnv *env, jclass scenes, jint millis)
{
    (void)env, (void)scenes;
    private_loop((int64_t)millis * 1000);
}

jint JNICALL Java_Scenes_pollInC(JNIEnv *env, jclass scenes, jint turns)
{
    (void)env, (void)scenes;
    jint faults = 0;
    while (turns-- > 0) {
        errno = EDOM;
        private_loop(500);
        faults += errno != EDOM;
        faults += poll(NULL, 0, 1) != 0;
        for (int i = 0; i < 10; i++)
            faults += nanosleep(&(struct timespec){0, 1000}, NULL) != 0;
    }
    return faults;
}

static bool may_be_ours(int number)
{
    return number == SIGURG || (number >= SIGRTMIN && number < SIGRTMAX - 2);
}

static void count_signal(int number)
{
    (void)number;
    signals_seen = signals_seen + 1;
}

void JNICALL Java_Scenes_takeSignals(JNIEnv *env, jclass scenes, jboolean only_block)
{
    (void)env, (void)scenes;
    sigset_t all;
    struct sigaction former;
    sigemptyset(&all);
    for (int number = 1; number < SIGRTMAX; number++) {
        if (!may_be_ours(number))
            continue;
        sigaddset(&all, number);
        if (!only_block && sigaction(number, NULL, &former) == 0 && former.sa_handler != SIG_DFL)
            sigaction(number, &(struct sigaction){.sa_handler = count_signal}, NULL);
    }
    if (only_block)
        pthread_sigmask(SIG_BLOCK, &all, NULL);
}

jint JNICALL Java_Scenes_signalsSeen(JNIEnv *env, jclass scenes)
{
    (void)env, (void)scenes;
    return signals_seen;
}

void JNICALL Java_Scenes_resetSignals(JNIEnv *env, jclass scenes)
{
    (void)env, (void)scenes;
    for (int number = 1; number < SIGRTMAX; number++)
        if (may_be_ours(number))
            (void)signal(number, SIG_DFL);
}

jboolean JNICALL Java_Scenes_setSmallSignalStack(JNIEnv *env, jclass scenes)
{
    (void)env, (void)scenes;
    enum { GUARD = 65536, SIZE = 8192 };
    char *memory = mmap(NULL, GUARD + SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory != MAP_FAILED && mprotect(memory + GUARD, SIZE, PROT_READ | PROT_WRITE) == 0 &&
           sigaltstack(&(stack_t){.ss_sp = memory + GUARD, .ss_size = SIZE}, NULL) == 0;
}

static void await_worker(void)
{
    exiting = true;
    while (!finished)
        poll(NULL, 0, 1);
}

void JNICALL Java_Scenes_workUntilExit(JNIEnv *env, jclass scenes)
{
    (void)env, (void)scenes;
    (void)atexit(await_worker);
    while (!exiting)
        private_loop(1000);
    private_loop(100000);
    finished = true;
}

void JNICALL Java_Scenes_exportedLoop(JNIEnv *env, jclass scenes)
{
    (void)env, (void)scenes;
    for (int64_t end = cpu_us() + 300000; cpu_us() < end;)
        for (int i = 0; i < 50000; i++)
            sink = sink * 17 + 3;
}
