/* Finds the instructions that allocate, and decides how each is measured. */
#include "plan.h"
#include "stack.h"

enum { FIRST_ARRAY_TYPE = 4, LAST_ARRAY_TYPE = 11, LENGTH_SIZE = 4, WIDEST_ARRAY_HEADER = 24 };
#define NOTHING CRW_MADE_KINDS

/* Methods whose result is a new object that no bytecode need make: they are native, or intrinsic,
 * or call such. Their callers are the sites, and so nothing within them is, but for `new`. Names
 * and descriptors are prefixes. */
static const struct maker {
    const char *owner, *name, *descriptor;
    enum crw_made kind;
} makers[] = {
    {"java/lang/reflect/Array", "newInstance", "(Ljava/lang/Class;I", CRW_MADE_ANY},
    {"java/lang/reflect/Array", "newInstance", "(Ljava/lang/Class;[", CRW_MADE_NEST},
    {"java/lang/reflect/Constructor", "newInstance", "([", CRW_MADE_ANY},
    {"java/lang/Class", "newInstance", "()", CRW_MADE_ANY},
    {"java/util/Arrays", "copyOf", "([Ljava/lang/Object;I", CRW_MADE_ANY},
    {"java/lang/StringUTF16", "toBytes", "([CII)[B", CRW_MADE_ARRAY},
    {"sun/misc/Unsafe", "allocateInstance", "(", CRW_MADE_ANY},
    {"jdk/internal/misc/Unsafe", "allocateInstance", "(", CRW_MADE_ANY},
    {"jdk/internal/misc/Unsafe", "allocateUninitializedArray", "(", CRW_MADE_ANY},
    /* It serves lambdas and reflection, which have sites of their own. */
    {"java/lang/invoke/DirectMethodHandle", "allocateInstance", "(", NOTHING},
};

static bool starts_with(struct crw_text text, const char *prefix)
{
    return text.size >= strlen(prefix) && memcmp(text.bytes, prefix, strlen(prefix)) == 0;
}

static const struct maker *find_maker(struct crw_text owner, struct crw_text name,
                                      struct crw_text descriptor)
{
    for (const struct maker *m = makers; m < makers + sizeof makers / sizeof *makers; m++)
        if (crw_text_is(owner, m->owner) && starts_with(name, m->name) &&
            starts_with(descriptor, m->descriptor))
            return m;
    return NULL;
}

/* The log of a value's size. */
static uint32_t shift_of(const struct crw_heap *heap, char type)
{
    const char *const types = "ZBCSIFJD", *found = strchr(types, type);
    return found ? (uint32_t)(found - types) / 2 : heap->reference_shift;
}

static uint32_t round_up(uint32_t size, uint32_t shift)
{
    return (size + (1U << shift) - 1) >> shift << shift;
}

struct array_formula plan_array_formula(const struct crw_heap *heap, const char *type)
{
    uint32_t shift = shift_of(heap, type[1]);
    uint32_t fixed = round_up(heap->array_header, shift) + (1U << heap->alignment_shift) - 1;
    return (struct array_formula){fixed >> shift, heap->alignment_shift - shift};
}

/* HotSpot leaves no gap among the fields of a class that extends Object. */
static uint32_t lambda_size(const struct crw_heap *heap, struct crw_text captured)
{
    uint32_t size =
        heap->array_header - LENGTH_SIZE * (1U + (heap->array_header == WIDEST_ARRAY_HEADER));
    while (captured.size)
        size += 1U << shift_of(heap, descriptor_next(&captured).bytes[0]);
    return round_up(size, heap->alignment_shift);
}

/* JVMS 4.7.23 */
static bool makes_lambda(const struct crw_class *cls, uint32_t constant)
{
    struct reader r = cls->bootstraps;
    if (crw_constant_tag(cls, constant) != CONSTANT_INVOKE_DYNAMIC || !read_u2(&r))
        return false;
    for (uint32_t n = load_u2(cls->pool[constant] + 1); n > 0 && !r.failed; n--) {
        read_u2(&r);
        read_bytes(&r, (size_t)2 * read_u2(&r));
    }
    uint32_t handle = read_u2(&r);
    return crw_constant_tag(cls, handle) == CONSTANT_METHOD_HANDLE &&
           crw_text_is(crw_class_name(cls, crw_member(cls, load_u2(cls->pool[handle] + 2)).owner),
                       "java/lang/invoke/LambdaMetafactory");
}

/* Takes a name as a class constant has it. */
static const char *type_of(struct arena *arena, const char *brackets, struct crw_text name,
                           const char *suffix)
{
    bool is_array = starts_with(name, "[");
    return arena_printf(arena, "%s%s%.*s%s%s", brackets, is_array ? "" : "L", (int)name.size,
                        name.bytes, suffix, is_array ? "" : ";");
}

static bool is_cast_to_bytes(const struct flow *flow, uint32_t step)
{
    const struct insn *next = step + 1 < flow->step_count ? &flow->steps[step + 1].insn : NULL;
    return next && next->opcode == OP_CHECKCAST &&
           crw_text_is(crw_class_name(flow->cls, next->index), "[B");
}

static void classify_call(struct arena *arena, const struct flow *flow, struct crw_allocation *a)
{
    const struct insn *insn = &flow->steps[a->step].insn;
    struct crw_member member = crw_member(flow->cls, insn->index);
    struct crw_text owner = crw_class_name(flow->cls, member.owner);
    struct crw_text name = crw_utf8(flow->cls, member.name);
    struct crw_text descriptor = crw_utf8(flow->cls, member.descriptor);
    const struct maker *maker = find_maker(owner, name, descriptor);
    const char *result = memrchr(descriptor.bytes, ')', descriptor.size);
    if (maker && result && result + 1 < descriptor.bytes + descriptor.size &&
        (result[1] == 'L' || result[1] == '[')) {
        bool bytes = starts_with(name, "allocateUninit") && is_cast_to_bytes(flow, a->step);
        a->kind = bytes ? CRW_MADE_ARRAY : maker->kind;
        a->type = a->kind == CRW_MADE_ARRAY ? "[B" : NULL;
    } else if (crw_text_is(name, "clone") && crw_text_is(descriptor, "()Ljava/lang/Object;")) {
        if (starts_with(owner, "["))
            a->kind = owner.size == 2 ? CRW_MADE_ARRAY : CRW_MADE_ANY;
        else if (crw_text_is(owner, "java/lang/Object"))
            a->kind = insn->opcode == OP_INVOKESPECIAL ? CRW_MADE_ANY : CRW_MADE_CLONE;
        a->type = a->kind == CRW_MADE_ARRAY ? type_of(arena, "", owner, "") : NULL;
    }
}

/* Reflection compiles a constructor that is called often into such a class. */
static bool is_accessor(const struct crw_class *cls)
{
    return starts_with(cls->name, "sun/reflect/Generated") ||
           starts_with(cls->name, "jdk/internal/reflect/Generated");
}

static void classify(struct arena *arena, const struct crw_plan *plan, struct crw_allocation *a)
{
    const struct crw_class *cls = plan->flow.cls;
    const struct insn *insn = &plan->flow.steps[a->step].insn;
    if (insn->opcode == OP_NEW) {
        bool is_result = !a->step && is_accessor(cls) &&
                         starts_with(plan->flow.method->descriptor, "([Ljava/lang/Object;)");
        a->kind = is_result ? NOTHING : CRW_MADE_INSTANCE;
        a->type = type_of(arena, "", crw_class_name(cls, insn->index), "");
    } else if (insn->opcode == OP_NEWARRAY && insn->value >= FIRST_ARRAY_TYPE &&
               insn->value <= LAST_ARRAY_TYPE) {
        a->kind = CRW_MADE_ARRAY;
        a->type = arena_printf(arena, "[%c", "ZCFDBSIJ"[insn->value - FIRST_ARRAY_TYPE]);
    } else if (insn->opcode == OP_ANEWARRAY) {
        a->kind = CRW_MADE_ARRAY;
        a->type = type_of(arena, "[", crw_class_name(cls, insn->index), "");
    } else if (insn->opcode == OP_MULTIANEWARRAY) {
        a->kind = CRW_MADE_NEST;
    } else if (insn->opcode == OP_INVOKEDYNAMIC) {
        struct crw_text captured =
            descriptor_parameters(crw_utf8(cls, crw_member(cls, insn->index).descriptor));
        a->kind = captured.size && makes_lambda(cls, insn->index) ? CRW_MADE_LAMBDA : NOTHING;
        a->type = type_of(arena, "", cls->name, "$$Lambda");
        a->size = plan->options.heap.array_header ? lambda_size(&plan->options.heap, captured) : 0;
    } else if (opcodes[insn->opcode].flags & OPCODE_CALLS) {
        classify_call(arena, &plan->flow, a);
    }
}

/* The length of a new array if that is a constant, or -1. */
static int32_t constant_length(const struct flow *flow, uint32_t step)
{
    const struct step *s = &flow->steps[step];
    if (s->leader || opcodes[s->insn.opcode].flags & OPCODE_CALLS)
        return -1;
    const struct insn *before = &s[-1].insn;
    if (before->opcode >= OP_ICONST_0 && before->opcode <= OP_ICONST_5)
        return before->opcode - OP_ICONST_0;
    return before->opcode == OP_BIPUSH || before->opcode == OP_SIPUSH ? before->value : -1;
}

/* Returns whether it needs a probe. */
static bool choose_means(struct crw_plan *plan, struct crw_allocation *a)
{
    const struct crw_heap *heap = &plan->options.heap;
    a->reported = heap->allocations == CRW_REPORTED || !a->type;
    if (a->reported || a->kind != CRW_MADE_ARRAY)
        return a->reported;
    int32_t length = constant_length(&plan->flow, a->step);
    struct array_formula formula = plan_array_formula(heap, a->type);
    if (length >= 0)
        a->size = ((uint32_t)length + formula.add) >> formula.shift << heap->alignment_shift;
    else
        a->value = plan->probed.counters++;
    return length < 0;
}

/* The verifier lets no call see a new object before its constructor has returned. */
static void probe_constructions(struct flow *flow)
{
    for (struct step *step = flow->steps; step < flow->steps + flow->step_count; step++)
        if (step->completes && !flow->confuses_objects)
            step->allocation = flow->steps[step->completes - 1].allocation;
    for (struct step *step = flow->steps; step < flow->steps + flow->step_count; step++)
        if (step->insn.opcode == OP_NEW)
            step->allocation = 0;
}

bool plan_allocations(struct arena *arena, struct crw_plan *plan)
{
    struct flow *flow = &plan->flow;
    if (plan->options.heap.allocations == CRW_UNMEASURED)
        return true;
    bool in_maker = find_maker(flow->cls->name, flow->method->name, flow->method->descriptor);
    for (uint32_t i = 0; i < flow->step_count; i++) {
        struct step *step = &flow->steps[i];
        struct crw_allocation a = {i, step->insn.bci, NOTHING, .value = NONE};
        if (step->may_throw && (!in_maker || step->insn.opcode == OP_NEW))
            classify(arena, plan, &a);
        if (a.kind == NOTHING)
            continue;
        plan->allocations = arena_grow(arena, plan->allocations, plan->allocation_count, sizeof a);
        if (arena->failed)
            return false;
        step->allocation = choose_means(plan, &a) ? (uint16_t)(plan->allocation_count + 1) : 0;
        plan->allocations[plan->allocation_count++] = a;
    }
    probe_constructions(flow);
    return true;
}

/* Such a loop would change its counters without being left, which a dump takes for progress. */
void plan_spare_allocating_loops(struct crw_plan *plan)
{
    const struct flow *flow = &plan->flow;
    for (uint32_t i = 0; plan->allocation_count && i < flow->step_count; i++) {
        uint32_t count = 0;
        for (uint32_t k = 0; k < plan->kept_count; k++)
            if (!flow->steps[i].allocation ||
                plan->kept[k].header != flow->blocks[flow->steps[i].block].loop)
                plan->kept[count++] = plan->kept[k];
        plan->kept_count = count;
    }
}

const struct crw_allocation *crw_allocations(const struct crw_plan *plan, uint32_t *count)
{
    *count = plan->allocation_count;
    return plan->allocations;
}
