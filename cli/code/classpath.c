#include "classpath.h"

#include <stdlib.h>
#include <string.h>

#include "../files.h"
#include "../input.h"
#include "../text.h"
#include "class_code.h"
#include "dalvik.h"
#include "dex.h"

struct root {
    const char *path;
    zip_t *archive; /* NULL for a folder or a DEX file */
    bool is_dex;
};

static struct root *roots;
static size_t root_count;
static struct dex *dexes;
static size_t dex_count;

void classpath_add(const char *paths)
{
    char *rest = FORMAT("%s", paths);
    for (const char *path; (path = strsep(&rest, ":"));) {
        const char *extension = strrchr(path, '.');
        struct root root = {*path ? path : ".", .is_dex = extension && !strcmp(extension, ".dex")};
        root.archive = root.is_dex ? NULL : open_archive("--classpath", root.path);
        roots = must(arena_grow(&memory, roots, root_count, sizeof *roots));
        roots[root_count++] = root;
    }
}

static void add_dex(zip_t *archive, const char *path, const char *label)
{
    size_t size;
    const uint8_t *bytes = (const uint8_t *)read_whole(archive, path, &size);
    dexes = must(arena_grow(&memory, dexes, dex_count, sizeof *dexes));
    if (!bytes || !dex_open(&dexes[dex_count++], bytes, size))
        die("--classpath %s: not a readable DEX file", label);
}

/* An archive has classes.dex, classes2.dex and so on. */
static void add_dexes(const struct root *root)
{
    if (root->is_dex) {
        add_dex(NULL, root->path, root->path);
        return;
    }
    struct list files = root->archive ? (struct list){0} : list_folder(root->path, "*.dex");
    for (size_t i = 0; i < files.count; i++)
        add_dex(NULL, files.items[i], files.items[i]);
    const char *name = "classes.dex";
    for (int n = 2; root->archive && zip_name_locate(root->archive, name, 0) >= 0;
         name = FORMAT("classes%d.dex", n++))
        add_dex(root->archive, name, FORMAT("%s!%s", root->path, name));
}

static bool find_class_file(const char *name, struct crw_class *out)
{
    const char *file = FORMAT("%s.class", text_replace(name, '.', "/"));
    for (const struct root *root = roots; root < roots + root_count; root++) {
        size_t size;
        const char *path = root->archive ? file : FORMAT("%s/%s", root->path, file);
        const char *bytes = read_whole(root->archive, path, &size);
        if (!bytes)
            continue;
        enum crw_status status = crw_class_parse(&memory, (const uint8_t *)bytes, size, out);
        if (status == CRW_OK)
            return true;
        say("--classpath %s: %s: %s", root->path, file, crw_status_text(status));
    }
    return false;
}

static void mismatch(const struct profile *profile, const struct profile_method *method,
                     const char *what)
{
    say("%s.%s%s does not match --classpath: %s", profile->classes[method->class_index].name,
        method->name, method->descriptor, what);
}

/* The constants that a class's methods use, in any order and with repeats. */
struct constants {
    struct profile_constant *items;
    size_t count;
};

static void add_constant(struct constants *list, uint32_t index, const char *text)
{
    list->items = must(arena_grow(&memory, list->items, list->count, sizeof *list->items));
    list->items[list->count++] = (struct profile_constant){index, text};
}

static int by_index(const void *left, const void *right)
{
    const struct profile_constant *a = left, *b = right;
    return ORDER(a->index, b->index);
}

static void set_constants(struct profile_class *owner, struct constants *list)
{
    if (!list->count)
        return;
    for (uint32_t i = 0; i < owner->constant_count; i++)
        add_constant(list, owner->constants[i].index, owner->constants[i].text);
    qsort(list->items, list->count, sizeof *list->items, by_index);
    owner->constants = list->items;
    owner->constant_count = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!i || list->items[i].index != list->items[i - 1].index)
            owner->constants[owner->constant_count++] = list->items[i];
}

/* What is known of a class of the profile, at the same index. */
struct owner {
    bool sought, found;
    struct crw_class file;
    struct constants constants;
};

static void complete_code(struct profile *profile, uint32_t index, struct owner *owner)
{
    const struct profile_method *method = &profile->methods[index];
    if (!owner->sought)
        owner->found = find_class_file(profile->classes[method->class_index].name, &owner->file);
    owner->sought = true;
    if (!owner->found)
        return;
    const char *fault = class_code_supply(profile, index, &owner->file);
    if (fault) {
        mismatch(profile, method, fault);
        return;
    }
    for (struct profile_walk walk = {.method = method}; profile_walk_next(&walk);)
        if (insn_has_constant(&walk.insn))
            add_constant(&owner->constants, walk.insn.index,
                         must(crw_readable_constant(&memory, &owner->file, walk.insn.index)));
}

/* Indexes mean something only in the DEX file that the code came from. */
static void complete_names(const struct profile *profile, const struct profile_method *method,
                           struct owner *owner)
{
    const struct dex *dex = dexes;
    bool known = false;
    for (; dex < dexes + dex_count; dex++) {
        enum dex_match match = dex_match(dex, profile->classes[method->class_index].name, method);
        if (match == DEX_SAME)
            break;
        known |= match == DEX_DIFFERENT;
    }
    if (dex == dexes + dex_count) {
        if (known)
            mismatch(profile, method, "its code is another");
        return;
    }
    for (struct profile_walk walk = {.method = method}; profile_walk_next(&walk);) {
        uint32_t keys[2];
        for (unsigned i = dalvik_constants(method->code, &walk.insn, keys); i--;) {
            const char *text = dex_constant(dex, keys[i]);
            if (text)
                add_constant(&owner->constants, keys[i], text);
        }
    }
}

void classpath_complete(struct profile *profile)
{
    if (!root_count)
        return;
    if (profile->isa == PROFILE_ISA_DALVIK && !dex_count) {
        for (size_t i = 0; i < root_count; i++)
            add_dexes(&roots[i]);
        if (!dex_count)
            die("--classpath has no DEX file, which a dump from ART needs");
    }
    struct owner *owners = NEW(struct owner, profile->class_count);
    for (uint32_t i = 0; i < profile->method_count; i++) {
        const struct profile_method *method = &profile->methods[i];
        if (method->flags & PROFILE_NO_CODE)
            complete_code(profile, i, &owners[method->class_index]);
        else if (method->flags & PROFILE_DALVIK)
            complete_names(profile, method, &owners[method->class_index]);
    }
    for (uint32_t i = 0; i < profile->class_count; i++)
        set_constants(&profile->classes[i], &owners[i].constants);
}
