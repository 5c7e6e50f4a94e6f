#include "result.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process.h"

#ifdef HOST_TOOLS
#include "export/export.h"
#include "report.h"
#endif

static bool is_stdout(const char *path)
{
    return !strcmp(path, "-");
}

static bool is_file(const char *path)
{
    struct stat status;
    return !is_stdout(path) && !stat(path, &status) && S_ISREG(status.st_mode);
}

static const struct profile *profile_of(struct result *result)
{
    if (!result->profile) {
        struct profile *profile = NEW(struct profile, 1);
        struct hprof_result parsed = hprof_parse(result->bytes.bytes, result->bytes.size, profile);
        if (parsed.status != HPROF_OK)
            die("the VM's dump: %s", parsed.message);
        result->profile = profile;
    }
    return result->profile;
}

struct conversion {
    struct result *result;
    const struct settings *settings;
    const char *path;
};

#ifdef HOST_TOOLS
static bool is_export(const struct settings *settings, const char *path)
{
    return settings->output && !settings->style.text && export_format_of(path);
}

static void convert(void *context)
{
    const struct conversion *conversion = context;
    struct query query = {0};
    struct selection selection = select_methods(profile_of(conversion->result), &query);
    export_save(export_format_of(conversion->path),
                (struct export_job){.path = conversion->path,
                                    .selection = &selection,
                                    .sources = &conversion->settings->sources});
}

/* Further commands are suggested only if they could read the dump. */
static void summarise(struct result *result)
{
    (void)fputc('\n', stderr);
    report_summary(stderr, profile_of(result),
                   result->is_readable ? &(struct list){&result->path, 1} : NULL);
}
#else
static bool is_export(const struct settings *settings, const char *path)
{
    const char *dot = strrchr(path, '.');
    bool found = false;
#define EXPORT(name) found |= dot && !strcmp(dot, "." #name);
#include "export/formats.def"
#undef EXPORT
    return settings->output && found;
}

static void convert(void *context)
{
    const struct conversion *conversion = context;
    die("%s: this build cannot export; save a dump, and export it on the host", conversion->path);
}

static void summarise(struct result *result)
{
    (void)result;
}
#endif

const char *result_path(const struct settings *settings, pid_t pid)
{
    const char *pattern = setting(settings, OPTION_file);
    if (settings->style.text && !settings->given[OPTION_file])
        pattern = FORMAT("%s.txt", pattern);
    const char *wanted =
        settings->output ? settings->output : must(hprof_expand(&memory, pattern, pid, 1));
    const char *path = wanted;
    for (unsigned n = 1; !settings->style.replace && is_file(path); n++)
        path = must(hprof_numbered(&memory, wanted, n));
    return path;
}

void result_check(const struct settings *settings, const char *path)
{
    int error = is_stdout(path) ? 0 : hprof_writable(path, &settings->style);
    if (error)
        die("cannot write %s: %s", path, strerror(error));
    if (is_stdout(path) && !settings->style.text && isatty(STDOUT_FILENO))
        die("a dump is not for a terminal; redirect stdout, and give ssh no -t");
#ifndef HOST_TOOLS
    if (is_export(settings, path))
        convert(&(struct conversion){.path = path});
#endif
    for (size_t i = 0; i < settings->sources.count; i++)
        if (access(settings->sources.items[i], R_OK))
            die("--source %s: %s", settings->sources.items[i], strerror(errno));
}

static int write_dump(struct result *result, const char *path, const struct hprof_style *style)
{
    struct hprof_bytes dump = result->bytes;
    if (!dump.bytes || style->text)
        return is_stdout(path) ? hprof_write(STDOUT_FILENO, profile_of(result), style)
                               : hprof_save(profile_of(result), path, style);
    if (!is_stdout(path))
        return hprof_save_bytes(dump, path, style->replace);
    return fwrite(dump.bytes, 1, dump.size, stdout) < dump.size || fflush(stdout) ? errno : 0;
}

static void save_dump(struct result *result, const char *path, const struct hprof_style *style)
{
    const char *name = path;
    int error;
    for (unsigned n = 1; (error = write_dump(result, name, style)) == EEXIST; n++)
        name = must(hprof_numbered(&memory, path, n));
    if (error)
        say("cannot write %s: %s", name, strerror(error));
    clearerr(stdout);
    result->path = error ? NULL : name;
    result->is_readable = !error && !style->text && is_file(name);
}

void result_save(struct result *result, const struct settings *settings, const char *path)
{
    if (!is_export(settings, path)) {
        save_dump(result, path, &settings->style);
        result->is_as_asked = result->path;
    } else if (process_isolate(convert, &(struct conversion){result, settings, path})) {
        result->path = path;
        result->is_as_asked = true;
    } else {
        save_dump(result, FORMAT("%s.hprof", path), &(struct hprof_style){0});
        if (result->path)
            say("there is no %s, but the dump is in %s", path, result->path);
    }
}

/* adb mixes stderr into a dump that goes to stdout. */
void result_present(struct result *result, const struct settings *settings)
{
    if (is_stdout(result->path))
        return;
    if (settings->takes & TAKES_OPTIONS)
        summarise(result);
    if (*setting(settings, OPTION_verbose) == 'y')
        say("wrote %s", result->path);
}
