#include "shape.h"

#include "dalvik.h"

static enum place_kind dalvik_kind(const struct insn *insn)
{
    if ((insn->opcode >= DALVIK_RETURN_VOID && insn->opcode <= DALVIK_RETURN_OBJECT) ||
        insn->opcode == DALVIK_RETURN_VOID_NO_BARRIER)
        return PLACE_RETURNS;
    return insn->flags & (OPCODE_BRANCHES | OPCODE_ENDS) && insn->opcode != DALVIK_THROW
               ? PLACE_JUMPS
               : PLACE_RUNS;
}

static bool calls_itself(const struct step_method *method, const struct insn *insn)
{
    const struct crw_class *pool = &method->owner->pool;
    struct crw_member callee = crw_member(pool, insn->index);
    struct crw_text owner = crw_class_name(pool, callee.owner);
    bool same = owner.size == strlen(method->owner->name);
    for (uint32_t i = 0; same && i < owner.size; i++)
        same = (owner.bytes[i] == '/' ? '.' : owner.bytes[i]) == method->owner->name[i];
    return same && crw_text_is(crw_utf8(pool, callee.name), method->data.name) &&
           crw_text_is(crw_utf8(pool, callee.descriptor), method->data.descriptor);
}

static enum place_kind jvm_kind(const struct step_method *method, const struct insn *insn)
{
    bool hotspot = step_vm == STEP_HOTSPOT;
    if (insn->opcode >= OP_IRETURN && insn->opcode <= OP_RETURN)
        return PLACE_RETURNS;
    if (hotspot && (insn->opcode == OP_GOTO ? insn->target == insn->bci
                                            : insn->opcode == OP_INVOKESTATIC && !insn->bci &&
                                                  calls_itself(method, insn)))
        return PLACE_STALLS;
    if (insn_has_target(insn) || insn->opcode == OP_RET)
        return PLACE_JUMPS;
    return hotspot && insn->opcode >= OP_GETSTATIC && insn->opcode <= OP_INVOKEDYNAMIC
               ? PLACE_RESOLVES
               : PLACE_RUNS;
}

bool shape_method(struct arena *arena, struct step_method *method)
{
    struct place *places = ARENA_NEW(arena, struct place, method->length);
    uint32_t count = 0;
    struct insn insn;
    for (uint32_t bci = 0; places && bci < method->length; bci += insn.length) {
        if (!isa_decode(&method->data, bci, &insn))
            return false;
        places[bci].index = (uint16_t)count++;
        places[bci].next = insn.flags & OPCODE_ENDS ? 0 : (uint16_t)(bci + insn.length);
        enum place_kind kind = step_blind            ? PLACE_UNKNOWN
                               : step_vm == STEP_ART ? dalvik_kind(&insn)
                                                     : jvm_kind(method, &insn);
        atomic_init(&places[bci].kind, (uint8_t)kind);
    }
    method->data.counts.insn_count = count;
    method->places = places;
    return places;
}
