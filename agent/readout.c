#include "readout.h"

typedef void value_taker(struct tally *tally, const struct method *method, const uint64_t *values);

static void read_class(JNIEnv *env, struct counters *counters, const struct version *version,
                       bool migrates, struct tally *tally, value_taker *take)
{
    for (uint32_t n = 0; n < version->taken.methods; n++) {
        const struct method *method = classes_method(version->first.methods + n);
        uint64_t *values = method ? tally_scratch(tally, method) : NULL;
        if (values && store->read(env, counters, method, migrates, values))
            take(tally, method, values);
    }
}

static void read_classes(JNIEnv *env, struct counters *counters, bool migrates, struct tally *tally,
                         value_taker *take)
{
    for (uint32_t id = 0, count = classes_method_count(); id < count && counters;) {
        const struct method *method = classes_method(id++);
        if (!method)
            continue;
        if (classes_is_current(method->version) &&
            (migrates || store->touched(counters, method->version)))
            read_class(env, counters, method->version, migrates, tally, take);
        id = method->version->first.methods + method->version->taken.methods;
    }
}

void readout_add(JNIEnv *env, struct counters *counters, bool migrates, struct tally *tally)
{
    read_classes(env, counters, migrates, tally, tally_add);
}

void readout_weigh(JNIEnv *env, struct counters *counters, struct tally *tally)
{
    read_classes(env, counters, false, tally, tally_weigh);
}

void readout_give_back(JNIEnv *env, struct counters *counters, const struct tally *tally)
{
    if (!tally && store->discard) {
        store->discard(counters);
        return;
    }
    for (uint32_t id = 0, count = tally ? 0 : classes_method_count(); id < count; id++)
        if (classes_method(id))
            store->clear(env, counters, classes_method(id));
    for (const struct tally_entry *entry = tally ? tally->entries : NULL; entry;
         entry = entry->next)
        store->clear(env, counters, entry->method);
    store->close(counters);
}
