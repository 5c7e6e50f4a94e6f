/* Gives the profile's paths the time that samples have and ticks have not. */
#include "assemble.h"
#include "call_tree.h"
#include "paths.h"

#define NONE PROFILE_NONE

/* Where samples go whose stacks match no path. */
static const char *const stray_labels[] = {PATHS_OUTSIDE_JAVA, PROFILE_LOST, "[unsampled]"};
enum { STRAYS = sizeof stray_labels / sizeof *stray_labels };

struct balance {
    bool has_paths;
    uint64_t ticked, sampled;
    uint64_t excess; /* of samples over ticks, on the paths that have any */
    uint64_t strays[STRAYS];
};

struct matcher {
    struct profile *profile;
    struct triple_map children; /* paths, by thread, parent and method */
    struct triple_map known;    /* paths plus one, or 0, by thread and frame */
    uint32_t *pending;          /* frames, from the innermost */
    uint64_t *excess;           /* by path; at first all that was sampled there */
    struct balance *threads;
};

/* The path of a sample's stack less the frames that have no probes, or NONE. */
static uint32_t match(struct matcher *m, const struct profile_sample *sample)
{
    const struct profile_frame *frames = m->profile->timing.frames;
    uint32_t thread = sample->thread_index, known = NONE, count = 0;
    for (uint32_t frame = sample->frame_index; frame != NONE; frame = frames[frame].parent) {
        known = triple_map_put(&m->known, thread, frame, 0, NONE);
        if (known != NONE)
            break;
        m->pending[count++] = frame;
    }
    uint32_t path = known == NONE ? NONE : known - 1;
    while (count--) {
        uint32_t frame = m->pending[count];
        uint32_t child =
            triple_map_put(&m->children, thread, path, frames[frame].method_index, NONE);
        path = child == NONE ? path : child;
        triple_map_put(&m->known, thread, frame, 0, path + 1);
    }
    return path;
}

static void weigh_samples(struct matcher *m)
{
    const struct profile_timing *t = &m->profile->timing;
    uint32_t labels[STRAYS];
    for (size_t i = 0; i < STRAYS; i++)
        labels[i] = profile_find_label(m->profile, stray_labels[i]);
    for (uint32_t i = 0; i < t->sample_count; i++) {
        const struct profile_sample *sample = &t->samples[i];
        struct balance *thread = &m->threads[sample->thread_index];
        if (!thread->has_paths)
            continue;
        thread->sampled += sample->weight;
        uint32_t path = match(m, sample), stray = STRAYS - 1;
        while (stray && labels[stray] != t->frames[sample->frame_index].method_index)
            stray--;
        if (path == NONE)
            path = triple_map_put(&m->children, sample->thread_index, NONE, labels[stray], NONE);
        *(path == NONE ? &thread->strays[stray] : &m->excess[path]) += sample->weight;
        thread->excess += path == NONE ? sample->weight : 0;
    }
    for (uint32_t i = 0; i < t->path_count; i++) {
        m->excess[i] -= m->excess[i] < t->paths[i].self_ns ? m->excess[i] : t->paths[i].self_ns;
        m->threads[t->paths[i].thread_index].excess += m->excess[i];
    }
}

/* The part of a thread's missing time that goes with this much of its excess. */
static uint64_t owed(const struct balance *thread, uint64_t excess)
{
    if (thread->sampled <= thread->ticked)
        return 0;
    return (uint64_t)((double)(thread->sampled - thread->ticked) / (double)thread->excess *
                      (double)excess);
}

static void share_out(const struct matcher *m, struct catalog *catalog)
{
    struct profile *p = m->profile;
    struct profile_timing *t = &p->timing;
    for (uint32_t i = 0; i < t->path_count; i++)
        t->paths[i].self_ns += owed(&m->threads[t->paths[i].thread_index], m->excess[i]);
    for (uint32_t thread = 0; thread < p->thread_count; thread++) {
        for (size_t i = 0; i < STRAYS; i++) {
            uint64_t ns = owed(&m->threads[thread], m->threads[thread].strays[i]);
            if (ns && paths_append(p, NONE, thread, catalog_label(catalog, stray_labels[i])))
                t->paths[t->path_count - 1].self_ns = ns;
        }
    }
}

void paths_complete_times(struct catalog *catalog)
{
    struct profile *p = catalog_profile(catalog);
    const struct profile_timing *t = &p->timing;
    struct arena arena = {0};
    struct matcher m = {p,
                        {.arena = &arena},
                        {.arena = &arena},
                        ARENA_NEW(&arena, uint32_t, t->frame_count),
                        ARENA_NEW(&arena, uint64_t, t->path_count),
                        ARENA_NEW(&arena, struct balance, p->thread_count)};
    if (!p->arena.failed && !arena.failed && triple_map_reserve(&m.children, t->path_count)) {
        for (uint32_t i = 0; i < t->path_count; i++) {
            const struct profile_path *path = &t->paths[i];
            triple_map_put(&m.children, path->thread_index, path->parent, path->method_index, i);
            m.threads[path->thread_index].has_paths = true;
            m.threads[path->thread_index].ticked += path->self_ns;
        }
        weigh_samples(&m);
        share_out(&m, catalog);
    }
    p->arena.failed |= arena.failed;
    arena_release(&arena);
}
