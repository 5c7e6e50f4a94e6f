/* Walks the heap breadth first and reads it through JNI, which unlike JVMTI's heap functions allows
 * an object to be written whole, and an array in pieces. Classes get the first ids. */
#include "heap_writer.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "../../hprof-format/schema.h"
#include "../../hprof-format/sink.h"
#include "../stillness.h"
#include "bytes.h"
#include "classfile.h"
#include "objects.h"

enum { EMPTY_TRACE = 1, HEAP_THREAD_ROOT = 0x08, PIECE = 1024, LOCAL_REFERENCES = 16 };
enum { CLASS_UNUSED_IDS = 4, MOST_ESCAPES = 40, ESCAPE_NS = 100000 };
/* Readers take a record's length for a signed number. */
enum { MOST_ARRAY_BYTES = INT32_MAX - 2 * SINK_BATCH };

struct member {
    jfieldID id;
    uint32_t name;
    uint8_t basic;
    bool is_static;
};

struct shape {
    struct member *members;
    uint32_t member_count, name, super;
    uint32_t size;   /* of the values of its own instance fields */
    uint8_t element; /* of an array, or else 0 */
};

struct walk {
    JNIEnv *env;
    struct arena arena;
    struct sink sink;
    struct objects objects;
    struct shape *shapes; /* by id */
    uint32_t class_count, name_count;
    uint32_t cut_arrays, strangers;
    bool in_segment; /* the buffer starts with the header of one, whose length is to come */
};

static void put(struct walk *w, uint64_t value, size_t size)
{
    uint8_t *at = sink_append(&w->sink, size);
    if (at)
        store_be(at, value, size);
}

static void put_header(struct walk *w, enum record_tag tag, size_t length)
{
    put(w, tag, 1);
    put(w, length, 8); /* with a time of 0 */
}

/* `more` bytes of the segment are yet to be put. */
static void end_segment(struct walk *w, size_t more)
{
    if (w->in_segment && !w->sink.error)
        store_be(w->sink.bytes + 1, w->sink.size - RECORD_HEADER_SIZE + more, 8);
    w->in_segment = false;
    sink_flush(&w->sink);
}

/* Segments hold whole sub-records, and none is empty. */
static void begin_entry(struct walk *w, uint8_t tag, uint32_t id)
{
    if (!w->in_segment || w->sink.size >= SINK_BATCH) {
        end_segment(w, 0);
        put_header(w, TAG_SEGMENT, 0);
        w->in_segment = true;
    }
    put(w, tag, 1);
    put(w, id, ID_SIZE);
}

static uint32_t put_name(struct walk *w, const char *text, size_t size)
{
    put_header(w, TAG_STRING, ID_SIZE + size);
    put(w, ++w->name_count, ID_SIZE);
    for (size_t i = 0; i < size; i++)
        put(w, (uint8_t)text[i], 1);
    if (w->sink.size >= SINK_BATCH)
        sink_flush(&w->sink);
    return w->name_count;
}

static uint8_t basic_type(char descriptor)
{
    static const char letters[] = "ZCFDBSIJ";
    const char *found = strchr(letters, descriptor);
    return (uint8_t)(found ? BASIC_BOOLEAN + (found - letters) : BASIC_OBJECT);
}

/* The id of an object's class, or 0 if that was loaded after the list of classes was taken. */
static uint32_t class_of(struct walk *w, jobject object)
{
    jclass klass = (*w->env)->GetObjectClass(w->env, object);
    uint32_t id = objects_find(&w->objects, klass);
    (*w->env)->DeleteLocalRef(w->env, klass);
    return id <= w->class_count ? id : 0;
}

/* Takes over a local reference. An object that is new will be written in its turn. */
static uint32_t refer(struct walk *w, jobject object)
{
    uint32_t id = objects_find(&w->objects, object);
    if (object && !id && class_of(w, object))
        id = objects_add(&w->objects, object);
    w->strangers += object && !id;
    (*w->env)->DeleteLocalRef(w->env, object);
    return id;
}

static void learn_member(struct walk *w, jclass klass, struct shape *shape, jfieldID id)
{
    char *name = NULL, *type = NULL;
    jint access = 0;
    (*jvmti)->GetFieldModifiers(jvmti, klass, id, &access);
    if ((*jvmti)->GetFieldName(jvmti, klass, id, &name, &type, NULL) == JVMTI_ERROR_NONE) {
        struct member *member = &shape->members[shape->member_count++];
        *member = (struct member){id, put_name(w, name, strlen(name)), basic_type(*type),
                                  access & ACC_STATIC};
        shape->size += member->is_static ? 0 : basic_size(member->basic);
    }
    vm_free(name);
    vm_free(type);
}

static void learn_class(struct walk *w, uint32_t id)
{
    jclass klass = w->objects.by_id[id], super = (*w->env)->GetSuperclass(w->env, klass);
    struct shape *shape = &w->shapes[id];
    char *signature = NULL;
    (*jvmti)->GetClassSignature(jvmti, klass, &signature, NULL);
    const char *name = signature ? signature : "?";
    shape->name =
        *name == 'L' ? put_name(w, name + 1, strlen(name) - 2) : put_name(w, name, strlen(name));
    shape->element = *name == '[' ? basic_type(name[1]) : 0;
    shape->super = objects_find(&w->objects, super);
    (*w->env)->DeleteLocalRef(w->env, super);
    vm_free(signature);

    jfieldID *fields = NULL;
    jint count = 0;
    (*jvmti)->GetClassFields(jvmti, klass, &count, &fields);
    shape->members = ARENA_NEW(&w->arena, struct member, (size_t)count);
    for (jint i = 0; i < count && shape->members; i++)
        learn_member(w, klass, shape, fields[i]);
    vm_free(fields);
}

static void put_trace(struct walk *w, uint32_t thread)
{
    put_header(w, TAG_TRACE, 12);
    put(w, EMPTY_TRACE + thread, 4);
    put(w, thread, 4);
    put(w, 0, 4);
}

/* Records of one kind stay together, as VisualVM expects. */
static void put_declarations(struct walk *w, uint32_t thread_count)
{
    for (size_t i = 0; i < sizeof HPROF_MAGIC; i++)
        put(w, (uint8_t)HPROF_MAGIC[i], 1);
    put(w, ID_SIZE, 4);
    put(w, (uint64_t)time(NULL) * 1000, 8);
    for (uint32_t id = 1; id <= w->class_count; id++)
        learn_class(w, id);
    for (uint32_t id = 1; id <= w->class_count; id++) {
        put_header(w, TAG_LOAD_CLASS, 8 + 2 * ID_SIZE);
        put(w, id, 4);
        put(w, id, ID_SIZE);
        put(w, EMPTY_TRACE, 4);
        put(w, w->shapes[id].name, ID_SIZE);
    }
    for (uint32_t thread = 0; thread <= thread_count; thread++)
        put_trace(w, thread);
}

/* Each primitive type: its letter in a jvalue, its name in JNI, and its number in HPROF. */
#define PRIMITIVES(DO)                                                                             \
    DO(z, Boolean, 4)                                                                              \
    DO(c, Char, 5)                                                                                 \
    DO(f, Float, 6)                                                                                \
    DO(d, Double, 7)                                                                               \
    DO(b, Byte, 8)                                                                                 \
    DO(s, Short, 9)                                                                                \
    DO(i, Int, 10)                                                                                 \
    DO(j, Long, 11)

static void put_values(struct walk *w, const void *values, size_t count, size_t size)
{
    const size_t flip = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? size - 1 : 0;
    uint8_t *at = sink_append(&w->sink, count * size);
    for (size_t i = 0; at && i < count * size; i++)
        at[i] = ((const uint8_t *)values)[i ^ flip];
}

static void put_field(struct walk *w, jobject owner, const struct member *m)
{
    JNIEnv *env = w->env;
    jvalue value;
#define READ(letter, type, basic)                                                                  \
    case basic:                                                                                    \
        value.letter = (m->is_static ? (*env)->GetStatic##type##Field                              \
                                     : (*env)->Get##type##Field)(env, owner, m->id);               \
        break;
    switch (m->basic) {
        PRIMITIVES(READ)
    default:
        value.i = (jint)refer(w, (m->is_static ? (*env)->GetStaticObjectField
                                               : (*env)->GetObjectField)(env, owner, m->id));
    }
#undef READ
    put_values(w, &value, 1, basic_size(m->basic));
}

static void put_members(struct walk *w, uint32_t id, bool statics)
{
    const struct member *first = w->shapes[id].members, *m;
    const struct member *end = first + w->shapes[id].member_count;
    uint32_t count = 0;
    for (m = first; m < end; m++)
        count += m->is_static == statics;
    put(w, count, 2);
    for (m = first; m < end; m++) {
        if (m->is_static != statics)
            continue;
        put(w, m->name, ID_SIZE);
        put(w, m->basic, 1);
        if (statics)
            put_field(w, w->objects.by_id[id], m);
    }
}

static uint32_t instance_size(const struct walk *w, uint32_t class_id)
{
    uint32_t size = 0;
    for (; class_id; class_id = w->shapes[class_id].super)
        size += w->shapes[class_id].size;
    return size;
}

static void put_class(struct walk *w, uint32_t id)
{
    jobject loader = NULL;
    (*jvmti)->GetClassLoader(jvmti, w->objects.by_id[id], &loader);
    if (!loader)
        begin_entry(w, HEAP_CLASS_ROOT, id);
    begin_entry(w, HEAP_CLASS, id);
    put(w, EMPTY_TRACE, 4);
    put(w, w->shapes[id].super, ID_SIZE);
    put(w, refer(w, loader), ID_SIZE);
    for (int i = 0; i < CLASS_UNUSED_IDS; i++)
        put(w, 0, ID_SIZE);
    put(w, instance_size(w, id), 4);
    put(w, 0, 2); /* no constants */
    put_members(w, id, true);
    put_members(w, id, false);
}

static void put_instance(struct walk *w, uint32_t id, uint32_t class_id)
{
    begin_entry(w, HEAP_INSTANCE, id);
    put(w, EMPTY_TRACE, 4);
    put(w, class_id, ID_SIZE);
    put(w, instance_size(w, class_id), 4);
    for (; class_id; class_id = w->shapes[class_id].super)
        for (uint32_t i = 0; i < w->shapes[class_id].member_count; i++)
            if (!w->shapes[class_id].members[i].is_static)
                put_field(w, w->objects.by_id[id], &w->shapes[class_id].members[i]);
}

static void put_piece(struct walk *w, jarray array, uint8_t element, jsize first, jsize count)
{
    JNIEnv *env = w->env;
    jlong values[PIECE];
#define READ(letter, type, basic)                                                                  \
    case basic:                                                                                    \
        (*env)->Get##type##ArrayRegion(env, array, first, count, (void *)values);                  \
        put_values(w, values, (size_t)count, basic_size(basic));                                   \
        break;
    switch (element) {
        PRIMITIVES(READ)
    default:
        for (jsize i = first; i < first + count; i++)
            put(w, refer(w, (*env)->GetObjectArrayElement(env, array, i)), ID_SIZE);
    }
#undef READ
}

/* A large array ends its segment, so that it need not stay in the buffer. */
static void put_array(struct walk *w, uint32_t id, uint32_t class_id)
{
    jarray array = w->objects.by_id[id];
    uint8_t element = w->shapes[class_id].element;
    jsize length = (*w->env)->GetArrayLength(w->env, array), size = (jsize)basic_size(element);
    jsize most = size ? MOST_ARRAY_BYTES / size : 0;
    w->cut_arrays += length > most;
    length = length > most ? most : length;
    begin_entry(w, element == BASIC_OBJECT ? HEAP_OBJECTS : HEAP_PRIMITIVES, id);
    put(w, EMPTY_TRACE, 4);
    put(w, (uint64_t)length, 4);
    put(w, element == BASIC_OBJECT ? class_id : element, element == BASIC_OBJECT ? ID_SIZE : 1);
    if (length > PIECE)
        end_segment(w, (size_t)length * (size_t)size);
    for (jsize at = 0; at < length && !w->sink.error; at += PIECE) {
        put_piece(w, array, element, at, length - at < PIECE ? length - at : PIECE);
        if (!w->in_segment && w->sink.size >= SINK_BATCH)
            sink_flush(&w->sink);
    }
}

static void put_roots(struct walk *w, const jobject *roots, jint count, bool are_threads)
{
    for (jint i = 0; i < count; i++) {
        uint32_t id = refer(w, (*w->env)->NewLocalRef(w->env, roots[i]));
        if (id > w->class_count)
            begin_entry(w, are_threads ? HEAP_THREAD_ROOT : HEAP_ROOT, id);
        if (id && are_threads) {
            put(w, (uint32_t)i + 1, 4);
            put(w, EMPTY_TRACE + (uint32_t)i + 1, 4);
        }
    }
}

/* A thread that runs on can get a weakly held object collected. What has been written refers to
 * it, so it becomes an empty array. */
static void put_collected(struct walk *w, uint32_t id)
{
    begin_entry(w, HEAP_PRIMITIVES, id);
    put(w, EMPTY_TRACE, 4);
    put(w, 0, 4);
    put(w, BASIC_BOOLEAN, 1);
}

static void put_object(struct walk *w, uint32_t id)
{
    jobject held = (*w->env)->NewLocalRef(w->env, w->objects.by_id[id]);
    uint32_t class_id = held ? class_of(w, held) : 0;
    if (held)
        (w->shapes[class_id].element ? put_array : put_instance)(w, id, class_id);
    else
        put_collected(w, id);
    (*w->env)->DeleteLocalRef(w->env, held);
}

static void put_objects(struct walk *w)
{
    for (uint32_t id = 1; id <= w->objects.count && !w->sink.error && !w->objects.failed; id++)
        (id <= w->class_count ? put_class : put_object)(w, id);
    end_segment(w, 0);
    put_header(w, TAG_END, 0);
    sink_flush(&w->sink);
}

static void put_heap(struct walk *w, const jthread *threads, jint thread_count,
                     const jobject *roots, jint root_count)
{
    jclass *classes = NULL;
    jint count = 0;
    (*jvmti)->GetLoadedClasses(jvmti, &count, &classes);
    vm_expect_references(w->env, count);
    for (jint i = 0; i < count; i++)
        objects_add(&w->objects, classes[i]);
    vm_free(classes);
    w->class_count = w->objects.count;
    w->shapes = ARENA_NEW(&w->arena, struct shape, w->class_count + 1);
    if (!w->shapes)
        return;
    put_declarations(w, (uint32_t)thread_count);
    put_roots(w, threads, thread_count, true);
    put_roots(w, roots, root_count, false);
    put_objects(w);
}

static struct subject hold_still(jthread thread)
{
    struct subject subject = {.object = thread};
    for (stillness_suspend(&subject); subject.escapes && subject.escapes < MOST_ESCAPES;
         stillness_suspend(&subject))
        nanosleep(&(struct timespec){0, ESCAPE_NS}, NULL);
    return subject;
}

/* Threads that cannot be suspended run on. The file is sound even so, but not of one moment. */
static void put_heap_at_rest(struct walk *w, const jobject *roots, jint root_count)
{
    const jvmtiCapabilities capability = {.can_suspend = 1};
    jthread *threads = NULL, self = NULL;
    jint count = 0;
    bool can_suspend = vm_request(capability);
    (*jvmti)->GetCurrentThread(jvmti, &self);
    (*jvmti)->GetAllThreads(jvmti, &count, &threads);
    vm_expect_references(w->env, count);
    struct subject *subjects = ARENA_NEW(&w->arena, struct subject, (size_t)count);
    for (jint i = 0; i < count && subjects && can_suspend && self; i++)
        if (!(*w->env)->IsSameObject(w->env, threads[i], self) &&
            !vm_is_our_thread(w->env, threads[i]))
            subjects[i] = hold_still(threads[i]);
    put_heap(w, threads, count, roots, root_count);
    for (jint i = 0; i < count && subjects; i++)
        stillness_resume(&subjects[i]);
    if (can_suspend)
        (*jvmti)->RelinquishCapabilities(jvmti, &capability);
    vm_free(threads);
}

int heap_write(JNIEnv *env, int fd)
{
    struct walk w = {.env = env, .sink = {.fd = fd}, .objects = {.env = env}};
    if ((*env)->PushLocalFrame(env, LOCAL_REFERENCES) != JNI_OK) {
        vm_failed(env);
        return ENOMEM;
    }
    jobject *roots;
    jint root_count = objects_roots(env, &roots);
    put_heap_at_rest(&w, roots, root_count);
    if (w.cut_arrays)
        say("heap dump: %u arrays were cut to 2 GB, which is all that HPROF holds", w.cut_arrays);
    if (w.strangers && !w.objects.failed)
        say("heap dump: %u references to objects of unlisted classes are null", w.strangers);
    int error = w.sink.error ? w.sink.error : w.objects.failed || w.arena.failed ? ENOMEM : 0;
    vm_free(roots);
    objects_release(&w.objects);
    free(w.sink.bytes);
    arena_release(&w.arena);
    (*env)->PopLocalFrame(env, NULL);
    return error;
}
