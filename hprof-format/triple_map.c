/* Open addressing, at most three quarters full. */
#include "call_tree.h"

struct triple_slot {
    uint32_t a, b, c;
    uint32_t successor; /* the value plus one, so that a zeroed slot holds PROFILE_NONE */
};

static struct triple_slot *find_slot(const struct triple_map *map, uint32_t a, uint32_t b,
                                     uint32_t c)
{
    for (uint32_t i = (uint32_t)(triple_hash(a, b, c) >> 32);; i++) {
        struct triple_slot *slot = &map->slots[i & (map->size - 1)];
        if (!slot->successor || (slot->a == a && slot->b == b && slot->c == c))
            return slot;
    }
}

bool triple_map_reserve(struct triple_map *map, uint32_t more)
{
    uint64_t needed = ((uint64_t)map->count + more) * 4 / 3 + 1, size = 16;
    if (map->slots && needed <= map->size)
        return true;
    while (size < needed)
        size *= 2;
    struct triple_map old = *map;
    struct triple_slot *slots =
        ARENA_NEW(map->arena, struct triple_slot, size <= UINT32_MAX ? (size_t)size : SIZE_MAX);
    if (!slots)
        return false;
    map->slots = slots;
    map->size = (uint32_t)size;
    for (uint32_t i = 0; old.slots && i < old.size; i++)
        if (old.slots[i].successor)
            *find_slot(map, old.slots[i].a, old.slots[i].b, old.slots[i].c) = old.slots[i];
    return true;
}

uint32_t triple_map_put(struct triple_map *map, uint32_t a, uint32_t b, uint32_t c, uint32_t value)
{
    if (!triple_map_reserve(map, value != PROFILE_NONE))
        return PROFILE_NONE;
    struct triple_slot *slot = find_slot(map, a, b, c);
    if (!slot->successor && value != PROFILE_NONE) {
        *slot = (struct triple_slot){a, b, c, value + 1};
        map->count++;
    }
    return slot->successor - 1;
}
