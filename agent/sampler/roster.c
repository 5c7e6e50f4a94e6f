#include "roster.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../hash.h"
#include "walk.h"

struct member {
    int tid;
    jweak thread;
    UT_hash_handle hh;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct member *members;
static bool vm_tells;

void roster_load(void)
{
    vm_tells = walk_identifies();
}

int roster_own_tid(void)
{
    return (int)syscall(SYS_gettid);
}

static void discard(JNIEnv *env, struct member *member)
{
    if (member && member->thread)
        (*env)->DeleteWeakGlobalRef(env, member->thread);
    free(member);
}

void roster_remove(JNIEnv *env)
{
    if (vm_tells)
        return;
    struct member *member;
    int tid = roster_own_tid();
    pthread_mutex_lock(&lock);
    HASH_FIND_INT(members, &tid, member);
    if (member)
        HASH_DEL(members, member);
    pthread_mutex_unlock(&lock);
    discard(env, member);
}

void roster_add(JNIEnv *env, jthread thread)
{
    struct member *member = vm_tells ? NULL : calloc(1, sizeof *member);
    if (!member)
        return;
    roster_remove(env);
    member->tid = roster_own_tid();
    member->thread = (*env)->NewWeakGlobalRef(env, thread);
    vm_failed(env);
    pthread_mutex_lock(&lock);
    HASH_ADD_INT(members, tid, member);
    pthread_mutex_unlock(&lock);
    if (!member->hh.tbl)
        discard(env, member);
}

/* The lock keeps the references alive. No dump suspends the caller, as requests take turns. */
int roster_find(JNIEnv *env, jthread thread)
{
    if (vm_tells)
        return walk_identify(env, thread);
    pthread_mutex_lock(&lock);
    const struct member *member = members;
    while (member && !(*env)->IsSameObject(env, member->thread, thread))
        member = member->hh.next;
    int tid = member ? member->tid : 0;
    pthread_mutex_unlock(&lock);
    return tid;
}
