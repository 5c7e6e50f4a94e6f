/* A number that a running VM gave out says nothing, so classes that differ only in one are added
 * up. A number that a compiler gave to a method stays while the source does, so those methods are
 * paired one to one. */
#include "matching.h"

#include <stdlib.h>
#include <string.h>

#include "../names.h"

#define DECIMAL "0123456789"

static const char *star(const char *name, const char *from, const char *to)
{
    return FORMAT("%.*s*%s", (int)(from - name), name, to);
}

/* The address or serial number that ends the name of a hidden class, with its separator. */
static const char *hidden_suffix(const char *name)
{
    const char *at = name + strlen(name);
    while (at > name && at[-1] != '/' && at[-1] != '.')
        at--;
    return at > name && strspn(at, DECIMAL) && !at[strspn(at, DECIMAL "xabcdef")] ? at - 1 : NULL;
}

const char *generic_name(const char *name)
{
    static const char *const before_anything[] = {
        "$$Lambda",    "$$ExternalSyntheticLambda", "CGLIB$$", "ByGuice$$", "$MockitoMock$",
        "$ByteBuddy$", "$HibernateProxy$"};
    static const char *const before_number[] = {"jdk.proxy", "$Proxy", ".GeneratedMethodAccessor",
                                                ".GeneratedConstructorAccessor",
                                                ".GeneratedSerializationConstructorAccessor"};
    for (size_t i = 0; i < LENGTH(before_number); i++) {
        const char *at = strstr(name, before_number[i]);
        at = at ? at + strlen(before_number[i]) : "";
        const char *end = at + strspn(at, DECIMAL);
        if (end > at && (!*end || *end == '.' || *end == '$'))
            name = star(name, at, end);
    }
    for (size_t i = 0; i < LENGTH(before_anything); i++) {
        const char *at = strstr(name, before_anything[i]);
        if (at)
            return star(name, at + strlen(before_anything[i]), "");
    }
    const char *suffix = hidden_suffix(name);
    return suffix ? star(name, suffix, "") : name;
}

/* A class of either run, under its generic name. */
struct owner {
    struct profile_class class;
    const char *package;

    uint32_t rank; /* in order of name; equal names share one */
};

/* A method of either run. */
struct item {
    const struct method *method;
    const struct owner *owner;
    enum side side;
    uint32_t stem; /* the length of its name, less a compiler's number */
    uint64_t fingerprint;
    struct item *twin;
};

static int by_class(const void *left, const void *right)
{
    const struct owner *a = *(struct owner *const *)left, *b = *(struct owner *const *)right;
    int order = strcmp(a->package, b->package);
    return order ? order : strcmp(a->class.name, b->class.name);
}

static struct owner owner_of(const struct method *method)
{
    struct owner owner = {*method->owner, .package = method->package};
    if (!(method->data->flags & PROFILE_SYMBOL))
        owner.class.name = generic_name(owner.class.name);
    if (owner.class.name != method->owner->name)
        owner.package = package_of(owner.class.name);
    return owner;
}

/* lambda$main$3, access$100, $anonfun$run$2 or run$lambda-1 */
static uint32_t stem_length(const char *name)
{
    size_t size = strlen(name), stem = size;
    while (stem && strchr(DECIMAL, name[stem - 1]))
        stem--;
    return (uint32_t)(stem && strchr("$-", name[stem - 1]) ? stem : size);
}

static struct item *list_items(const struct selection selections[SIDES], size_t count)
{
    struct item *items = NEW(struct item, count), *item = items;
    struct owner **sorted = NEW(struct owner *, count);
    size_t owner_count = 0;
    for (enum side side = BEFORE; side < SIDES; side++) {
        const struct profile *profile = selections[side].profile;
        struct owner *owners = NEW(struct owner, profile->class_count);
        for (uint32_t i = 0; i < profile->method_count; i++) {
            const struct method *method = selections[side].by_index[i];
            struct owner *owner = &owners[method->data->class_index];
            if (!owner->package) {
                *owner = owner_of(method);
                sorted[owner_count++] = owner;
            }
            const char *name = method->data->name;
            bool plain = method->data->flags & PROFILE_SYMBOL;
            *item++ = (struct item){method, owner, side,
                                    .stem = plain ? (uint32_t)strlen(name) : stem_length(name)};
        }
    }
    qsort((void *)sorted, owner_count, sizeof(struct owner *), by_class);
    for (size_t i = 1; i < owner_count; i++)
        sorted[i]->rank =
            sorted[i - 1]->rank + (by_class((void *)&sorted[i - 1], (void *)&sorted[i]) != 0);
    return items;
}

/* A family is the methods that differ at most in their numbers. */
static int by_family(const struct item *a, const struct item *b)
{
    if (a->owner->rank != b->owner->rank)
        return ORDER(a->owner->rank, b->owner->rank);
    const struct profile_method *x = a->method->data, *y = b->method->data;
    int order = memcmp(x->name, y->name, a->stem < b->stem ? a->stem : b->stem);
    order = order ? order : ORDER(a->stem, b->stem);
    return order ? order : strcmp(x->descriptor, y->descriptor);
}

/* The later run comes first in a family. */
static int by_family_and_number(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    int order = by_family(a, b);
    order = order ? order : ORDER(b->side, a->side);
    return order ? order : strverscmp(a->method->data->name, b->method->data->name);
}

static uint64_t stir(uint64_t sum, uint64_t value)
{
    return (sum ^ value) * UINT64_C(0x100000001B3);
}

/* Of what the code does, and not of where its constants lie or which numbered members they name. */
static uint64_t fingerprint(const struct method *method)
{
    uint64_t sum = 1;
    for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
        bool jvm = isa_of(method->data) == PROFILE_ISA_JVM && walk.insn.listed < OPCODE_COUNT;
        const char *text = jvm && insn_has_constant(&walk.insn)
                               ? profile_find_constant(method->owner, walk.insn.index)
                               : NULL;
        sum = stir(stir(sum, walk.insn.listed), jvm && !text ? (uint32_t)walk.insn.value : 0);
        for (; text && *text; text += 1 + (strchr("$#", *text) ? strspn(text + 1, DECIMAL) : 0))
            sum = stir(sum, (uint8_t)*text);
    }
    return sum;
}

static bool same_name(const struct item *a, const struct item *b)
{
    return !strcmp(a->method->data->name, b->method->data->name);
}

/* Whether it is another version, or another generated class, beside the item before it. */
static bool repeats(const struct item *first, const struct item *item)
{
    return item > first && item[-1].side == item->side && same_name(item - 1, item);
}

/* Pairs by code and name, then by code, then by name, and what is left in order. */
static void pair(struct item *first, struct item *earlier, struct item *end)
{
    enum { BY_NAME = 1, BY_CODE = 2 };
    for (struct item *item = first; end - first > 2 && item < end; item++)
        item->fingerprint = item->method->data->name[item->stem] ? fingerprint(item->method) : 0;
    for (int test = BY_CODE | BY_NAME; test >= 0; test--) {
        struct item *free_from = earlier;
        for (struct item *a = first; a < earlier; a++) {
            while (free_from < end && free_from->twin)
                free_from++;
            for (struct item *b = free_from; b < end && !a->twin && !repeats(first, a); b++) {
                if (b->twin || (test & BY_CODE && a->fingerprint != b->fingerprint) ||
                    (test & BY_NAME && !same_name(a, b)) || repeats(first, b))
                    continue;
                a->twin = b;
                b->twin = a;
            }
        }
    }
}

static const struct method *add_entry(struct matching *matching, const struct item *item)
{
    struct method *entry = &matching->methods[matching->count];
    *entry = *item->method;
    entry->owner = &item->owner->class;
    entry->package = item->owner->package;
    entry->index = matching->count++;
    entry->version = 0;
    return entry;
}

static void add_family(struct matching *matching, struct item *first, struct item *end)
{
    struct item *earlier = first;
    while (earlier < end && earlier->side == AFTER)
        earlier++;
    pair(first, earlier, end);
    const struct method *entry = NULL;
    for (const struct item *item = first; item < end; item++) {
        if (item->side == BEFORE && item->twin)
            entry = matching->of[AFTER][item->twin->method->index];
        else if (!repeats(first, item))
            entry = add_entry(matching, item);
        matching->of[item->side][item->method->index] = entry;
    }
}

struct matching match_methods(const struct selection selections[SIDES])
{
    struct matching matching = {0};
    size_t count = 0;
    for (enum side side = BEFORE; side < SIDES; side++) {
        matching.of[side] = NEW(const struct method *, selections[side].profile->method_count);
        count += selections[side].profile->method_count;
    }
    matching.methods = NEW(struct method, count);
    struct item *items = list_items(selections, count);
    qsort(items, count, sizeof *items, by_family_and_number);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && !by_family(&items[first], &items[end]))
            end++;
        add_family(&matching, &items[first], &items[end]);
    }
    return matching;
}
