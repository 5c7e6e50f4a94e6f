/* Puts an export in its place, and leaves nothing behind if it fails. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export.h"
#include "hprof.h"

/* The files that are being written, the latest first. */
static struct draft {
    const char *temporary;
    struct draft *outer;
} *volatile drafts;

static void remove_drafts(void)
{
    for (const struct draft *draft = drafts; draft; draft = draft->outer)
        if (draft->temporary)
            (void)unlink(draft->temporary);
}

static void on_signal(int number)
{
    remove_drafts();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void clean_up_at_any_end(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    if (atexit(remove_drafts))
        out_of_memory();
    for (size_t i = 0; i < LENGTH(signals); i++) {
        struct sigaction action;
        if (!sigaction(signals[i], NULL, &action) && action.sa_handler == SIG_DFL)
            (void)signal(signals[i], on_signal);
    }
}

/* An export cannot be turned back into a dump, so no dump is given up for one. */
static void spare_inputs(const struct export_job *job)
{
    struct stat target, input;
    if (stat(job->path, &target) || !S_ISREG(target.st_mode))
        return;
    for (size_t i = 0; job->inputs && i < job->inputs->count; i++)
        if (!stat(job->inputs->items[i], &input) && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            die("%s is the dump that is being read; choose another name", job->path);
    if (hprof_identify(job->path).status == HPROF_OK)
        die("%s is a dump, which would be lost; choose another name", job->path);
}

static int write_through(int fd, const struct export_format *format, struct export_job *job)
{
    job->out = fdopen(dup(fd), "w");
    if (!job->out)
        return errno;
    (void)setvbuf(job->out, NEW(char, 1 << 16), _IOFBF, 1 << 16);
    format->write(job);
    int error = fflush(job->out) || ferror(job->out) ? (errno ? errno : EIO) : 0;
    return fclose(job->out) && !error ? errno : error;
}

static int write_file(const struct export_format *format, struct export_job *job)
{
    spare_inputs(job);
    if (!drafts)
        clean_up_at_any_end();
    struct hprof_output output;
    int error = hprof_output_open(&output, job->path, true);
    if (!error) {
        struct draft *draft = NEW(struct draft, 1);
        *draft = (struct draft){output.temporary, drafts};
        drafts = draft;
        job->in_place = !output.temporary;
        error = write_through(output.fd, format, job);
        drafts = draft->outer;
    }
    return hprof_output_close(&output, error);
}

void export_save(const struct export_format *format, struct export_job job)
{
    bool piped = job.in_place = !strcmp(job.path, "-");
    int error = piped ? write_through(STDOUT_FILENO, format, &job) : write_file(format, &job);
    if (error)
        die("cannot write %s: %s", piped ? "the output" : job.path, strerror(error));
}
