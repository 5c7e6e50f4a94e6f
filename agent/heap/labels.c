#include "labels.h"

#include <pthread.h>
#include <stdlib.h>

#include "../threads.h"
#include "registry.h"

enum { EXACT_THREADS = 200, MOST_THREADS = 2 * EXACT_THREADS };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct registry classes, threads, renamings;

struct renaming {
    const char *label;
    char *name;
};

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

void labels_rename(const char *label, const char *name)
{
    if (strcmp(label, name) == 0)
        return;
    pthread_mutex_lock(&lock);
    struct renaming *entry = registry_intern(&renamings, &label, sizeof label, sizeof *entry, true);
    if (entry) {
        free(entry->name);
        entry->name = strdup(name);
    }
    pthread_mutex_unlock(&lock);
}

const char *labels_renamed(struct arena *arena, const char *label)
{
    pthread_mutex_lock(&lock);
    const struct renaming *entry = registry_find(&renamings, &label, sizeof label);
    const char *name = entry && entry->name ? arena_strdup(arena, entry->name) : NULL;
    pthread_mutex_unlock(&lock);
    return name ? name : label;
}
