/* Counts of steps, by method and by call path. One thread writes a book, and another may add it up
 * meanwhile: nothing in it moves, and its lists only grow. */
#ifndef BPROF_STEP_BOOK_H
#define BPROF_STEP_BOOK_H
#include "methods.h"

struct book_jump {
    struct book_jump *next;
    uint16_t to, to_index; /* the bci, and for the stepper its instruction */
    bool thrown;
    uint64_t count;
};

struct book_slot {
    uint64_t count;
    struct book_jump *_Atomic jumps; /* from this instruction */
    /* Copied from its place once that is settled, so that a step reads one line of the cache. */
    uint16_t next;
    uint8_t kind;
};

struct book_entry {
    struct step_method *method;
    struct book_slot *_Atomic slots; /* by instruction; NULL until it is counted */
    struct book_entry *next;
    uint64_t calls;
};

struct book_path {
    const struct step_method *method; /* NULL for the root, and for [folded] */
    struct book_path *parent, *child, *sibling;
    struct book_path *next; /* in the order of their making */
    uint32_t number;        /* in that order, from 1 */
    uint64_t calls, bytecodes;
};

/* Starts out as {0}, and must not move. When memory is short, arena.failed is set. */
struct book {
    struct arena arena;
    struct book_entry *_Atomic entries;
    struct book_key {
        const void *key;
        struct book_entry *entry;
        const struct step_method *method; /* the entry's, so that both are fetched at once */
    } * keys;
    uint32_t key_mask, key_count;
    struct book_path root, *last_path;
    _Atomic uint32_t path_count;
    bool frugal; /* it keeps to memory= */
    size_t booked_slots, booked_paths;
};

static inline struct book_key *book_probe(const struct book *book, const void *key)
{
    /* Ids are evenly spaced, and only the top bits of this product spread those well. */
    uint32_t hash = (uint32_t)((uintptr_t)key >> 3) * 0x9E3779B1U;
    uint32_t i = (uint32_t)((uint64_t)hash * (book->key_mask + 1) >> 32);
    while (book->keys[i & book->key_mask].key != key && book->keys[i & book->key_mask].key)
        i++;
    return &book->keys[i & book->key_mask];
}

/* An entry is filed under its method, and under any other keys that it is given. */
static inline struct book_entry *book_find(const struct book *book, const void *key)
{
    return book->keys ? book_probe(book, key)->entry : NULL;
}
void book_file(struct book *book, const void *key, struct book_entry *entry);

/* These find, or else add. They return NULL when memory is short. */
struct book_entry *book_entry(struct book *book, struct step_method *method);
struct book_slot *book_slots(struct book *book, struct book_entry *entry);
struct book_jump *book_jump(struct book *book, struct book_slot *from, uint32_t to, bool thrown);
struct book_path *book_path(struct book *book, struct book_path *parent,
                            const struct step_method *method);

enum book_part { BOOK_COUNTS = 1, BOOK_PATHS = 2, BOOK_ALL = 3, BOOK_SUBTRACT = 4 };
/* Adds some parts of one book to another, and returns the bytecodes in its counts. */
uint64_t book_add(struct book *to, const struct book *from, unsigned parts);
/* Leaves it {0}. */
void book_release(struct book *book);
#endif
