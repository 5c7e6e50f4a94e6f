/* Finds the parts of a class file. The VM checks the rest. */
#include "classfile.h"

enum { OLDEST_MAJOR = 45, NEWEST_MAJOR = 69, MAX_CODE = 65535, MAX_ANNOTATION_DEPTH = 64 };

const char *crw_status_text(enum crw_status status)
{
    static const char *const texts[] = {
        [CRW_OK] = "counted",
        [CRW_NO_CODE] = "no code",
        [CRW_MALFORMED] = "malformed class file",
        [CRW_UNKNOWN_VERSION] = "class file version outside 45 to 69",
        [CRW_NO_MEMORY] = "out of memory",
        [CRW_NO_SLOTS] = "no room for more classes",
        [CRW_POOL_FULL] = "constant pool too full for probes",
        [CRW_TOO_LARGE] = "method too large for probes",
        [CRW_EMPTY_FINALIZER] = "empty finalizer, which the VM never calls",
        [CRW_SWITCHES_THREADS] = "switches virtual threads",
        [CRW_OVER_BUDGET] = "the cap of memory= was reached",
        [CRW_ODD_CONSTRUCTOR] = "constructor moves or guards its unconstructed object",
        [CRW_ODD_LOCKING] = "a probe under its lock would stop the JIT",
    };
    return texts[status];
}

uint8_t crw_constant_tag(const struct crw_class *cls, uint32_t index)
{
    return index < cls->pool_count && cls->pool[index] ? *cls->pool[index] : 0;
}

struct crw_text crw_utf8(const struct crw_class *cls, uint32_t index)
{
    if (crw_constant_tag(cls, index) != CONSTANT_UTF8)
        return crw_text("");
    return (struct crw_text){(const char *)cls->pool[index] + 3, load_u2(cls->pool[index] + 1)};
}

struct crw_text crw_class_name(const struct crw_class *cls, uint32_t index)
{
    bool is_class = crw_constant_tag(cls, index) == CONSTANT_CLASS;
    return crw_utf8(cls, is_class ? load_u2(cls->pool[index] + 1) : 0);
}

struct crw_member crw_member(const struct crw_class *cls, uint32_t index)
{
    uint8_t tag = crw_constant_tag(cls, index);
    bool owned = tag >= CONSTANT_FIELD && tag <= CONSTANT_INTERFACE_METHOD;
    if (!owned && tag != CONSTANT_DYNAMIC && tag != CONSTANT_INVOKE_DYNAMIC)
        return (struct crw_member){0};
    uint16_t pair = load_u2(cls->pool[index] + 3);
    if (crw_constant_tag(cls, pair) != CONSTANT_NAME_AND_TYPE)
        return (struct crw_member){0};
    return (struct crw_member){owned ? load_u2(cls->pool[index] + 1) : 0,
                               load_u2(cls->pool[pair] + 1), load_u2(cls->pool[pair] + 3)};
}

struct crw_attribute crw_read_attribute(const struct crw_class *cls, struct reader *r)
{
    uint16_t name = read_u2(r);
    uint32_t size = read_u4(r);
    const uint8_t *body = read_bytes(r, size);
    if (!body)
        return (struct crw_attribute){crw_text(""), 0, {r->at, r->at, true}};
    return (struct crw_attribute){crw_utf8(cls, name), name, {body, body + size, false}};
}

/* Nested values wait on a small stack of our own, as the thread's may be nearly used up. */
uint16_t crw_skip_annotation(struct reader *r)
{
    struct {
        uint16_t left;
        bool named;
    } open[MAX_ANNOTATION_DEPTH];
    uint16_t type = read_u2(r);
    int depth = 0;
    open[0].left = read_u2(r);
    open[0].named = true;
    while (depth >= 0 && !r->failed) {
        if (open[depth].left-- == 0) {
            depth--;
            continue;
        }
        read_bytes(r, open[depth].named ? 2 : 0);
        uint8_t tag = read_u1(r);
        read_bytes(r, tag == 'e' ? 4 : tag == '[' ? 0 : 2);
        if (tag != '@' && tag != '[')
            continue;
        if (++depth == MAX_ANNOTATION_DEPTH) {
            r->failed = true;
            break;
        }
        open[depth].left = read_u2(r);
        open[depth].named = tag == '@';
    }
    return type;
}

bool crw_has_annotation(const struct crw_class *cls, const struct crw_method *method,
                        const char *descriptor)
{
    struct reader r = method->annotations;
    for (uint32_t n = read_u2(&r); n > 0 && !r.failed; n--)
        if (crw_text_is(crw_utf8(cls, crw_skip_annotation(&r)), descriptor))
            return true;
    return false;
}

static void parse_pool(struct reader *r, struct crw_class *cls)
{
    static const uint8_t sizes[] = {
        [CONSTANT_INTEGER] = 4,
        [CONSTANT_FLOAT] = 4,
        [CONSTANT_LONG] = 8,
        [CONSTANT_DOUBLE] = 8,
        [CONSTANT_CLASS] = 2,
        [CONSTANT_STRING] = 2,
        [CONSTANT_FIELD] = 4,
        [CONSTANT_METHOD] = 4,
        [CONSTANT_INTERFACE_METHOD] = 4,
        [CONSTANT_NAME_AND_TYPE] = 4,
        [CONSTANT_METHOD_HANDLE] = 3,
        [CONSTANT_METHOD_TYPE] = 2,
        [CONSTANT_DYNAMIC] = 4,
        [CONSTANT_INVOKE_DYNAMIC] = 4,
        [CONSTANT_MODULE] = 2,
        [CONSTANT_PACKAGE] = 2,
    };
    for (uint32_t i = 1; i < cls->pool_count; i++) {
        const uint8_t *entry = r->at;
        uint8_t tag = read_u1(r);
        if (tag != CONSTANT_UTF8 && (tag >= sizeof sizes || !sizes[tag]))
            r->failed = true;
        if (r->failed || !read_bytes(r, tag == CONSTANT_UTF8 ? read_u2(r) : sizes[tag]))
            return;
        cls->pool[i] = entry;
        if ((tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE) && ++i == cls->pool_count)
            r->failed = true; /* its second slot would be the first that we add */
    }
    cls->pool_end = r->at;
}

static bool parse_code(const struct crw_class *cls, struct reader r, struct crw_method *method)
{
    method->code_start = r.at - 4;
    method->code_end = r.end;
    method->max_stack = read_u2(&r);
    method->max_locals = read_u2(&r);
    method->code_size = read_u4(&r);
    method->code = read_bytes(&r, method->code_size);
    method->handler_count = read_u2(&r);
    method->handlers = read_bytes(&r, (size_t)8 * method->handler_count);
    method->code_attributes = r.at;
    for (uint32_t n = read_u2(&r); n > 0 && !r.failed; n--)
        crw_read_attribute(cls, &r);
    return !r.failed && r.at == r.end && method->code_size > 0 && method->code_size <= MAX_CODE;
}

static void parse_method(const struct crw_class *cls, struct reader *r, struct crw_method *method)
{
    method->access = read_u2(r);
    method->name = crw_utf8(cls, read_u2(r));
    method->descriptor = crw_utf8(cls, read_u2(r));
    for (uint32_t n = read_u2(r); n > 0 && !r->failed; n--) {
        struct crw_attribute attribute = crw_read_attribute(cls, r);
        if (crw_text_is(attribute.name, "Code"))
            r->failed = method->code || !parse_code(cls, attribute.body, method);
        else if (crw_text_is(attribute.name, "RuntimeVisibleAnnotations"))
            method->annotations = attribute.body;
    }
}

static void parse_members(struct arena *arena, struct reader *r, struct crw_class *cls)
{
    cls->field_count = read_u2(r);
    cls->fields = ARENA_NEW(arena, struct crw_field, cls->field_count);
    for (uint32_t i = 0; cls->fields && i < cls->field_count; i++) {
        cls->fields[i].access = read_u2(r);
        cls->fields[i].name = read_u2(r);
        cls->fields[i].descriptor = read_u2(r);
        for (uint32_t n = read_u2(r); n > 0 && !r->failed; n--)
            crw_read_attribute(cls, r);
    }
    cls->method_count = read_u2(r);
    cls->methods = ARENA_NEW(arena, struct crw_method, cls->method_count);
    for (uint32_t i = 0; cls->methods && i < cls->method_count && !r->failed; i++)
        parse_method(cls, r, &cls->methods[i]);
}

enum crw_status crw_class_parse(struct arena *arena, const uint8_t *bytes, size_t size,
                                struct crw_class *out)
{
    struct reader r = {bytes, bytes + size, false};
    *out = (struct crw_class){
        .bytes = bytes, .size = size, .name = crw_text(""), .source = crw_text("")};
    if (read_u4(&r) != CLASS_MAGIC)
        return CRW_MALFORMED;
    out->major = (uint16_t)read_u4(&r);
    out->pool_count = read_u2(&r);
    out->pool = ARENA_NEW(arena, const uint8_t *, out->pool_count);
    if (!out->pool)
        return CRW_NO_MEMORY;
    parse_pool(&r, out);
    read_u2(&r); /* access */
    out->this_class = read_u2(&r);
    out->name = crw_class_name(out, out->this_class);
    if (out->major && (out->major < OLDEST_MAJOR || out->major > NEWEST_MAJOR))
        return CRW_UNKNOWN_VERSION;

    read_u2(&r); /* superclass */
    read_bytes(&r, (size_t)2 * read_u2(&r));
    parse_members(arena, &r, out);
    for (uint32_t n = read_u2(&r); n > 0 && !r.failed; n--) {
        struct crw_attribute attribute = crw_read_attribute(out, &r);
        if (crw_text_is(attribute.name, "SourceFile"))
            out->source = crw_utf8(out, read_u2(&attribute.body));
        else if (crw_text_is(attribute.name, "BootstrapMethods"))
            out->bootstraps = attribute.body;
    }
    if (arena->failed)
        return CRW_NO_MEMORY;
    return r.failed || r.at != r.end || !out->name.size || !out->major ? CRW_MALFORMED : CRW_OK;
}
