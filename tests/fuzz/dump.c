/* Dumps, bprof's and hprof's. One that loads must survive being written and read again, and goes on
 * to the verbs. */
#include <assert.h>
#include <stdlib.h>

#include "../../cli/cli.h"
#include "../../cli/legacy/legacy.h"
#include "../../hprof-format/heap_index.h"
#include "../unit/hprof_fixture.h"
#include "bytes.h"
#include "fuzz.h"

static struct hprof_bytes encode(const struct profile *profile, struct hprof_style style)
{
    struct hprof_bytes dump;
    int error = hprof_encode(profile, &style, &dump);
    assert(!error);
    return dump;
}

static void write_again(const struct profile *profile)
{
    free(encode(profile, (struct hprof_style){.text = true}).bytes);
    free(encode(profile, (struct hprof_style){.text = true, .old = true}).bytes);
    struct hprof_bytes dump = encode(profile, (struct hprof_style){0});
    struct profile copy;
    struct hprof_result result = hprof_parse(dump.bytes, dump.size, &copy);
    assert(result.status == HPROF_OK);
    arena_release(&copy.arena);
    free(dump.bytes);
}

void fuzz_dump(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    uint8_t *sealed = memcpy(arena_alloc(&arena, size, 1), bytes, size);
    fixture_seal(sealed, size);
    struct profile profile;
    if (hprof_parse(sealed, size, &profile).status == HPROF_OK) {
        uint64_t choice = hprof_checksum(0, bytes, size);
        if (is_thorough || choice >> 62 == 0)
            write_again(&profile);
        run_verbs(file_of(sealed, size), choice);
        arena_release(&profile.arena);
    }
    arena_release(&arena);
}

static bool has_loaded;

static void load_legacy(const void *path)
{
    struct profile profile;
    has_loaded = !legacy_load(path, &profile);
    if (has_loaded)
        write_again(&profile);
}

void fuzz_legacy(const uint8_t *bytes, size_t size)
{
    const char *path = file_of(bytes, size);
    has_loaded = false;
    as_command(load_legacy, path);
    if (has_loaded)
        run_verbs(path, hprof_checksum(0, bytes, size));
}

/* Sets one item to a value at the edge of its range, or changes any bytes. */
static void mutate_items(uint8_t *items, size_t count, size_t width, unsigned *seed)
{
    static const uint64_t edges[] = {0,          1,
                                     2,          3,
                                     7,          256,
                                     512,        65535,
                                     65536,      INT32_MAX,
                                     UINT32_MAX, UINT64_C(1) << 62,
                                     INT64_MAX,  UINT64_MAX - 1,
                                     UINT64_MAX};
    size_t item = (size_t)rand_r(seed) % count;
    if (rand_r(seed) % 2)
        store_be(items + item * width, edges[(size_t)rand_r(seed) % LENGTH(edges)], width);
    else if (rand_r(seed) % 2)
        LLVMFuzzerMutate(items + item * width, width, width);
    else
        LLVMFuzzerMutate(items, count * width, count * width);
}

static bool mutate_number(const struct heap_index *index, uint8_t *instance, unsigned *seed)
{
    for (uint32_t type = 0; type < TYPE_OPCODE; type++) {
        const struct layout *layout = &index->layouts[type];
        uint32_t i = (uint32_t)rand_r(seed) % hprof_types[type].field_count;
        const struct field *field = &hprof_types[type].fields[i];
        if (load_u4(instance + INSTANCE_CLASS_AT) == layout->class_id &&
            load_u4(instance + INSTANCE_SIZE_AT) >= layout->size && layout->present[i] &&
            field->kind == FIELD_NUMBER) {
            mutate_items(instance + INSTANCE_FIELDS_AT + layout->offsets[i], 1,
                         basic_size(field->basic), seed);
            return true;
        }
    }
    return false;
}

/* Text is much of a dump, and matters least. */
static bool mutate_array(uint8_t *array, unsigned *seed)
{
    uint32_t count = load_u4(array + ARRAY_LENGTH_AT);
    if (!count || (array[PRIMITIVE_TYPE_AT] == BASIC_CHAR && rand_r(seed) % 4))
        return false;
    mutate_items(array + PRIMITIVES_AT, count, basic_size(array[PRIMITIVE_TYPE_AT]), seed);
    return true;
}

bool mutate_dump(uint8_t *bytes, size_t size, unsigned seed)
{
    struct heap_index index = {0};
    fixture_seal(bytes, size);
    heap_index_build(&index, bytes, size);
    bool done = false;
    for (uint32_t tries = index.result.status == HPROF_OK ? index.id_limit : 0; tries && !done;
         tries--) {
        uint32_t id = rand_r(&seed) % 64 ? (uint32_t)rand_r(&seed) % index.id_limit : index.root;
        uint8_t *record = (uint8_t *)index.records[id];
        done = record && (*record == HEAP_INSTANCE     ? mutate_number(&index, record, &seed)
                          : *record == HEAP_PRIMITIVES ? mutate_array(record, &seed)
                                                       : false);
    }
    arena_release(&index.arena);
    return done;
}
