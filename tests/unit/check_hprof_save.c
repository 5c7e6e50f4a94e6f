/* Saving dumps: where they go, what a failure leaves behind, and the text format. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "hprof_support.h"

static const char *text_of(const char *path)
{
    return (const char *)read_whole(path).bytes;
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    ck_assert_int_eq(lstat(path, &status), 0);
    return status.st_mode;
}

START_TEST(replaces_only_if_allowed)
{
    write_whole("dump", "old");
    ck_assert_int_eq(hprof_save(&fixture, "dump", &(struct hprof_style){0}), EEXIST);
    ck_assert_str_eq(text_of("dump"), "old");
    ck_assert_int_eq(hprof_save(&fixture, "other", &(struct hprof_style){0}), 0);
    ck_assert_int_eq(hprof_save(&fixture, "dump", &binary), 0);
    ck_assert_str_eq(text_of("dump"), "JAVA PROFILE 1.0.2");
    ck_assert_int_eq(count_files(), 2);
}
END_TEST

START_TEST(permissions)
{
    umask(027);
    dump_of(&fixture);
    ck_assert_uint_eq(mode_of("dump") & 0777, 0640);
    ck_assert_int_eq(chmod("dump", 0600), 0);
    dump_of(&fixture);
    ck_assert_uint_eq(mode_of("dump") & 0777, 0600);
}
END_TEST

START_TEST(links_stay_links)
{
    ck_assert(!mkdir("a", 0700) && !symlink("../real", "a/link") && !symlink("a/link", "dump"));
    for (int round = 0; round < 2; round++) { /* dangling, then not */
        dump_of(&fixture);
        ck_assert(S_ISLNK(mode_of("dump")) && S_ISLNK(mode_of("a/link")));
        ck_assert_int_eq(hprof_identify("real").status, HPROF_OK);
    }
    ck_assert_int_eq(symlink("loop", "loop"), 0);
    ck_assert_int_eq(hprof_save(&fixture, "loop", &binary), ELOOP);
}
END_TEST

START_TEST(pipes_are_written_in_place)
{
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    ck_assert_int_eq(hprof_save(&fixture, "pipe", &binary), ENXIO);
    int fd = open("pipe", O_RDONLY | O_NONBLOCK);
    ck_assert_int_eq(hprof_save(&fixture, "pipe", &(struct hprof_style){0}), 0);
    static uint8_t bytes[1 << 16];
    ck_assert_int_eq(read(fd, bytes, sizeof bytes), (ssize_t)dump_of(&fixture).size);
    ck_assert(S_ISFIFO(mode_of("pipe")));
}
END_TEST

START_TEST(redirected_output_is_kept)
{
    int fd = open("output", O_WRONLY | O_CREAT, 0600), saved = dup(STDOUT_FILENO);
    ck_assert(write(fd, "before ", 7) == 7 && dup2(fd, STDOUT_FILENO) >= 0);
    ck_assert_int_eq(symlink("/proc/self/fd/1", "stdout"), 0);
    int error = hprof_save(&fixture, "stdout", &binary);
    ck_assert(dup2(saved, STDOUT_FILENO) >= 0 && !error);
    ck_assert_str_eq(text_of("output"), "before JAVA PROFILE 1.0.2");
}
END_TEST

START_TEST(failed_write_leaves_the_old_file)
{
    write_whole("dump", "old");
    struct rlimit old;
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR && !getrlimit(RLIMIT_FSIZE, &old));
    /* Check writes to a file at every assertion, so none is made under the limit. */
    (void)setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, old.rlim_max});
    int error = hprof_save(&fixture, "dump", &(struct hprof_style){_i, .replace = true});
    (void)setrlimit(RLIMIT_FSIZE, &old);
    ck_assert_int_eq(error, EFBIG);
    ck_assert_str_eq(text_of("dump"), "old");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(writable)
{
    ck_assert_int_eq(hprof_writable("dump", &binary), 0);
    ck_assert_int_eq(count_files(), 0);
    ck_assert_int_eq(hprof_writable("no/dump", &binary), ENOENT);
    ck_assert_int_eq(hprof_writable("", &binary), ENOENT);
    ck_assert_int_eq(hprof_writable(".", &binary), EISDIR);
}
END_TEST

START_TEST(patterns)
{
    struct arena *arena = &fixture.arena;
    ck_assert_str_eq(hprof_expand(arena, "a-%p-%n-%%p-%x%", 42, 7), "a-42-7-%p-%x%");
    ck_assert_uint_eq(strspn(hprof_expand(arena, "%t", 0, 0), "0123456789-"), 15);
    ck_assert_str_eq(hprof_numbered(arena, "a.b/x.hprof", 2), "a.b/x.2.hprof");
    ck_assert_str_eq(hprof_numbered(arena, "a.b/x", 2), "a.b/x.2");
}
END_TEST

START_TEST(short_of_memory)
{
    use_timed_fixture();
    for (int n = 0;; n++) {
        fail_allocation_after(n);
        int error = hprof_save(&fixture, "dump", &(struct hprof_style){.text = _i});
        bool failed = allocation_failed();
        ck_assert_int_eq(error, failed ? ENOMEM : 0);
        ck_assert_int_eq(count_files(), !failed);
        if (!failed) {
            ck_assert_int_gt(n, 1);
            break;
        }
    }
}
END_TEST

START_TEST(text_format)
{
    ck_assert_int_eq(setenv("TZ", "UTC", 1), 0);
    tzset();
    ck_assert_int_eq(hprof_save(&fixture, "text", &(struct hprof_style){true, 0.2, true, false}),
                     0);
    ck_assert_str_eq(text_of("text"),
                     "JAVA PROFILE 1.0.1, created Sun Sep  9 01:46:40 2001\n\n"
                     "Written by bprof. Counts are bytecodes executed.\n"
                     "VM: Test VM 1.0\nCommand: demo.Calc 5\nOptions: thread=y\n\n--------\n\n"
                     "THREAD START (obj=1, id = 200001, name=\"main\", group=\"\")\n"
                     "THREAD START (obj=2, id = 200002, "
                     "name=\"pool\\t\\u001b[31m \xC3\xA9 \xF0\x9F\x98\x80\\n\", group=\"\")\n"
                     "SKIPPED BEGIN (total = 2) Sun Sep  9 01:46:42 2001\n"
                     "demo.Calc$$Lambda$1: hidden class\n"
                     "demo.Huge.table()V: method too large\n"
                     "SKIPPED END\n"
                     "OPCODES BEGIN (total = 40000092090) Sun Sep  9 01:46:42 2001\n"
                     "rank   self  accum        count opcode\n"
                     "   1 25.00% 25.00%  10000046022 iload_0\n"
                     "OPCODES END\n"
                     "METHODS BEGIN (total = 40000092090) Sun Sep  9 01:46:42 2001\n"
                     "rank   self  accum        count        calls method\n"
                     "   1 100.00% 100.00%  40000000012            2 demo.Calc.sum(I)I\n"
                     "METHODS END\n");

    ck_assert_int_eq(hprof_save(&fixture, "text", &(struct hprof_style){true, 0, true, false}), 0);
    ck_assert_ptr_nonnull(strstr(text_of("text"), " 10 wide\n"));
    ck_assert_ptr_nonnull(strstr(text_of("text"), " 46000 java.lang.Math.max(II)I [intrinsic]\n"));
    ck_assert_ptr_nonnull(strstr(text_of("text"), "String;)I [inexact by 1]\n"));
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_test(tests, replaces_only_if_allowed);
    tcase_add_test(tests, permissions);
    tcase_add_test(tests, links_stay_links);
    tcase_add_test(tests, pipes_are_written_in_place);
    tcase_add_test(tests, redirected_output_is_kept);
    tcase_add_loop_test(tests, failed_write_leaves_the_old_file, 0, 2);
    tcase_add_test(tests, writable);
    tcase_add_test(tests, patterns);
    tcase_add_loop_test(tests, short_of_memory, 0, 2);
    tcase_add_test(tests, text_format);
}

int main(void)
{
    return run_suite("hprof save", add_tests);
}
