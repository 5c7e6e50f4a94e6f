/* The parts of the agent that need no VM: its options, and the ledger of threads. */
#include "../../agent/options.h"
#include "../../agent/tally.h"
#include "crw_support.h"

static struct options parse(const char *given)
{
    struct options o;
    ck_assert_pstr_eq(options_parse(&arena, given, &o), NULL);
    return o;
}

START_TEST(defaults)
{
    struct options o = parse(_i ? "" : NULL);
    ck_assert(o.count && o.doe && o.force && o.lineno && o.verbose);
    ck_assert(!o.help && !o.thread && !o.text);
    ck_assert_str_eq(o.given, "");
    ck_assert_str_eq(o.file, "bprof-%p.hprof");
    ck_assert_double_eq_tol(o.cutoff, 0.0001, 1e-12);
    ck_assert(options_select(&o, &arena, crw_text("java/lang/String")));
}
END_TEST

START_TEST(values)
{
    struct options o = parse("count=n,doe=n,force=n,,lineno=n,verbose=n,thread=n,thread=y,help,"
                             "cutoff=0.5,file=a b=c,format=a,");
    ck_assert(!o.count && !o.doe && !o.force && !o.lineno && !o.verbose);
    ck_assert(o.help && o.thread && o.text);
    ck_assert_str_eq(o.file, "a b=c");
    ck_assert_double_eq(o.cutoff, 0.5);
    ck_assert_str_eq(parse("format=a").file, "bprof-%p.hprof.txt");
}
END_TEST

static const char *const bad_options[] = {
    "colour",   "Count",        "doe",        "thread=yes", "file=",
    "format=c", "cutoff=2",     "cutoff=-.1", "cutoff=nan", "cutoff=.1x",
    "include=", "include=a::b", "exclude=a:",
};

START_TEST(an_error_names_the_option)
{
    struct options o;
    const char *given = arena_printf(&arena, "force=n,%s,lineno=n", bad_options[_i]);
    const char *error = options_parse(&arena, given, &o);
    ck_assert(error && strstr(error, arena_printf(&arena, "'%s", bad_options[_i])));
}
END_TEST

START_TEST(patterns_select_classes)
{
    struct options o = parse("include=a.*:b/C,exclude=*$Inner,include=caf\xC3\xA9.*");
    static const char *const selected[] = {"a/B", "a/b/C$1", "b/C", "caf\xC3\xA9/D"};
    static const char *const others[] = {"ab/C", "x/a/B", "b/CD", "a/B$Inner"};
    for (int i = 0; i < COUNT_OF(selected); i++) {
        ck_assert(options_select(&o, &arena, crw_text(selected[i])));
        ck_assert(!options_select(&o, &arena, crw_text(others[i])));
    }
    o = parse("exclude=a.*");
    ck_assert(options_select(&o, &arena, crw_text("b/C")));
    ck_assert(!options_select(&o, &arena, crw_text("a/B")));
}
END_TEST

static const int32_t weights[] = {5, -2};
static const struct method method = {.weights = weights,
                                     .probed = {.first = {.methods = 5000}, .counters = 2}};
enum { BYTECODES = 3 * 5 - 1 * 2 + 4 };

/* Each thread has executed BYTECODES, and has one live frame. */
static void add_thread(struct ledger *ledger, const char *name, uint32_t row_limit)
{
    static struct tally tally;
    tally_add(&tally, &method, (const uint64_t[]){3, 1});
    tally_add_stop(&tally, &method, &(struct crw_stop){CRW_STOP_AT, 9, 1}, 4);
    ledger_add(ledger, name, &tally, row_limit);
    tally_release(&tally);
}

static void check_tally(const struct tally *tally, uint64_t threads)
{
    const struct tally_entry *entry = tally->entries;
    ck_assert_uint_eq(tally->bytecodes, threads * BYTECODES);
    ck_assert(entry && !entry->next && entry->stop_count == 1);
    ck_assert(entry->values[0] == 3 * threads && entry->values[1] == threads);
    ck_assert_uint_eq(entry->stops[0].frames, threads);
}

/* `expected` lists the rows as "name=members ". */
static void check_ledger(const struct ledger *ledger, const char *expected)
{
    const char *rows = "";
    uint64_t threads = 0;
    for (const struct ledger_row *r = ledger->rows; r < ledger->rows + ledger->row_count; r++) {
        rows = arena_printf(&arena, "%s%s=%d ", rows, r->name, (int)r->members);
        threads += r->members;
        ck_assert_uint_eq(r->bytecodes, r->members * BYTECODES);
        ck_assert_int_eq(r->tally != NULL, options.thread);
        if (r->tally)
            check_tally(r->tally, r->members);
    }
    ck_assert_str_eq(rows, expected);
    check_tally(&ledger->total, threads);
}

START_TEST(names_fold_and_no_count_is_lost)
{
    static const char *const names[] = {"main", "t-1", "t-22",   "t-1",  "p-10-w-3",
                                        "x",    "y-1", CARRIERS, "t-333"};
    static struct ledger ledger, merged;
    options.thread = _i;
    for (int i = 0; i < COUNT_OF(names); i++)
        add_thread(&ledger, names[i], 2);
    check_ledger(&ledger, "main=1 t-1=2 t-*=2 p-*-w-*=1 (other threads)=2 " CARRIERS "=1 ");
    add_thread(&merged, "t-1", 2);
    ledger_merge(&merged, &ledger);
    ledger_release(&ledger);
    check_ledger(&merged, "t-1=3 main=1 t-*=2 p-*-w-*=1 (other threads)=2 " CARRIERS "=1 ");
    ledger_release(&merged);
}
END_TEST

START_TEST(a_long_name_is_never_cut)
{
    static struct ledger ledger;
    const char *name = arena_printf(&arena, "%1000s", "x");
    add_thread(&ledger, name, 1);
    add_thread(&ledger, name + 1, 1);
    check_ledger(&ledger, arena_printf(&arena, "%s=1 (other threads)=1 ", name));
    ledger_release(&ledger);
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, defaults, 0, 2);
    tcase_add_test(tests, values);
    tcase_add_loop_test(tests, an_error_names_the_option, 0, COUNT_OF(bad_options));
    tcase_add_test(tests, patterns_select_classes);
    tcase_add_loop_test(tests, names_fold_and_no_count_is_lost, 0, 2);
    tcase_add_test(tests, a_long_name_is_never_cut);
}

int main(void)
{
    return run_suite("agent", add_tests);
}
