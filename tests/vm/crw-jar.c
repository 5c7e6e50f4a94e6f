/* Rewrites every class of a jar or of a folder as the agent would, for the verifier and the
 * benchmark. What it leaves alone is copied, and listed on stdout as NAME <tab> REASON. */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <zip.h>

#include "crw.h"

static const char usage[] = "usage: crw-jar [--arrays] [--level 0..9] IN.jar OUT.jar\n"
                            "       crw-jar [--arrays] IN_FOLDER OUT_FOLDER";

struct job {
    struct arena scratch; /* for one file */
    struct crw_options options;
    struct crw_slots next;
    uint32_t level; /* of compression; 6 is what Java's own zip writer uses */
    unsigned classes, rewritten, skipped;
};

static void *checked(void *memory)
{
    if (!memory)
        errx(1, "out of memory");
    return memory;
}

static void skip(struct job *job, const char *name, enum crw_status status)
{
    if (status != CRW_OK && status != CRW_NO_CODE) {
        printf("%s\t%s\n", name, crw_status_text(status));
        job->skipped++;
    }
}

static void skip_methods(struct job *job, const struct crw_rewrite *rewrite)
{
    struct arena *arena = &job->scratch;
    for (uint32_t i = 0; i < rewrite->cls->method_count; i++) {
        const struct crw_method *method = &rewrite->cls->methods[i];
        if (!method->code || rewrite->probed[i].status == CRW_OK)
            continue;
        char *name = arena_printf(arena, "%s.%s%s", crw_readable_class(arena, rewrite->cls->name),
                                  crw_readable(arena, method->name),
                                  crw_readable(arena, method->descriptor));
        skip(job, checked(name), rewrite->probed[i].status);
    }
}

/* Returns the new contents of the file `path`, which may be the old ones. */
static struct writer convert(struct job *job, const char *path, struct writer in)
{
    if (fnmatch("*.class", path, 0) != 0)
        return in;
    struct crw_class cls = {0};
    struct crw_rewrite rewrite = {0};
    struct writer out = {.arena = &job->scratch};
    job->classes++;
    enum crw_status status = crw_class_parse(&job->scratch, in.bytes, in.size, &cls);
    if (status == CRW_OK)
        status = crw_plan_class(&job->scratch, &cls, &job->options, &rewrite);
    if (status == CRW_OK)
        status = crw_emit_class(&job->scratch, &rewrite, job->next, &out);
    if (status == CRW_OK || (status == CRW_NO_CODE && rewrite.probed))
        skip_methods(job, &rewrite);
    skip(job, path, status);
    if (status != CRW_OK)
        return in;
    job->rewritten++;
    job->next.methods += rewrite.needed.methods;
    job->next.counters += rewrite.needed.counters;
    job->next.throws += rewrite.needed.throws;
    return out;
}

static struct writer blank(struct job *job, size_t size)
{
    arena_reset(&job->scratch);
    return (struct writer){.bytes = checked(arena_alloc(&job->scratch, size + 1, 1)), .size = size};
}

static void convert_file(struct job *job, const FTSENT *entry, const char *name, const char *to)
{
    struct writer data = blank(job, (size_t)entry->fts_statp->st_size);
    FILE *file = fopen(entry->fts_path, "rb");
    if (!file || fread(data.bytes, 1, data.size, file) != data.size || fclose(file) != 0)
        err(1, "cannot read %s", entry->fts_path);
    data = convert(job, name, data);
    file = fopen(to, "wb");
    if (!file || fwrite(data.bytes, 1, data.size, file) != data.size || fclose(file) != 0)
        err(1, "cannot write %s", to);
}

static void convert_folder(struct job *job, char *from, const char *to)
{
    struct arena paths = {0};
    FTS *walk = checked(fts_open((char *[]){from, NULL}, FTS_LOGICAL | FTS_NOCHDIR, NULL));
    for (const FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk)) {
        const char *name = entry->fts_path + strlen(from);
        name += *name == '/';
        arena_reset(&paths);
        const char *path = checked(arena_printf(&paths, "%s/%s", to, name));
        if (entry->fts_errno)
            errx(1, "cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_info == FTS_D && mkdir(path, 0777) != 0 && errno != EEXIST)
            err(1, "cannot create %s", path);
        if (entry->fts_info == FTS_F)
            convert_file(job, entry, name, path);
    }
    fts_close(walk);
    arena_release(&paths);
}

static zip_t *open_jar(const char *path, int flags)
{
    int code = 0;
    zip_t *jar = zip_open(path, flags, &code);
    if (!jar) {
        zip_error_t error;
        zip_error_init_with_code(&error, code);
        errx(1, "cannot open %s: %s", path, zip_error_strerror(&error));
    }
    return jar;
}

/* libzip writes nothing until the jar is closed, so the bytes go to `kept`. */
static void convert_entry(struct job *job, zip_t *in, zip_uint64_t index, zip_t *out,
                          struct arena *kept)
{
    zip_stat_t entry;
    zip_file_t *file = zip_fopen_index(in, index, 0);
    if (!file || zip_stat_index(in, index, 0, &entry) != 0)
        errx(1, "cannot read an entry: %s", zip_strerror(in));
    struct writer data = blank(job, (size_t)entry.size);
    if (zip_fread(file, data.bytes, data.size + 1) != (zip_int64_t)data.size)
        errx(1, "cannot read %s: %s", entry.name, zip_file_strerror(file));
    zip_fclose(file);
    if (fnmatch("META-INF/*.SF", entry.name, FNM_PATHNAME) == 0)
        return; /* a signature that would no longer hold */

    data = convert(job, entry.name, data);
    const void *bytes = checked(arena_copy(kept, data.bytes, data.size));
    zip_source_t *source = checked(zip_source_buffer(out, bytes, data.size, 0));
    zip_int64_t added = zip_file_add(out, entry.name, source, ZIP_FL_OVERWRITE);
    zip_int32_t method = job->level ? ZIP_CM_DEFLATE : ZIP_CM_STORE;
    if (added < 0 || zip_set_file_compression(out, (zip_uint64_t)added, method, job->level) != 0)
        errx(1, "cannot add %s: %s", entry.name, zip_strerror(out));
}

static void convert_jar(struct job *job, const char *from, const char *to)
{
    struct arena kept = {0};
    zip_t *in = open_jar(from, ZIP_RDONLY);
    zip_t *out = open_jar(to, ZIP_CREATE | ZIP_TRUNCATE);
    for (zip_int64_t i = 0; i < zip_get_num_entries(in, 0); i++)
        convert_entry(job, in, (zip_uint64_t)i, out, &kept);
    if (zip_close(out) != 0)
        errx(1, "cannot write %s: %s", to, zip_strerror(out));
    zip_discard(in);
    arena_release(&kept);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"arrays", no_argument, NULL, 'a'}, {"level", required_argument, NULL, 'l'}, {0}};
    struct job job = {.level = 6};
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'a')
            job.options.style = CRW_ARRAYS;
        else if (option == 'l' && fnmatch("[0-9]", optarg, 0) == 0)
            job.level = (uint32_t)(*optarg - '0');
        else
            errx(2, "%s", usage);
    }
    if (argc - optind != 2)
        errx(2, "%s", usage);

    struct stat input;
    if (stat(argv[optind], &input) != 0)
        err(1, "cannot read %s", argv[optind]);
    if (S_ISDIR(input.st_mode))
        convert_folder(&job, argv[optind], argv[optind + 1]);
    else
        convert_jar(&job, argv[optind], argv[optind + 1]);
    warnx("%u classes, %u rewritten; %u classes and methods skipped", job.classes, job.rewritten,
          job.skipped);
    arena_release(&job.scratch);
    return 0;
}
