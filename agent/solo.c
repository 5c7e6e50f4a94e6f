#include "solo.h"

#include <pthread.h>
#include <stdlib.h>
#include <utlist.h>

#include "frames.h"
#include "readout.h"
#include "scope.h"

struct solo {
    struct solo *next;
    jweak object;
    jlong id;
    uint32_t serial;
    struct tally offset; /* its counts are this, plus its carrier's counters and its frames */
};

/* Nobody calls the VM with this lock. Only the holder of the turn changes the list. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct solo *solos;
static _Atomic jfieldID id_field; /* NULL while the list is empty */

static struct solo *find(jlong id)
{
    struct solo *solo;
    LL_SEARCH_SCALAR(solos, solo, id, id);
    return solo;
}

static uint32_t serial_of(JNIEnv *env, jthread object, jlong *id)
{
    jfieldID field = id_field;
    if (!field || !object)
        return 0;
    *id = (*env)->GetLongField(env, object, field);
    pthread_mutex_lock(&lock);
    const struct solo *solo = find(*id);
    uint32_t serial = solo ? solo->serial : 0;
    pthread_mutex_unlock(&lock);
    return serial;
}

uint32_t solo_serial(JNIEnv *env)
{
    jthread self = NULL;
    if (id_field)
        (*jvmti)->GetCurrentThread(jvmti, &self);
    return serial_of(env, self, &(jlong){0});
}

void solo_switch(JNIEnv *env, jthread object, const struct thread *carrier, int sign)
{
    jlong id;
    if (!serial_of(env, object, &id))
        return;
    struct tally *counted = calloc(1, sizeof *counted);
    if (counted)
        readout_add(env, carrier->counters, true, counted);
    pthread_mutex_lock(&lock);
    struct solo *solo = find(id);
    if (solo && counted)
        tally_fold(&solo->offset, counted, sign);
    else if (solo)
        solo->offset.arena.failed = true;
    pthread_mutex_unlock(&lock);
    tally_free(counted);
}

static void forget(JNIEnv *env, struct solo *solo)
{
    pthread_mutex_lock(&lock);
    LL_DELETE(solos, solo);
    pthread_mutex_unlock(&lock);
    (*env)->DeleteWeakGlobalRef(env, solo->object);
    tally_release(&solo->offset);
    free(solo);
}

void solo_forget_all(JNIEnv *env)
{
    id_field = NULL;
    while (solos)
        forget(env, solos);
}

static void forget_ended(JNIEnv *env)
{
    for (struct solo *solo = solos, *next; solo; solo = next) {
        jint state = 0;
        jthread object = (*env)->NewLocalRef(env, solo->object);
        if (object)
            (*jvmti)->GetThreadState(jvmti, object, &state);
        (*env)->DeleteLocalRef(env, object);
        next = solo->next;
        if (!(state & JVMTI_THREAD_STATE_ALIVE))
            forget(env, solo);
    }
}

static struct solo *follow(JNIEnv *env, jthread self, const struct tally *so_far)
{
    static uint32_t last_serial;
    jfieldID field = (*env)->GetFieldID(env, (*env)->GetObjectClass(env, self), "tid", "J");
    struct solo *solo = vm_failed(env) ? NULL : calloc(1, sizeof *solo);
    if (!solo)
        return NULL;
    forget_ended(env);
    solo->object = (*env)->NewWeakGlobalRef(env, self);
    solo->offset.arena.failed = vm_failed(env);
    solo->id = (*env)->GetLongField(env, self, field);
    solo->serial = ++last_serial;
    tally_fold(&solo->offset, so_far, -1);
    pthread_mutex_lock(&lock);
    LL_PREPEND(solos, solo);
    pthread_mutex_unlock(&lock);
    id_field = field;
    scope_follow_virtual_threads(true);
    return solo;
}

void solo_read(JNIEnv *env, struct ledger *own)
{
    jlong id;
    jthread self = NULL;
    struct frame_map frames = {.env = env};
    (*jvmti)->GetCurrentThread(jvmti, &self);
    readout_add(env, threads_current()->counters, true, &own->total);
    frames_add(&frames, self, scope_at_rest(env, NULL), false, &own->total);
    frames_release(&frames);
    const struct solo *solo = serial_of(env, self, &id) ? find(id) : follow(env, self, &own->total);
    if (solo)
        tally_fold(&own->total, &solo->offset, 1);
    own->total.arena.failed |= !solo;
}
