"""cpu=samples on real VMs. The programs use set amounts of CPU time, so load does not matter."""
import collections
import json
import os
import re
import shutil
import unittest
import zipfile

from harness import (BUILD, JDKS, LOOM, MAIN, VM_TESTS, VMS, ZERO, Case, agent, each, javac, jdk,
                     need, need_command, run)

SOURCES = VM_TESTS / "sampled"
MS = 1000000
LIGHT, HEAVY, SPIN = "Scenes.light()V", "Scenes.heavy()V", "Work.spin(I)V"
FAST = "interval=1"


def classes():
    return javac(*sorted(SOURCES.glob("*.java")))


def library():
    return need(BUILD / "tests" / "vm" / ".libs" / "libsampled.so")


def scene(name):
    return f"-Djava.library.path={library().parent}", "-cp", classes(), "Scenes", name


def column(dump, view, key, name, *flags):
    sums = collections.Counter()
    for row in dump.rows(view, *flags):
        sums[key(row)] += int(row[name] or 0)
    return sums


def methods(dump, name="total_ns", *flags):
    return column(dump, "methods", lambda row: row["method"], name, *flags)


def threads(dump, name="self_ns", key="thread"):
    return column(dump, "threads", lambda row: row[key], name)


def lines_marked(mark):
    text = (SOURCES / "Work.java").read_text().split("\n")
    return {number for number, line in enumerate(text, 1) if line.endswith(mark)}


class OutOfRange(AssertionError):
    """A sampled figure is off, which chance or a busy kernel's missing ticks can cause."""


class SamplingCase(Case):
    def facts(self, dump):
        return json.loads(self.bprof("report", "--view", "threads", "--format", "json",
                                     dump.path).stdout)

    def _callTestMethod(self, method):
        """A sampled figure gets three tries. Any other failure is final."""
        for _ in range(2):
            try:
                return method()
            except OutOfRange as miss:
                print(f"again          {self.id()}: {miss}", flush=True)
        return method()

    def assert_near(self, value, expected, margin=0.25):
        if abs(value - expected) > expected * margin:
            raise OutOfRange(f"{value} is not within {margin:.0%} of {expected}")

    def assert_few_lost(self, dump):
        lost, total = methods(dump)["(vm).[lost]"], sum(threads(dump).values())
        if lost >= 0.1 * total:
            raise OutOfRange(f"{lost} of {total} were lost")


class Shares(SamplingCase):
    @each(*VMS)
    def test_time_goes_to_the_busy_and_none_to_a_thread_idle_in_epoll(self, vm):
        dump = self.profile(*scene("split"), vm=vm)
        total, by_thread = methods(dump), threads(dump)
        self.assert_near(total[HEAVY], 600 * MS)
        self.assert_near(total[LIGHT], 200 * MS)
        self.assert_near(by_thread["helper"], 200 * MS)
        self.assertEqual(methods(dump, "total_ns", "--thread", "helper")[HEAVY], 0)
        waits = [ns for name, ns in total.items() if re.search(r"EPoll\w*\.\w*[wW]ait", name)]
        self.assertLess(sum(waits), 30 * MS)
        self.assertEqual([name for name in total if "Bprof" in name], [])
        self.assert_few_lost(dump)

    @each(*JDKS)
    def test_a_loop_without_safepoints_is_seen_at_its_original_lines(self, vm):
        for count in "count=y", "count=n":
            dump = self.profile(*scene("deep"), vm=vm, options=[count, FAST])
            total = column(dump, "lines", lambda row: (row["method"], int(row["line"] or 0)),
                           "total_ns")
            self.assert_near(sum(total[SPIN, line] for line in lines_marked("the loop")), 200 * MS)
            self.assert_near(sum(total["Work.burn(D)V", line] for line in lines_marked("the call")),
                             200 * MS)

    @each(*JDKS)
    def test_tiny_calls_and_long_ones_get_the_time_that_the_clock_gives_them(self, vm):
        dump = self.profile("-cp", classes(), "Shares", 1500, vm=vm, options=["count=n", FAST])
        total = methods(dump)
        for part, ns in (line.split() for line in dump.process.stdout.splitlines()):
            self.assertAlmostEqual(total[f"Shares.{part}(J)J"], int(ns), delta=180 * MS, msg=part)
        self.assert_few_lost(dump)

    @each(MAIN, MAIN.having("g1", "-XX:+UseG1GC"))
    def test_the_vms_threads_have_kinds_and_all_adds_up_to_the_process(self, vm):
        dump = self.profile("-Xmx64m", *scene("litter"), vm=vm)
        kinds = threads(dump, key="kind")
        self.assertGreater(min(kinds["gc"], kinds["jit"], kinds["program"]), 0)
        self.assertIn("C1 CompilerThread", threads(dump))
        process = int(dump.process.stdout) * 1000 * MS // os.sysconf("SC_CLK_TCK")
        self.assert_near(sum(kinds.values()) + self.facts(dump)["probe_ns"], process, 0.15)
        self.assertTrue(any(re.match(r"libjvm\.so\.\w", name) for name in methods(dump)))

    def test_threads_shorter_than_the_interval_have_stacks_and_share_rows(self):
        dump = self.profile(*scene("brief"))
        self.assert_near(methods(dump)["Scenes.brief()V"], 700 * MS, 0.4)
        members = threads(dump, "threads")
        self.assertEqual(sum(n for name, n in members.items() if name.startswith("brief-")), 600)
        self.assertLess(len(members), 250)

    @each(MAIN, ZERO)
    def test_wall_time_includes_waiting(self, vm):
        total = methods(self.profile(*scene("nap"), vm=vm, options=["event=wall"]))
        self.assertGreater(total["Scenes.nap()V"], 500 * MS)
        self.assertGreater(total[LIGHT], 150 * MS)
        self.assertLess(sum(ns for name, ns in total.items() if "CleanerImpl.run" in name), 50 * MS)
        self.assertLess(methods(self.profile(*scene("nap"), vm=vm))["Scenes.nap()V"], 50 * MS)

    def test_samples_are_joined_to_bound_memory_and_keep_their_weight(self):
        dump = self.profile(*scene("crowd"), options=["event=wall", FAST, "count=n"])
        self.assertGreater(threads(dump)["idle"], 300 * 500 * MS)
        self.assertLess(dump.path.stat().st_size, 2500000)

    def test_cpu_off_takes_no_samples(self):
        dump = self.profile(*scene("deep"), options=["cpu=off"])
        self.assertEqual({row["self_ns"] for row in dump.rows("methods")}, {""})


class Stacks(SamplingCase):
    def deepest(self, vm, *options):
        dump = self.profile("-Xss16m", *scene("deep"), vm=vm, options=options)
        return max(int(row["depth"]) for row in dump.rows("tree")), methods(dump)

    @each(MAIN, ZERO)
    def test_stacks_are_whole_unless_depth_says_otherwise(self, vm):
        depth, total = self.deepest(vm)
        self.assertGreater(depth, 3000)
        self.assertGreater(total["Scenes.main([Ljava/lang/String;)V"], 150 * MS)
        depth, total = self.deepest(vm, "depth=3")
        self.assertEqual(depth, 3)
        self.assertGreater(total[SPIN], 100 * MS)

    def test_outer_totals_stay_right_when_the_tree_is_full(self):
        total = methods(self.profile("-Xss16m", *scene("fold"), options=[FAST, "count=n"]))
        self.assertGreater(total["(vm).[folded]"], 0)
        self.assert_near(total[HEAVY], 600 * MS)
        self.assertGreaterEqual(total["Scenes.fillTree()V"], total["(vm).[folded]"])

    def test_a_library_whose_file_is_replaced_keeps_its_exported_names(self):
        copy = shutil.copy(library(), self.tmp)
        total = methods(self.profile(*scene("replaceLibrary"), copy, options=["count=n"]))
        self.assert_near(total["libsampled.so.Java_Scenes_exportedLoop"], 300 * MS)

    def test_native_code_shows_by_symbol_under_its_java_caller(self):
        total = methods(self.profile(*scene("burnInC")))
        self.assert_near(total["Scenes.burnInC(I)V"], 300 * MS)
        self.assert_near(sum(ns for name, ns in total.items()
                             if name.startswith("libsampled.so.private_loop")), 300 * MS)

    @each(*JDKS)
    def test_an_unloaded_class_keeps_its_name(self, vm):
        for count in "count=y", "count=n":
            dump = self.profile("-cp", classes(), "Storm", classes(), vm=vm, options=[count])
            total = methods(dump)
            self.assertEqual(dump.process.stdout, "unloaded\n")
            self.assertGreater(total["Storm$Guest.applyAsInt(I)I"],
                               0.5 * total["Storm.main([Ljava/lang/String;)V"])

    @each(MAIN, jdk(8), jdk(25))
    def test_a_class_that_another_agent_redefines_has_its_new_lines(self, vm):
        source, jar = self.tmp / "Work.java", self.tmp / "agent.jar"
        source.write_text("\n" * 100 + (SOURCES / "Work.java").read_text().replace(
            "long x = sink;", "long x = sink * sink + trips;"))
        with zipfile.ZipFile(jar, "w") as archive:
            archive.writestr("META-INF/MANIFEST.MF",
                             "Premain-Class: Scenes\nCan-Redefine-Classes: true\n")
        dump = self.profile(f"-javaagent:{jar}", *scene("redefine"), javac(source) / "Work.class",
                            vm=vm)
        total = column(dump, "lines", lambda row: (row["method"], int(row["line"] or 0)),
                       "total_ns")
        for shift, ms in (0, 200), (100, 600):
            self.assert_near(sum(total[SPIN, line + shift] for line in lines_marked("the loop")),
                             ms * MS, 0.4)

    @each(*LOOM)
    def test_a_virtual_thread_that_has_slept_has_its_outer_frames_or_a_label(self, vm):
        hopping = javac(VM_TESTS / "loom" / "Hopping.java", release=21)
        dump = self.profile("-Djdk.virtualThreadScheduler.parallelism=2", "-cp", hopping, "Hopping",
                            3, 10, vm=vm, options=[FAST])
        total = methods(dump, "total_ns", "--thread", "(virtual threads and their carriers)")
        work, outer = total["Hopping.work(I)V"], total["Hopping.outer(I)V"]
        self.assertGreater(outer, 0.3 * work)
        self.assertGreaterEqual(outer + total["(vm).[parked frames]"], 0.95 * work)
        self.assertGreater(work, 0.5 * sum(methods(dump, "self_ns").values()) - 200 * MS)


class Politeness(SamplingCase):
    @each(*JDKS)
    def test_deoptimising_collecting_unloading_and_overflowing(self, vm):
        dump = self.profile("-cp", classes(), "Storm", classes(), 20, vm=vm, options=[FAST])
        self.assertEqual((dump.process.stdout, dump.process.stderr), ("calm\n", ""))
        self.assertGreater(methods(dump)["Storm.recurse(I)I"], 0)
        self.assert_few_lost(dump)

    @each(*LOOM)
    def test_many_short_virtual_threads(self, vm):
        hopping = javac(VM_TESTS / "loom" / "Hopping.java", release=21)
        dump = self.profile("-cp", hopping, "Hopping", 10000, 3, vm=vm, options=[FAST, "count=n"])
        self.assertEqual((dump.process.stdout, dump.process.stderr), ("done\n", ""))
        self.assertGreater(threads(dump)["(virtual threads and their carriers)"], 0)

    def test_system_calls_are_not_interrupted_and_errno_is_kept(self):
        for event in "cpu", "wall", "context-switches":
            dump = self.profile(*scene("pollInC"), options=[FAST, f"event={event}", "count=n"])
            self.assertEqual(dump.process.stdout, "0\n", event)

    def test_a_program_that_takes_our_signal_keeps_it_and_is_still_sampled(self):
        dump = self.profile(*scene("takeSignals"), options=["count=n"])
        self.assertLess(int(dump.process.stdout), 30)
        self.assertGreater(methods(dump)[HEAVY], 300 * MS)

    def test_a_program_that_resets_our_signal_lives(self):
        self.assertIn("main", threads(self.profile(*scene("resetSignals"), options=["count=n"])))

    def test_a_small_signal_stack_is_not_overrun(self):
        dump = self.profile(*scene("smallSignalStack"), options=["count=n"])
        if dump.process.stdout != "true\n":
            raise unittest.SkipTest("this machine has no signal stacks of 8 KB")
        times = methods(dump)  # on a busy machine, the kernel can leave the end without a tick
        self.assertGreater(times["(vm).[lost]"], 0)
        self.assertGreater(times["(vm).[lost]"] + times["(vm).[unsampled]"], 150 * MS)

    @each(MAIN, jdk(8))
    def test_native_code_can_work_on_after_the_vm_has_exited(self, vm):
        dump = self.profile(*scene("workUntilExit"), vm=vm, options=["count=n"])
        self.assertGreater(methods(dump)["Scenes.workUntilExit()V"], 0)

    def test_time_with_signals_blocked_shows_as_unsampled(self):
        total = methods(self.profile(*scene("blockSignals"), options=["count=n"]))
        self.assert_near(total["(vm).[unsampled]"], 800 * MS)

    @each(*VMS)
    def test_the_program_sees_no_thread_of_ours_and_none_is_in_the_profile(self, vm):
        dump = self.profile(*scene("threads"), vm=vm, options=["count=n"])
        self.assertEqual(dump.process.stdout, self.java(*scene("threads"), vm=vm).stdout)
        self.assertEqual([name for name in threads(dump) if "bprof" in name], [])

    def test_the_default_needs_no_perf_events_and_says_what_it_used(self):
        log = self.tmp / "calls"
        trace = need_command("strace"), "-f", "-o", log, "-e", "trace=perf_event_open,timer_create"
        if run(*trace, "true", status=None).returncode:
            raise unittest.SkipTest("strace may not trace here")
        run(*trace, *MAIN.java, agent("count=n,doe=n"), *scene("threads"), cwd=self.tmp)
        self.assertIn("timer_create", log.read_text())
        self.assertNotIn("perf_event_open", log.read_text())

    def test_the_mechanism_is_on_record(self):
        self.assertIn("timers", self.facts(self.profile(*scene("threads")))["mechanism"])
        self.assertIn("JVMTI", self.facts(self.profile(*scene("threads"), vm=ZERO))["mechanism"])


class Events(SamplingCase):
    def sample(self, event, name, *options, **how):
        dump = self.profile(*scene(name), options=[f"event={event}", "count=n", *options], **how)
        if dump.process.stderr:
            raise unittest.SkipTest(dump.process.stderr.strip())
        self.assertEqual(self.facts(dump)["event"], event)
        return dump

    def assert_pages_found(self, dump):
        total = methods(dump, "total_events")
        self.assertGreater(total["Scenes.touchPages()V"], 20)  # with huge pages, one per 2 MB
        self.assertGreater(total["Scenes.touchPages()V"],
                           0.5 * (total["Scenes.main([Ljava/lang/String;)V"] - 1000))

    def test_page_faults(self):
        self.assert_pages_found(self.sample("page-faults", "pages", "interval=3"))

    def test_page_faults_in_user_code_only_when_sigtrap_is_in_use(self):
        shell = self.tmp / "bin" / "java"
        shell.parent.mkdir()
        shell.write_text(f"#!/bin/sh\ntrap '' TRAP\nexec '{MAIN.tool('java')}' \"$@\"\n")
        shell.chmod(0o755)
        vm = type(MAIN)("trapping", MAIN.version, self.tmp)
        dump = self.sample("page-faults", "pages", "interval=3", vm=vm)
        self.assertIn("user code only", self.facts(dump)["mechanism"])
        self.assert_pages_found(dump)

    def test_context_switches_have_kernel_frames_under_the_java_caller(self):
        total = methods(self.sample("context-switches", "pollInC"), "total_events")
        self.assertGreater(total["Scenes.pollInC(I)I"], 250)
        self.assertGreater(max(n for name, n in total.items() if name.startswith("kernel.")), 250)

    def test_without_a_pmu_one_line_says_so_and_cpu_time_is_sampled(self):
        dump = self.profile(*scene("deep"), options=["event=cycles", "interval=5000000"])
        if not dump.process.stderr:
            self.assertGreater(methods(dump, "total_events")[SPIN], 0)
            return
        self.assertRegex(dump.process.stderr, r"\Abprof: event=cycles [^\n]*CPU time[^\n]*\n\Z")
        self.assert_near(methods(dump)["Scenes.descend(I)V"], 200 * MS)


class BadOptions(Case):
    def test_bad_values_and_combinations_name_the_option(self):
        for options in ("cpu=yes", "event=cache", "interval=0", "interval=-1", "interval=1.5",
                        "interval=3600001", "depth=-1", "depth=99999999999", "natives=1", "trace=",
                        "depth=3,cpu=off", "event=wall,cpu=times", "cpu=old,format=b"):
            with self.subTest(options):
                done = self.java(agent(options), "-version", status=1)
                self.assertRegex(done.stderr,
                                 rf"\Abprof: [^\n]*{options.partition('=')[0]}=[^\n]*\n\Z")
