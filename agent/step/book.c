#include "book.h"

#include <stdlib.h>

#include "../budget.h"

static bool grow_keys(struct book *book)
{
    struct book_key *old = book->keys;
    uint32_t old_size = old ? book->key_mask + 1 : 0, size = old ? 2 * old_size : 64;
    struct book_key *keys = calloc(size, sizeof *keys);
    if (!keys)
        return false;
    book->keys = keys;
    book->key_mask = size - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i].key)
            *book_probe(book, old[i].key) = old[i];
    free(old);
    return true;
}

void book_file(struct book *book, const void *key, struct book_entry *entry)
{
    if (book->key_count >= book->key_mask / 2 && !grow_keys(book)) {
        book->arena.failed = true;
        return;
    }
    struct book_key *place = book_probe(book, key);
    book->key_count += !place->key;
    *place = (struct book_key){key, entry, entry->method};
}

struct book_entry *book_entry(struct book *book, struct step_method *method)
{
    struct book_entry *entry = book_find(book, method);
    if (entry || !(entry = ARENA_NEW(&book->arena, struct book_entry, 1)))
        return entry;
    entry->method = method;
    entry->next = book->entries;
    book->entries = entry;
    book_file(book, method, entry);
    return entry;
}

static bool afford(const struct book *book, enum budget_part part, size_t *booked, size_t size)
{
    if (book->frugal && !budget_take(part, size))
        return false;
    *booked += book->frugal ? size : 0;
    return true;
}

struct book_slot *book_slots(struct book *book, struct book_entry *entry)
{
    size_t count = entry->method->data.counts.insn_count;
    if (entry->slots)
        return entry->slots;
    if (afford(book, BUDGET_CLASSES, &book->booked_slots, count * sizeof(struct book_slot)))
        entry->slots = ARENA_NEW(&book->arena, struct book_slot, count);
    else
        entry->method->trouble = "past the limit of memory=";
    return entry->slots;
}

struct book_jump *book_jump(struct book *book, struct book_slot *from, uint32_t to, bool thrown)
{
    struct book_jump *first = atomic_load_explicit(&from->jumps, memory_order_relaxed), *jump;
    for (jump = first; jump; jump = jump->next)
        if (jump->to == to && jump->thrown == thrown)
            return jump;
    if ((jump = ARENA_NEW(&book->arena, struct book_jump, 1))) {
        *jump = (struct book_jump){.next = first, .to = (uint16_t)to, .thrown = thrown};
        from->jumps = jump;
    }
    return jump;
}

/* What is found moves to the front, as a caller of many has its favourites. */
static struct book_path *find_child(struct book_path *parent, const struct step_method *method)
{
    for (struct book_path **link = &parent->child, *path; (path = *link); link = &path->sibling) {
        if (path->method != method)
            continue;
        *link = path->sibling;
        path->sibling = parent->child;
        return parent->child = path;
    }
    return NULL;
}

static struct book_path *make_child(struct book *book, struct book_path *parent,
                                    const struct step_method *method)
{
    struct book_path *path = parent ? find_child(parent, method) : NULL;
    if (path || !parent || !(path = ARENA_NEW(&book->arena, struct book_path, 1)))
        return path;
    *path = (struct book_path){method, parent, .sibling = parent->child,
                               .number = book->path_count + 1};
    parent->child = (book->last_path ? book->last_path : &book->root)->next = path;
    book->last_path = path;
    book->path_count = path->number;
    return path;
}

/* Past the budget, a new path is cut to its caller and callee, under [folded]. */
struct book_path *book_path(struct book *book, struct book_path *parent,
                            const struct step_method *method)
{
    struct book_path *path = find_child(parent, method);
    if (path)
        return path;
    const struct book_path *outer = parent->parent ? parent->parent->parent : NULL;
    bool folded = outer && outer->parent && !outer->method;
    if (folded ||
        (parent->method && !afford(book, BUDGET_PATHS, &book->booked_paths, sizeof *path)))
        parent = make_child(book, make_child(book, &book->root, NULL), parent->method);
    return make_child(book, parent, method);
}

static uint64_t add_entry(struct book *to, const struct book_entry *from, uint64_t sign)
{
    const struct book_slot *source = from->slots;
    struct book_entry *entry = to && source ? book_entry(to, from->method) : NULL;
    struct book_slot *slots = entry ? book_slots(to, entry) : NULL;
    uint64_t sum = 0;
    for (uint32_t i = 0; source && i < from->method->data.counts.insn_count; i++) {
        sum += source[i].count;
        if (!slots)
            continue;
        slots[i].count += sign * source[i].count;
        for (const struct book_jump *jump = source[i].jumps; jump; jump = jump->next) {
            struct book_jump *twin = book_jump(to, &slots[i], jump->to, jump->thrown);
            if (twin)
                twin->count += sign * jump->count;
        }
    }
    if (slots)
        entry->calls += sign * from->calls;
    return from->method->trouble ? 0 : sum;
}

static void add_paths(struct book *to, const struct book *from, uint64_t sign)
{
    uint32_t count = from->path_count;
    struct book_path **twins = calloc((size_t)count + 1, sizeof(struct book_path *));
    const struct book_path *path = &from->root;
    to->arena.failed |= !twins;
    if (twins)
        twins[0] = &to->root;
    for (uint32_t n = 1; n <= count && !to->arena.failed; n++) {
        path = path->next;
        if ((twins[n] = make_child(to, twins[path->parent->number], path->method))) {
            twins[n]->calls += sign * path->calls;
            twins[n]->bytecodes += sign * path->bytecodes;
        }
    }
    free((void *)twins);
}

uint64_t book_add(struct book *to, const struct book *from, unsigned parts)
{
    uint64_t sign = parts & BOOK_SUBTRACT ? UINT64_MAX : 1, sum = 0;
    for (const struct book_entry *entry = from->entries; entry; entry = entry->next)
        sum += add_entry(parts & BOOK_COUNTS ? to : NULL, entry, sign);
    if (parts & BOOK_PATHS)
        add_paths(to, from, sign);
    to->arena.failed |= from->arena.failed;
    return sum;
}

void book_release(struct book *book)
{
    budget_return(BUDGET_CLASSES, book->booked_slots);
    budget_return(BUDGET_PATHS, book->booked_paths);
    arena_release(&book->arena);
    free(book->keys);
    memset(book, 0, sizeof *book);
}
