#include "labels.h"

#include <pthread.h>

#include "../threads.h"
#include "registry.h"

enum { EXACT_THREADS = 200, MOST_THREADS = 2 * EXACT_THREADS };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry classes, threads;

/* NULL if the name is new, and the table has `most` already. */
static const char *intern(struct registry *table, const char *name, unsigned most)
{
    size_t size = strlen(name) + 1;
    pthread_mutex_lock(&lock);
    const char *label = registry_find(table, name, size);
    if (!label && table->count < most)
        label = registry_add(table, name, size, size, false);
    pthread_mutex_unlock(&lock);
    return label;
}

const char *labels_class(jclass klass)
{
    struct arena scratch = {0};
    char *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL);
    const char *name = signature ? crw_readable_type(&scratch, crw_text(signature)) : NULL;
    name = name ? intern(&classes, name, UINT32_MAX) : NULL;
    vm_free(signature);
    arena_release(&scratch);
    return name ? name : OTHER_CLASSES;
}

const char *labels_thread_name(JNIEnv *env, struct arena *arena, jthread thread)
{
    return threads_name(env, arena, &(struct thread){.object = thread});
}

const char *labels_thread(JNIEnv *env)
{
    struct arena scratch = {0};
    char blurred[LONGEST_BLURRED];
    const struct thread *own = threads_current();
    const char *name = own && own->is_carrier ? CARRIERS : labels_thread_name(env, &scratch, NULL);
    const char *label = intern(&threads, name, own && own->is_carrier ? UINT32_MAX : EXACT_THREADS);
    if (!label && blur_thread_name(name, blurred))
        label = intern(&threads, blurred, MOST_THREADS);
    arena_release(&scratch);
    return label ? label : OTHER_THREADS;
}
