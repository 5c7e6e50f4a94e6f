#include "stepper.h"

#include <stdlib.h>

#include "../options.h"
#include "art.h"
#include "crew.h"
#include "reveal.h"
#include "switches.h"

/* Switching off and on again costs about as much as this many steps. */
enum { PATIENCE = 10000 };
#define NOWHERE UINT32_MAX

/* How a frame came to its next instruction. */
enum move { MOVE_LOST, MOVE_ON, MOVE_CALL, MOVE_JUMP, MOVE_CATCH, MOVE_ECHO };

static bool is_at(struct location location, jmethodID id, uint32_t bci)
{
    return location.id == id && location.bci == bci;
}

static struct book_entry *entry_of(struct stepper *s, JNIEnv *env, jmethodID id)
{
    const struct book_key *key = s->book.keys ? book_probe(&s->book, id) : NULL;
    if (key && key->entry && !atomic_load_explicit(&key->method->stale, memory_order_relaxed))
        return key->entry;
    struct step_method *method = methods_find(env, id);
    struct book_entry *entry = method ? book_entry(&s->book, method) : NULL;
    if (entry)
        book_file(&s->book, id, entry);
    return entry;
}

static struct place *place_of(const struct step_frame *frame)
{
    return frame->bci < frame->length ? &frame->places[frame->bci] : NULL;
}

static enum place_kind kind_of(const struct place *place)
{
    return place ? atomic_load_explicit(&place->kind, memory_order_relaxed) : PLACE_UNKNOWN;
}

static bool grow_frames(struct stepper *s)
{
    size_t count = (size_t)(s->frames_end - s->frames);
    struct step_frame *frames = realloc(s->frames, 2 * count * sizeof *frames);
    s->book.arena.failed |= !frames;
    if (!frames)
        return false;
    s->frames = frames;
    s->top = frames + count - 1;
    s->frames_end = frames + 2 * count;
    return true;
}

static bool push(struct stepper *s, jmethodID id, struct book_entry *entry)
{
    if (!entry || (s->top + 1 == s->frames_end && !grow_frames(s)))
        return false;
    const struct step_method *method = entry->method;
    const struct step_frame *caller = s->top++;
    bool inside = caller->inside || !options.within.count || method->within;
    bool hidden = options.stable && (caller->hidden || method->unsteady || s->serves_vm);
    bool counted = inside && !hidden && method->selected && !method->trouble;
    *s->top = (struct step_frame){.id = id,
                                  .bci = NOWHERE,
                                  .length = method->places ? method->length : 0,
                                  .entry = entry,
                                  .places = method->places,
                                  .slots = counted ? entry->slots : NULL,
                                  .path = caller->path,
                                  .inside = inside,
                                  .hidden = hidden,
                                  .idle = options.within.count ? !inside : !counted};
    if (counted && !s->top->slots)
        s->top->slots = book_slots(&s->book, entry);
    if (s->top->slots && options.cpu == PROFILE_CPU_TIMES) {
        struct book_path *path = book_path(&s->book, caller->path, method);
        s->top->path = path ? path : caller->path;
    }
    return true;
}

static void stand(struct step_frame *frame, uint32_t bci)
{
    frame->bci = bci;
    const struct place *place = place_of(frame);
    frame->next = place ? place->next : 0;
    frame->at = place && frame->slots ? &frame->slots[place->index] : NULL;
}

jint stepper_read_stack(jthread thread, jvmtiFrameInfo **trace, jint *size)
{
    for (jint depth = 0;;) {
        if (*size && (*jvmti)->GetStackTrace(jvmti, thread, 0, *size, *trace, &depth))
            return 0;
        if (depth < *size)
            return depth;
        jint more = *size ? 4 * *size : 64;
        jvmtiFrameInfo *larger = realloc(*trace, (size_t)more * sizeof *larger);
        if (!larger)
            return 0;
        *trace = larger;
        *size = more;
    }
}

/* Makes the frames those of the real stack but its innermost, which is of the method `id`. Returns
 * how many of the old ones are left. If that is all, the next old one is still intact. */
static size_t match_callers(struct stepper *s, JNIEnv *env, jmethodID id)
{
    jint depth = stepper_read_stack(NULL, &s->trace, &s->trace_size);
    const struct book_entry *own = entry_of(s, env, id);
    jint innermost = depth && entry_of(s, env, s->trace[0].method) == own;
    size_t known = (size_t)(s->top - s->frames), kept = 0;
    s->top = s->frames;
    while (depth-- > innermost) {
        const jvmtiFrameInfo *real = &s->trace[depth];
        bool matching = kept < known && s->top == s->frames + kept;
        struct book_entry *entry = entry_of(s, env, real->method);
        if (!entry || !methods_has_code(entry->method))
            continue;
        if (matching && s->top[1].entry == entry)
            s->top = s->frames + ++kept;
        else if (!push(s, real->method, entry))
            break;
        stand(s->top, (uint32_t)real->location);
    }
    return kept;
}

/* Without code, the stack shows what the instruction before this step has done. */
static void learn(struct place *place, size_t old_depth, size_t kept, enum move move, uint32_t bci)
{
    bool same_frame = move != MOVE_CALL && kept + 1 == old_depth;
    enum place_kind kind = kind_of(place);
    if (kept >= old_depth)
        kind = PLACE_RUNS;
    else if (same_frame && move == MOVE_JUMP && !bci)
        kind = PLACE_JUMPS;
    else if (kind == PLACE_UNKNOWN && move != MOVE_ECHO)
        kind = same_frame ? PLACE_STAYS : PLACE_RETURNS;
    atomic_store_explicit(&place->kind, (uint8_t)kind, memory_order_relaxed);
}

/* How a frame that is still there may have come to `bci`, or MOVE_CALL if it is a new one. */
static enum move explain(const struct stepper *s, const struct step_frame *frame, bool was_top,
                         jmethodID id, uint32_t bci)
{
    enum place_kind kind = kind_of(place_of(frame));
    if (is_at(s->caught, id, bci))
        return MOVE_CATCH;
    if (step_blind && !s->unsure && (was_top || bci))
        return bci == frame->bci ? MOVE_ECHO : MOVE_JUMP;
    if (was_top && kind == PLACE_JUMPS && !s->unsure && (!bci || bci != frame->next))
        return MOVE_JUMP;
    return bci ? MOVE_ON : MOVE_CALL;
}

static enum move find_by_stack(struct stepper *s, JNIEnv *env, jmethodID id, uint32_t bci)
{
    size_t old_depth = (size_t)(s->top - s->frames);
    struct place *before = step_blind && !s->unsure ? place_of(s->top) : NULL;
    size_t kept = match_callers(s, env, id);
    struct book_entry *entry = entry_of(s, env, id);
    bool stays = kept < old_depth && s->top == s->frames + kept && s->top[1].entry == entry;
    enum move move = !stays ? (bci || is_at(s->caught, id, bci) ? MOVE_ON : MOVE_CALL)
                            : explain(s, s->top + 1, kept + 1 == old_depth, id, bci);
    if (before)
        learn(before, old_depth, kept, stays ? move : MOVE_CALL, bci);
    if (stays && move != MOVE_CALL)
        (++s->top)->id = id;
    else if (!push(s, id, entry))
        return MOVE_LOST;
    s->caught.id = NULL;
    s->unsure = false;
    return move;
}

static enum move find(struct stepper *s, JNIEnv *env, jmethodID id, uint32_t bci)
{
    const struct step_frame *top = s->top;
    enum place_kind kind = kind_of(place_of(top));
    bool same = top->id == id;
    if (s->unsure || (kind == PLACE_UNKNOWN && top->id))
        return find_by_stack(s, env, id, bci);
    if (same && bci && bci == top->next)
        return MOVE_ON;
    if (same && step_blind && bci == top->bci)
        return find_by_stack(s, env, id, bci);
    if (same && (kind == PLACE_JUMPS || (step_blind && bci)))
        return MOVE_JUMP;
    if (bci || (same && kind == PLACE_STAYS))
        return find_by_stack(s, env, id, bci);
    return push(s, id, entry_of(s, env, id)) ? MOVE_CALL : MOVE_LOST;
}

/* A dump reads the book while this may be running, and reads it again if `edition` has moved. */
static inline void count(struct stepper *s, struct book_slot *slot, uint64_t *arrivals)
{
    struct step_frame *frame = s->top;
    unsigned edition = atomic_load_explicit(&s->edition, memory_order_relaxed);
    atomic_store_explicit(&s->edition, edition + 1, memory_order_relaxed);
    atomic_thread_fence(memory_order_release);
    slot->count++;
    frame->path->bytecodes++;
    if (arrivals)
        ++*arrivals;
    if (arrivals == &frame->entry->calls)
        frame->path->calls++;
    atomic_store_explicit(&s->edition, edition + 2, memory_order_release);
}

/* The counter of how the innermost frame gets to `bci`, if there is one. */
static uint64_t *arrivals_of(struct stepper *s, enum move move, uint32_t bci)
{
    const struct step_frame *frame = s->top;
    if (move == MOVE_CALL)
        return &frame->entry->calls;
    struct book_jump *jump = move != MOVE_ON && frame->at
                                 ? book_jump(&s->book, frame->at, bci, move == MOVE_CATCH)
                                 : NULL;
    if (!jump)
        return NULL;
    jump->to_index = frame->places[bci].index;
    return &jump->count;
}

/* When a recursion returns twice in a row from one instruction, HotSpot reports only one step. */
static void leave(struct stepper *s)
{
    const struct step_frame *callee = s->top--;
    while (s->top->entry == callee->entry && callee->bci && s->top->next == callee->bci &&
           step_vm == STEP_HOTSPOT) {
        if (s->top->slots)
            count(s, s->top->at + 1, NULL);
        s->top--;
    }
}

/* The stack is read for the nearest frame that needs steps; the one that it has called is watched.
 */
static void doze(struct stepper *s, JNIEnv *env, jthread thread)
{
    jint depth = stepper_read_stack(NULL, &s->trace, &s->trace_size), watched = -1, above = -1;
    for (jint i = 0; i < depth && watched < 0 && !options.within.count; i++) {
        const struct book_entry *entry = entry_of(s, env, s->trace[i].method);
        if (entry && methods_has_code(entry->method))
            *(entry->method->selected && !entry->method->trouble ? &watched : &above) = i;
    }
    if (depth && (watched < 0 || above >= 0) &&
        switches_doze(s, thread, watched < 0 ? -1 : above)) {
        s->unsure = true;
        s->last.id = NULL;
    }
}

static void arrive(struct stepper *s, JNIEnv *env, jthread thread, enum move move, uint32_t bci)
{
    struct step_frame *frame = s->top;
    struct step_method *method = frame->entry->method;
    struct place *place = bci < frame->length ? &frame->places[bci] : NULL;
    enum place_kind kind = kind_of(place);
    if (frame->places && (!place || kind == PLACE_OPERAND)) {
        method->stale = s->unsure = true; /* it has been redefined unannounced */
        return;
    }
    if (frame->slots && place)
        count(s, &frame->slots[place->index], arrivals_of(s, move, bci));
    stand(frame, bci);
    if (frame->at && kind >= PLACE_STAYS && kind <= PLACE_RETURNS) {
        frame->at->next = place->next;
        frame->at->kind = (uint8_t)kind;
    }
    s->idle_steps = frame->idle ? s->idle_steps + 1 : 0;
    if (kind == PLACE_RETURNS) {
        leave(s);
    } else if (kind == PLACE_STALLS) {
        method->stalled = true;
    } else if (kind == PLACE_RESOLVES) {
        reveal_begin(s, thread, method, bci);
    } else if (s->idle_steps > PATIENCE) {
        s->idle_steps = 0;
        if (switches_can_doze())
            doze(s, env, thread);
    }
}

/* CVM reports a return again once it has paused there for another thread. Its frame is then still
 * on the stack, above all of ours. A native method may really call an empty one twice in a row. */
static bool repeats_return(struct stepper *s, jmethodID id, uint32_t bci)
{
    if (!step_blind || s->unsure || !is_at(s->last, id, bci) ||
        (s->top->id == id && s->top->bci == bci))
        return false;
    jint depth = stepper_read_stack(NULL, &s->trace, &s->trace_size), with_code = 0;
    for (jint i = 0; i < depth; i++)
        with_code += s->trace[i].location >= 0;
    return with_code == s->top - s->frames + 1 && (bci || (depth > 1 && s->trace[1].location >= 0));
}

static void follow(JNIEnv *env, jthread thread, jmethodID id, uint32_t bci)
{
    struct stepper *s = crew_own;
    if ((!s || atomic_load_explicit(&s->attention, memory_order_relaxed)) &&
        !(s = crew_attend(env, thread)))
        return;
    bool echo = (s->echo && is_at(s->last, id, bci)) || repeats_return(s, id, bci);
    s->echo = false;
    s->last = (struct location){id, bci};
    enum move move = echo ? MOVE_ECHO : find(s, env, id, bci);
    if (move == MOVE_LOST)
        s->unsure = true;
    else if (move != MOVE_ECHO)
        arrive(s, env, thread, move, bci);
}

static __attribute__((noinline)) void step(JNIEnv *env, jthread thread, jmethodID id, uint32_t bci)
{
    follow(env, thread, id, bci);
    art_check_exit(env, id, bci);
}

/* Takes a step to an instruction that is settled. False if it is not. */
static inline bool advance(struct stepper *s, struct book_slot *slot, uint32_t bci,
                           uint64_t *arrivals)
{
    struct step_frame *frame = s->top;
    if (!slot->kind)
        return false;
    count(s, slot, arrivals);
    frame->at = slot;
    frame->bci = bci;
    frame->next = slot->next;
    s->last = (struct location){frame->id, bci};
    s->idle_steps = 0;
    if (slot->kind == PLACE_RETURNS)
        leave(s);
    __builtin_prefetch(slot + 3);
    return true;
}

static __attribute__((noinline)) void call(struct stepper *s, JNIEnv *env, jthread thread,
                                           jmethodID id)
{
    if (!push(s, id, entry_of(s, env, id))) {
        s->unsure = true;
    } else if (!s->top->slots || !advance(s, s->top->slots, 0, &s->top->entry->calls)) {
        s->last = (struct location){id, 0};
        arrive(s, env, thread, MOVE_CALL, 0);
        art_check_exit(env, id, 0);
    }
}

/* A jump that has been made before. Without code, that includes falling through. */
static inline bool jump_again(struct stepper *s, uint32_t bci)
{
    struct book_jump *jump = atomic_load_explicit(&s->top->at->jumps, memory_order_relaxed);
    while (jump && (jump->to != bci || jump->thrown))
        jump = jump->next;
    return jump && advance(s, s->top->slots + jump->to_index, bci, &jump->count);
}

/* Nearly every step is a short cut through what `step` would do. */
void JNICALL stepper_on_step(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                             jlocation location)
{
    (void)unused;
    uint32_t bci = (uint32_t)location;
    struct stepper *s = crew_own;
    if (s && s->top->at && !s->unsure && !s->echo && !(step_blind && is_at(s->last, id, bci)) &&
        !atomic_load_explicit(&s->attention, memory_order_relaxed)) {
        const struct step_frame *frame = s->top;
        bool same = frame->id == id;
        if (same && bci && bci == frame->next) {
            if (advance(s, frame->at + 1, bci, NULL))
                return;
        } else if (!bci && frame->at->kind == PLACE_RUNS && !(step_blind && same)) {
            call(s, env, thread, id);
            return;
        } else if (same && frame->at->kind && jump_again(s, bci)) {
            return;
        }
    }
    step(env, thread, id, bci);
}

/* The thread is about to run an instruction whose step has passed, or may be withheld. */
static void catch_up(JNIEnv *env, jthread thread, jmethodID id, uint32_t bci)
{
    follow(env, thread, id, bci);
    if (crew_own)
        crew_own->echo = true;
}

void JNICALL stepper_on_breakpoint(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                                   jlocation bci)
{
    (void)unused;
    struct stepper *s = crew_own;
    if (s && is_at(s->last, id, (uint32_t)bci) && !s->outdated) {
        /* It is awake. */
    } else if (s && s->revealing.id) {
        reveal_end(s, thread, NULL);
        catch_up(env, thread, id, (uint32_t)bci);
    } else if (!vm_is_our_thread(env, thread) && switches_wake(thread)) {
        if (s)
            s->unsure = true;
        catch_up(env, thread, id, (uint32_t)bci);
    }
    art_check_exit(env, id, bci);
}

void JNICALL stepper_on_entry(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id)
{
    (void)unused;
    struct stepper *s = crew_own;
    if (!s || !s->revealing.id)
        return;
    const struct book_entry *entry = entry_of(s, env, id);
    reveal_end(s, thread, entry ? entry->method : NULL);
    if (entry && methods_has_code(entry->method))
        catch_up(env, thread, id, 0);
}

void JNICALL stepper_on_pop(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                            jboolean thrown)
{
    (void)unused, (void)env, (void)id, (void)thrown;
    if (switches_wake(thread) && crew_own)
        crew_own->unsure = true;
}

void JNICALL stepper_on_throw(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                              jlocation bci, jobject exception, jmethodID catcher,
                              jlocation handler)
{
    (void)unused, (void)env, (void)id, (void)bci, (void)exception, (void)catcher, (void)handler;
    struct stepper *s = crew_own;
    if (s && s->revealing.id)
        reveal_end(s, thread, NULL);
    if (s)
        s->unsure = true;
}

void JNICALL stepper_on_catch(jvmtiEnv *unused, JNIEnv *env, jthread thread, jmethodID id,
                              jlocation bci, jobject exception)
{
    stepper_on_throw(unused, env, thread, id, bci, exception, id, bci);
    struct stepper *s = crew_own;
    if (!s)
        return;
    s->caught = (struct location){id, (uint32_t)bci};
    s->echo = false;
    if (step_vm == STEP_HOTSPOT && is_at(s->last, id, (uint32_t)bci))
        catch_up(env, thread, id, (uint32_t)bci);
}
