/* What a page says about its profile: how it was made, and what is missing from it. */
#include <time.h>

#include "page.h"

struct table pairs_table(void)
{
    static const struct column columns[] = {{"name", CELL_TEXT, IN_ORDER},
                                            {"value", CELL_TEXT, IN_ORDER}};
    return EMPTY_TABLE(columns);
}

void pairs_add(struct table *table, const char *name, const char *value)
{
    TABLE_ADD(table, TEXT(name), TEXT(FORMAT("%s", value)));
}

void settings_add_flag(struct table *settings, const char *name, bool set)
{
    pairs_add(settings, name, set ? "y" : "");
}

struct table page_settings(const char *kind, const char *title, const struct profile *profile)
{
    const struct profile_timing *timing = &profile->timing;
    struct table settings = pairs_table();
    pairs_add(&settings, "kind", kind);
    pairs_add(&settings, "title", title);
    pairs_add(&settings, "event", timing->event ? timing->event : "");
    settings_add_flag(&settings, "weighs_time", !timing->event || profile_weighs_time(timing));
    settings_add_flag(&settings, "dalvik", profile->isa == PROFILE_ISA_DALVIK);
    pairs_add(&settings, "interval", plain_number(DIGITS, timing->interval));
    pairs_add(&settings, "elapsed", plain_number(DIGITS, profile->elapsed_ns));
    pairs_add(&settings, "chunk", plain_number(DIGITS, CHUNK));
    return settings;
}

static const char *describe_start(const struct profile *profile)
{
    time_t seconds = (time_t)(profile->started_ms / 1000);
    struct tm parts;
    char text[64] = "unknown";
    if (gmtime_r(&seconds, &parts))
        (void)strftime(text, sizeof text, "%F %T UTC", &parts);
    return FORMAT("%s", text);
}

static const char *describe_sampling(const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const struct profile_timing *timing = &profile->timing;
    if (!timing->event)
        return "not measured; they need cpu=samples";
    return FORMAT("%s; one for each %s; by %s", describe_samples(selection->times),
                  describe_event(profile, timing->interval),
                  timing->mechanism ? timing->mechanism : "an unknown sampler");
}

static const char *measured(bool was, const char *option)
{
    return was ? "measured" : FORMAT("not measured; they need %s", option);
}

static const char *describe_list(const char *option, const struct list *values, size_t step)
{
    const char *text = "";
    for (size_t i = 0; i < values->count; i += step)
        text = FORMAT("%s %s %s", text, option, values->items[i]);
    return text;
}

static const char *describe_filters(const struct query *query)
{
    const char *text = FORMAT("%s%s%s%s%s", describe_list("--focus", &query->focus, 2),
                              describe_list("--ignore", &query->ignore, 2),
                              describe_list("--thread", &query->threads, 1),
                              query->from ? FORMAT(" --from %s", query->from) : "",
                              query->to ? FORMAT(" --to %s", query->to) : "");
    return *text ? text + 1 : "none";
}

void add_facts(struct table *facts, const char *prefix, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const char *const pairs[][2] = {
        {"Command", *profile->command ? profile->command : "unknown"},
        {"VM", profile->vm},
        {"Instructions", profile->isa == PROFILE_ISA_DALVIK ? "Dalvik" : "JVM"},
        {"Agent options", *profile->options ? profile->options : "the defaults"},
        {"Filters", describe_filters(selection->query)},
        {"Started", describe_start(profile)},
        {"Elapsed", duration(profile->elapsed_ns)},
        {"Runs", FORMAT("%u", profile->runs)},
        {"Counts", selection->has_bytecodes ? describe_total(selection) : "not measured"},
        {"Samples", describe_sampling(selection)},
        {"Counts by thread", measured(profile->per_thread, "thread=y")},
        {"Counts by path", measured(profile->timing.path_count, "cpu=times")},
        {"Allocations", measured(profile->extras & PROFILE_ALLOCATIONS, "heap=sites")},
        {"Monitors", measured(profile->extras & PROFILE_MONITORS, "monitor=y")},
    };
    for (size_t i = 0; i < LENGTH(pairs); i++)
        pairs_add(facts, FORMAT("%s%s", prefix, pairs[i][0]), pairs[i][1]);
}

static struct table list_inexact(const struct selection *all)
{
    static const struct column columns[] = {{"method", CELL_METHOD, AT_END},
                                            {"reason", CELL_TEXT, IN_ORDER}};
    struct table table = EMPTY_TABLE(columns);
    for (size_t i = 0; i < all->method_count; i++) {
        const struct method *method = &all->methods[i];
        uint32_t flags = method->data->flags;
        if (flags & PROFILE_INEXACT)
            TABLE_ADD(&table, METHOD(method),
                      TEXT(FORMAT("inexact: each count may be off by up to %s",
                                  grouped_number(DIGITS, method->data->bound))));
        if (flags & PROFILE_INTRINSIC && method->has_bytecodes)
            TABLE_ADD(&table, METHOD(method),
                      TEXT("intrinsic: not counted when the VM ran its own code"));
        if (flags & PROFILE_PARTIAL)
            TABLE_ADD(&table, METHOD(method),
                      TEXT("partial: calls that the VM made its own way are missing"));
    }
    return table;
}

void write_logs(struct page *page, const struct selection *all)
{
    section_begin(page);
    section_add(page, "skipped", view_rows(&skipped_view, all), NULL);
    section_add(page, "inexact", list_inexact(all), NULL);
    section_end(page, "logs");
}
