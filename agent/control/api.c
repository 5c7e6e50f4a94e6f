/* The one native method of bprof.jar. A VM looks for it in its agents too. */
#include "../solo.h"
#include "../timeline.h"
#include "actions.h"
#include "support.h"

/* As in api/bprof/Agent.java. */
enum call {
    CALL_PING,
    CALL_START,
    CALL_STOP,
    CALL_RESET,
    CALL_DUMP,
    CALL_MARK,
    CALL_BEGIN_COUNT,
    CALL_COUNT,
    CALL_OPCODE_NAMES
};
enum { ORIGIN_SLOT = 2 * ISA_OPCODES, SLOTS };

/* The counts of all threads, those of this one, and a number that changes with each break. */
static const char *count(JNIEnv *env, struct arena *arena, jlongArray out)
{
    uint64_t *slots = ARENA_NEW(arena, uint64_t, SLOTS);
    if (!slots)
        return or_no_memory(NULL);
    if (!out || (*env)->GetArrayLength(env, out) != SLOTS)
        return "this bprof.jar does not fit the agent";
    slots[ORIGIN_SLOT] = session_breaks();
    const char *error = session_opcodes(arena, slots, slots + ISA_OPCODES);
    if (!error && slots[ORIGIN_SLOT] != session_breaks())
        error = "the profile was stopped or reset meanwhile";
    slots[ORIGIN_SLOT] |= (uint64_t)solo_serial(env) << 32;
    if (!error)
        (*env)->SetLongArrayRegion(env, out, 0, SLOTS, (const jlong *)slots);
    return error;
}

static const char *list_opcodes(struct arena *arena)
{
    const char *names = "";
    for (size_t i = 0; i < OPCODE_COUNT; i++)
        names = complaint(arena, "%s%s ", names, opcodes[i].name);
    return names;
}

static const char *perform(JNIEnv *env, struct arena *arena, jint call, const char *text,
                           jlongArray counts)
{
    const char *error = NULL;
    switch (call) {
    case CALL_PING:
        return NULL;
    case CALL_START:
        return control_start(arena, text);
    case CALL_STOP:
        return session_stop(arena);
    case CALL_RESET:
        return session_reset(arena);
    case CALL_DUMP:
        return control_dump(arena, &(struct delivery){.file = *text ? text : NULL});
    case CALL_MARK:
        timeline_mark(text);
        return NULL;
    case CALL_BEGIN_COUNT:
        if (session_state() != SESSION_MEASURING)
            error = control_start(arena, "");
        return error ? error : count(env, arena, counts);
    case CALL_COUNT:
        return count(env, arena, counts);
    case CALL_OPCODE_NAMES:
        return list_opcodes(arena);
    default:
        return "this bprof.jar is newer than the agent";
    }
}

static const char *read_text(JNIEnv *env, struct arena *arena, jstring string)
{
    if (!string)
        return "";
    const char *chars = (*env)->GetStringUTFChars(env, string, NULL);
    if (!chars)
        return NULL;
    const char *text = crw_readable(arena, crw_text(chars));
    (*env)->ReleaseStringUTFChars(env, string, chars);
    return text;
}

/* Returns NULL, or text in UTF-8: what went wrong, or the opcodes' names. */
JNIEXPORT jbyteArray JNICALL Java_bprof_Agent_call(JNIEnv *env, jclass klass, jint call,
                                                   jstring string, jlongArray counts);

jbyteArray JNICALL Java_bprof_Agent_call(JNIEnv *env, jclass klass, jint call, jstring string,
                                         jlongArray counts)
{
    (void)klass;
    struct arena arena = {0};
    const char *text = read_text(env, &arena, string);
    const char *answer = text ? perform(env, &arena, call, text, counts) : or_no_memory(NULL);
    jbyteArray result = NULL;
    if (answer && !(*env)->ExceptionCheck(env))
        result = (*env)->NewByteArray(env, (jsize)strlen(answer));
    if (result)
        (*env)->SetByteArrayRegion(env, result, 0, (jsize)strlen(answer), (const jbyte *)answer);
    arena_release(&arena);
    return result;
}
