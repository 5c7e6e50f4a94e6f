#include "schema.h"

#include <stdlib.h>

#include "bytes.h"
#include "order.h"

_Static_assert(sizeof(enum profile_isa) == 4, "isa is stored as an int");

/* Each table below defines ROW as the struct that it describes. */
#define AT(member) offsetof(ROW, member)
#define ITEM_SIZE(array) (sizeof *((ROW *)0)->array)
#define NUMBER(label, member, java)                                                                \
    {                                                                                              \
        label, FIELD_NUMBER, BASIC_##java, .at = AT(member)                                        \
    }
#define TEXT(label, member)                                                                        \
    {                                                                                              \
        label, FIELD_TEXT, .at = AT(member)                                                        \
    }
#define INDEX(label, member, of)                                                                   \
    {                                                                                              \
        label, FIELD_INDEX, .type = TYPE_##of, .at = AT(member)                                    \
    }
#define ARRAY(array, count) .at = AT(array), .count_at = AT(count), .stride = ITEM_SIZE(array)
#define TABLE(label, array, count, of)                                                             \
    {                                                                                              \
        label, FIELD_TABLE, .type = TYPE_##of, ARRAY(array, count)                                 \
    }
#define VECTOR(label, array, count, java)                                                          \
    {                                                                                              \
        label, FIELD_COLUMN, BASIC_##java, ARRAY(array, count)                                     \
    }
#define COLUMN(label, array, count, item, member, java)                                            \
    {                                                                                              \
        label, FIELD_COLUMN, BASIC_##java, ARRAY(array, count), .item_at = offsetof(item, member)  \
    }
#define JUMPS(label, member, java)                                                                 \
    COLUMN(label, counts.jumps, counts.jump_count, struct jump_count, member, java)
#define TIMING(label, row, member, java)                                                           \
    COLUMN(label, profile.timing.row##s, profile.timing.row##_count, struct profile_##row, member, \
           java)
#define TEXTS(label, array, count, item, member)                                                   \
    {                                                                                              \
        label, FIELD_TEXTS, BASIC_BYTE, ARRAY(array, count), .item_at = offsetof(item, member)     \
    }
#define TIMELINE(label, row, member, java)                                                         \
    COLUMN(label, profile.timeline.row##s, profile.timeline.row##_count, struct profile_##row,     \
           member, java)
#define EXTRA(label, row, member, java)                                                            \
    COLUMN(label, profile.row##s, profile.row##_count, struct profile_##row, member, java)
#define CLASS_NAMES(label, row)                                                                    \
    TEXTS(label, profile.row##s, profile.row##_count, struct profile_##row, class_name)
#define COUNTS                                                                                     \
    {"bytecodes", FIELD_SUM, BASIC_LONG, .derived = true, .at = AT(counts)},                       \
        NUMBER("calls", counts.calls, LONG),                                                       \
        VECTOR("counts", counts.insns, counts.insn_count, LONG), JUMPS("jumpFrom", from, INT),     \
        JUMPS("jumpTo", to, INT), JUMPS("jumpThrown", thrown, BOOLEAN),                            \
        JUMPS("jumpCounts", count, LONG)

/* The version comes first, and a table before those that point into it. */
#define ROW struct dump
static const struct field profile_fields[] = {
    NUMBER("formatVersion", version, INT),
    NUMBER("instructionSet", profile.isa, INT),
    TEXT("vm", profile.vm),
    TEXT("command", profile.command),
    TEXT("options", profile.options),
    NUMBER("startedMillis", profile.started_ms, LONG),
    NUMBER("elapsedNanos", profile.elapsed_ns, LONG),
    NUMBER("runs", profile.runs, INT),
    NUMBER("series", profile.series, LONG),
    NUMBER("perThread", profile.per_thread, BOOLEAN),
    TABLE("classes", profile.classes, profile.class_count, CLASS),
    TABLE("methods", profile.methods, profile.method_count, METHOD),
    TABLE("threads", profile.threads, profile.thread_count, THREAD),
    TABLE("skipped", profile.skips, profile.skip_count, SKIP),
    NUMBER("cpu", profile.timing.cpu, INT),
    TEXT("event", profile.timing.event),
    TEXT("mechanism", profile.timing.mechanism),
    NUMBER("interval", profile.timing.interval, LONG),
    NUMBER("probeNanos", profile.timing.probe_ns, LONG),
    NUMBER("omissions", profile.timing.omissions, INT),
    TIMING("frameParents", frame, parent, INT),
    TIMING("frameMethods", frame, method_index, INT),
    TIMING("frameBcis", frame, bci, INT),
    TIMING("sampleNanos", sample, time_ns, LONG),
    TIMING("sampleWeights", sample, weight, LONG),
    TIMING("sampleCounts", sample, count, INT),
    TIMING("sampleThreads", sample, thread_index, INT),
    TIMING("sampleFrames", sample, frame_index, INT),
    TIMING("pathParents", path, parent, INT),
    TIMING("pathThreads", path, thread_index, INT),
    TIMING("pathMethods", path, method_index, INT),
    TIMING("pathCalls", path, calls, LONG),
    TIMING("pathBytecodes", path, self_bytecodes, LONG),
    TIMING("pathNanos", path, self_ns, LONG),
    TABLE("traces", profile.timing.traces, profile.timing.trace_count, TRACE),
    TIMING("callStarts", call, start_ns, LONG),
    TIMING("callNanos", call, duration_ns, LONG),
    TIMING("callThreads", call, thread_index, INT),
    TIMING("callMethods", call, method_index, INT),
    TIMING("callThrown", call, thrown, INT),
    NUMBER("origin", profile.origin, INT),
    TIMING("arcCallers", arc, caller, INT),
    TIMING("arcCallees", arc, callee, INT),
    TIMING("arcNanos", arc, total_ns, LONG),
    TIMELINE("momentStarts", moment, time_ns, LONG),
    TIMELINE("momentNanos", moment, duration_ns, LONG),
    TIMELINE("momentKinds", moment, kind, INT),
    TEXTS("momentNames", profile.timeline.moments, profile.timeline.moment_count,
          struct profile_moment, name),
    TIMELINE("periodStarts", period, time_ns, LONG),
    TIMELINE("periodNanos", period, duration_ns, LONG),
    TIMELINE("periodBytecodes", period, bytecodes, LONG),
    TIMELINE("periodClasses", period, classes_loaded, LONG),
    NUMBER("extras", profile.extras, INT),
    EXTRA("allocationMethods", allocation, method_index, INT),
    EXTRA("allocationBcis", allocation, bci, INT),
    EXTRA("allocationPaths", allocation, path_index, INT),
    CLASS_NAMES("allocationClasses", allocation),
    EXTRA("allocationObjects", allocation, objects, LONG),
    EXTRA("allocationBytes", allocation, bytes, LONG),
    EXTRA("allocationLiveObjects", allocation, live_objects, LONG),
    EXTRA("allocationLiveBytes", allocation, live_bytes, LONG),
    CLASS_NAMES("contentionClasses", contention),
    EXTRA("contentionThreads", contention, thread_index, INT),
    EXTRA("contentionFrames", contention, frame_index, INT),
    EXTRA("contentionEntries", contention, entries, LONG),
    EXTRA("contentionNanos", contention, wait_ns, LONG),
    {"bytecodes", FIELD_NUMBER, BASIC_LONG, .derived = true, .at = AT(bytecodes)},
    {"opcodes", FIELD_TABLE, .type = TYPE_OPCODE, .derived = true, ARRAY(opcodes, opcode_count)},
};
#undef ROW

#define ROW struct profile_class
static const struct field class_fields[] = {
    TEXT("name", name),
    TEXT("source", source),
    COLUMN("constantIndexes", constants, constant_count, struct profile_constant, index, INT),
    TEXTS("constantTexts", constants, constant_count, struct profile_constant, text),
};
#undef ROW

#define ROW struct profile_method
static const struct field method_fields[] = {
    INDEX("owner", class_index, CLASS),
    TEXT("name", name),
    TEXT("descriptor", descriptor),
    NUMBER("access", access, INT),
    NUMBER("flags", flags, INT),
    NUMBER("bound", bound, LONG),
    NUMBER("nativeNanos", native_ns, LONG),
    NUMBER("maxStack", max_stack, INT),
    NUMBER("maxLocals", max_locals, INT),
    VECTOR("code", code, code_size, BYTE),
    COLUMN("lineStarts", lines, line_count, struct profile_line, bci, INT),
    COLUMN("lineNumbers", lines, line_count, struct profile_line, line, INT),
    COUNTS,
};
#undef ROW

#define ROW struct profile_thread
static const struct field thread_fields[] = {
    TEXT("name", name),
    NUMBER("kind", kind, INT),
    NUMBER("members", members, LONG),
    NUMBER("bytecodes", bytecodes, LONG),
    TABLE("shares", shares, share_count, SHARE),
};
#undef ROW

#define ROW struct profile_share
static const struct field share_fields[] = {INDEX("method", method_index, METHOD), COUNTS};
#undef ROW

#define ROW struct profile_skip
static const struct field skip_fields[] = {TEXT("name", name), TEXT("reason", reason)};
#undef ROW

#define ROW struct profile_trace
static const struct field trace_fields[] = {
    INDEX("method", method_index, METHOD),
    NUMBER("calls", calls, LONG),
    NUMBER("totalNanos", total_ns, LONG),
    NUMBER("minNanos", min_ns, LONG),
    NUMBER("maxNanos", max_ns, LONG),
    COLUMN("bucketNanos", buckets, bucket_count, struct profile_bucket, from_ns, LONG),
    COLUMN("bucketCalls", buckets, bucket_count, struct profile_bucket, calls, LONG),
};
#undef ROW

#define ROW struct opcode_row
static const struct field opcode_fields[] = {TEXT("name", name), NUMBER("count", count, LONG)};
#undef ROW

static const struct field checksum_fields[] = {{"value", FIELD_NUMBER, .basic = BASIC_LONG}};
static const struct field string_fields[] = {{"value", FIELD_COLUMN, .basic = BASIC_CHAR}};
static const struct field reference_fields[] = {{"referent", .kind = FIELD_INDEX}};

#define FIELDS(list) list, sizeof(list) / sizeof(struct field)
_Static_assert(sizeof profile_fields <= MOST_FIELDS * sizeof(struct field), "too many fields");
_Static_assert(sizeof method_fields <= MOST_FIELDS * sizeof(struct field), "too many fields");

const struct type hprof_types[TYPE_COUNT] = {
    [TYPE_PROFILE] = {HPROF_SIGNATURE, FIELDS(profile_fields)},
    [TYPE_CLASS] = {"bprof/Class", FIELDS(class_fields)},
    [TYPE_METHOD] = {"bprof/Method", FIELDS(method_fields)},
    [TYPE_THREAD] = {"bprof/Thread", FIELDS(thread_fields)},
    [TYPE_SHARE] = {"bprof/Share", FIELDS(share_fields)},
    [TYPE_SKIP] = {"bprof/Skip", FIELDS(skip_fields)},
    [TYPE_TRACE] = {"bprof/Trace", FIELDS(trace_fields)},
    [TYPE_OPCODE] = {"bprof/Opcode", FIELDS(opcode_fields)},
    [TYPE_CHECKSUM] = {"bprof/Checksum", FIELDS(checksum_fields)},
    [TYPE_STRING] = {"java/lang/String", FIELDS(string_fields)},
    [TYPE_OBJECT] = {.name = "java/lang/Object"},
    [TYPE_JAVA_CLASS] = {.name = "java/lang/Class"},
    [TYPE_LOADER] = {.name = "java/lang/ClassLoader"},
    [TYPE_REFERENCE] = {"java/lang/ref/Reference", FIELDS(reference_fields)},
    [TYPE_WEAK] = {.name = "java/lang/ref/WeakReference"},
    [TYPE_SOFT] = {.name = "java/lang/ref/SoftReference"},
    [TYPE_FINAL] = {.name = "java/lang/ref/FinalReference"},
    [TYPE_PHANTOM] = {.name = "java/lang/ref/PhantomReference"},
    [TYPE_OBJECT_ARRAY] = {.name = "[Ljava/lang/Object;"},
    [TYPE_BOOLEAN_ARRAY] = {.name = "[Z"},
    [TYPE_CHAR_ARRAY] = {.name = "[C"},
    [TYPE_BYTE_ARRAY] = {.name = "[B"},
    [TYPE_INT_ARRAY] = {.name = "[I"},
    [TYPE_LONG_ARRAY] = {.name = "[J"},
};

static int by_count(const void *left, const void *right)
{
    const struct opcode_row *a = left, *b = right;
    return a->count != b->count ? ORDER(b->count, a->count) : strcmp(a->name, b->name);
}

uint32_t hprof_rank_opcodes(const struct profile *profile, struct opcode_row *rows)
{
    uint64_t totals[ISA_OPCODES] = {0};
    for (uint32_t i = 0; i < profile->method_count; i++)
        profile_add_opcodes(&profile->methods[i], &profile->methods[i].counts, totals);
    uint32_t count = 0;
    for (uint32_t op = 0; op < ISA_OPCODES; op++)
        if (totals[op])
            rows[count++] = (struct opcode_row){isa_opcode_name(profile->isa, op), totals[op]};
    qsort(rows, count, sizeof *rows, by_count);
    return count;
}

/* Every step is one-to-one in both the sum and the word, so one changed word always shows. */
static uint64_t fold(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return sum << 32 | sum >> 32;
}

uint64_t hprof_checksum(uint64_t sum, const uint8_t *bytes, size_t size)
{
    for (; size >= 8; bytes += 8, size -= 8)
        sum = fold(sum, load_u8(bytes));
    for (; size; size--)
        sum = fold(sum, *bytes++);
    return sum;
}
