"""start, stop, reset and dump on a running VM: what is measured, and what is left behind."""
import os
import signal
import subprocess
import threading
from pathlib import Path

from control.live import (NARROW, NARROWLY, UNIT, WITNESS, LiveCase, message, receive, wait_until)
from harness import BPROF, JDKS, MAIN, TIMEOUT, VMS, ZERO, Dump, agent, each, jdk

OUTER, INNER = "Puppet.outer(I)I", "Puppet.inner(I)I"
SPIN, DOZE = "Puppet$Runner.spin()V", "Puppet$Runner.doze()V"
SOME = (jdk(8), MAIN, jdk(25), ZERO)


def counts(dump, method):
    """The counts of a method's instructions that ran, in the order of its code."""
    return [n for key, n in sorted(dump.instructions.items()) if key[0] == method]


class Phases(LiveCase):
    @each(*VMS)
    def test_only_what_runs_between_start_and_stop_counts(self, vm):
        puppet = self.puppet(vm=vm)
        self.assertEqual(self.state(puppet), "no agent")
        puppet.do("work 1")
        self.control("start", puppet, *NARROWLY)
        self.assertEqual(self.state(puppet), "measuring")
        puppet.do("work 20")
        self.control("stop", puppet)
        self.assertEqual(self.state(puppet), "stopped")
        puppet.do("work 300")
        self.assertEqual(counts(self.fetch(puppet), UNIT), [20] * 10)
        self.control("start", puppet)
        puppet.do("work 4000")
        self.assertEqual(counts(self.fetch(puppet), UNIT), [4020] * 10)
        self.control("reset", puppet)
        puppet.do("work 50000")
        self.assertEqual(puppet.finish(), (0, ""))
        self.assertEqual(counts(Dump(self.tmp / f"bprof-{puppet.pid}.hprof"), UNIT), [50000] * 10)

    def test_start_n_waits(self):
        puppet = self.puppet(agent("start=n", NARROW, "file=out.hprof"))
        puppet.do("work 5")
        self.assertEqual(self.state(puppet), "waiting")
        self.refused("nothing has been measured", "dump", puppet)
        self.control("start", puppet, "--cpu", "times")
        puppet.do("work 7")
        self.assertIn(f"the VM wrote {self.tmp}/out.hprof", self.control("dump", puppet).stderr)
        dump = Dump(self.tmp / "out.hprof")
        self.assertEqual(dump.calls[UNIT], 7)
        self.assertEqual({name.split(".")[0] for name in dump.bytecodes}, {"Puppet"})

    def test_a_vm_that_never_measured_writes_nothing(self):
        puppet = self.puppet(agent("start=n"))
        self.assert_unharmed(puppet)
        self.assertEqual((self.files(), puppet.stderr), ([], ""))

    @each(*SOME)
    def test_other_options_begin_a_new_profile(self, vm):
        puppet = self.puppet(vm=vm)
        self.control("start", puppet, *NARROWLY)
        puppet.do("work 3")
        self.refused("stop it first", "start", puppet, "--cpu", "times")
        self.control("stop", puppet)
        self.refused("interval", "start", puppet, "--interval", "soon")
        self.refused("absent/x", "start", puppet, "--file", "absent/x")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 3)
        self.control("start", puppet, *NARROWLY, "--cpu", "times")
        puppet.do("work 40")
        edges = self.fetch(puppet).totals("calls", lambda r: (r["caller"], r["callee"]), "calls")
        self.assertEqual(edges["Puppet.work(I)V", UNIT], 40)
        self.control("stop", puppet)
        self.control("start", puppet, "--include", "Puppet$Runner", "--cpu", "off")
        puppet.do("work 500", "doze")
        dump = self.fetch(puppet)
        self.assertEqual((dump.calls[UNIT], dump.calls[DOZE]), (0, 1))
        self.assert_unharmed(puppet)

    def test_the_exit_leaves_an_earlier_phase_alone(self):
        puppet = self.puppet(agent(NARROW))
        puppet.do("work 6")
        self.control("dump", puppet)
        self.control("reset", puppet)
        puppet.do("work 2")
        self.assert_unharmed(puppet)
        self.assertEqual([Dump(self.tmp / f"bprof-{puppet.pid}{number}.hprof").calls[UNIT]
                          for number in ("", ".1")], [6, 3])  # one more shows it unharmed

    def test_dumps_go_to_the_client(self):
        (self.tmp / "vm").mkdir()
        puppet = self.puppet(agent(NARROW), cwd=self.tmp / "vm")
        puppet.do("work 6")
        for _ in range(2):
            self.control("dump", puppet)
        self.assertEqual(self.files(), [f"bprof-{puppet.pid}.1.hprof", f"bprof-{puppet.pid}.hprof",
                                        "vm"])
        piped = subprocess.run([BPROF, "dump", str(puppet.pid), "-o", "-"], capture_output=True,
                               timeout=TIMEOUT, check=True)
        (self.tmp / "piped").write_bytes(piped.stdout)
        self.assertEqual((Dump(self.tmp / "piped").calls[UNIT], piped.stderr), (6, b""))
        self.control("dump", puppet, "-o", "é, 100%p.html")
        self.assertIn("<html", (self.tmp / "é, 100%p.html").read_text().lower())
        self.refused("cannot write absent/x", "dump", puppet, "-o", "absent/x")
        self.assertEqual((list((self.tmp / "vm").iterdir()), puppet.stderr), ([], ""))

    def test_a_relative_file_is_the_clients(self):
        (self.tmp / "50%p").mkdir()
        puppet = self.puppet()
        self.control("start", puppet, *NARROWLY, "--file", "x-%n", cwd=self.tmp / "50%p")
        self.assert_unharmed(puppet)
        self.assertEqual(Dump(self.tmp / "50%p" / "x-1").calls[UNIT], 1)


class RunningThreads(LiveCase):
    def assert_consistent(self, dump, threads):
        """At most `threads` can be between two instructions of a straight run."""
        self.assertEqual(dump.marked("inexact"), set())
        load, call, *_, back = counts(dump, OUTER)
        first, *_ = inner = counts(dump, INNER)
        self.assertEqual(dump.calls[OUTER], load)
        chain = [load, call, first, inner[3], inner[-1], back]
        self.assertEqual(chain, sorted(chain, reverse=True))
        self.assertLessEqual(load - back, threads)

    @each(*VMS)
    def test_dumps_are_exact_while_threads_run(self, vm):
        puppet = self.puppet(agent(NARROW), vm=vm)
        puppet.do("spin", "spin", "spin", "lap")
        before = 0
        for _ in range(4):
            dump = self.fetch(puppet)
            self.assert_consistent(dump, 3)
            self.assertGreater(dump.calls[OUTER], before)
            before = dump.calls[OUTER]
            puppet.do("lap")
        laps = int(puppet.ask("rest"))
        self.assertEqual(counts(self.fetch(puppet), OUTER), [laps] * 5)

    @each(*SOME)
    def test_a_reset_splits_a_frame_exactly(self, vm):
        puppet = self.puppet(agent(NARROW, "file=%n.hprof"), vm=vm)
        puppet.do("doze", "Api.available")
        puppet.ask("rest")
        whole = self.fetch(puppet).instructions
        self.control("reset", puppet)
        puppet.do("doze")
        wait_until(lambda: "invokevirtual" in
                   [key[2] for key in self.fetch(puppet).instructions if key[0] == DOZE], "wait()")
        first = self.fetch(puppet).instructions
        self.control("reset", puppet)
        puppet.ask("rest")
        second = self.fetch(puppet).instructions
        self.assertEqual({key: n for key, n in (first + second).items() if key[0] == DOZE},
                         {key: n for key, n in whole.items() if key[0] == DOZE})

    @each(*VMS)
    def test_frames_older_than_a_start_are_named_and_those_older_than_a_stop_go_on(self, vm):
        puppet = self.puppet(vm=vm)
        puppet.do("spin", "doze")
        self.control("start", puppet, *NARROWLY)
        puppet.do("lap")
        dump = self.fetch(puppet)
        for method in SPIN, DOZE:
            self.assertIn("already running", dump.skipped[method])
            self.assertNotIn(method, dump.bytecodes)
        self.assertGreater(dump.calls[OUTER], 0)
        puppet.ask("rest")

        puppet.do("spin", "doze")
        self.control("stop", puppet)
        stopped = self.fetch(puppet).instructions
        puppet.do("lap")
        self.assertEqual(self.fetch(puppet).instructions, stopped)
        self.control("start", puppet, *NARROWLY, "--cpu", "times")
        puppet.do("lap")
        puppet.ask("rest")
        self.assertGreater(self.fetch(puppet).calls[OUTER], 0)
        self.assert_unharmed(puppet)


class Restoring(LiveCase):
    @each(*JDKS)
    def test_stop_restores_the_classes_and_one_refusal_costs_only_that_class(self, vm):
        puppet = self.puppet(WITNESS, vm=vm)
        self.assertEqual(puppet.ask("Witness.stubborn 2"), "4")

        def sizes():
            return [int(puppet.ask(f"Witness.size {name}"))
                    for name in ("Puppet", "Witness", "java.util.Vector", "java.lang.Integer")]
        original = sizes()
        everything = () if vm is MAIN else ("--include", "Puppet*:Witness*:java.util.V*:*.Integer")
        self.control("start", puppet, *everything)
        for before, during in zip(original, sizes()):
            self.assertGreater(during, before)
        puppet.do("work 9")
        self.assertEqual(puppet.ask("Witness.stubborn 3"), "6")
        self.control("stop", puppet)
        self.assertEqual(sizes(), original)
        dump = self.fetch(puppet)
        self.assertEqual(dump.calls[UNIT], 9)
        self.assertEqual([name for name, why in dump.skipped.items() if "refused" in why],
                         ["Witness$Stubborn"])
        self.assert_unharmed(puppet)

    @each(MAIN, jdk(25))
    def test_cycles_leak_nothing(self, vm):
        puppet = self.puppet(WITNESS, "-Xint", "-XX:+UseSerialGC", vm=vm)
        proc = Path(f"/proc/{puppet.pid}")

        def cycles(count):
            for i in range(count):
                self.control("start", puppet, *NARROWLY, "--cpu", ("samples", "times")[i % 2],
                             "--every", "1h", "--doe", "n")
                puppet.do("work 100", "spin")
                puppet.ask("rest")
                self.control("reset", puppet)
                puppet.do("work 10")
                self.control("stop", puppet)
                dump = self.fetch(puppet)
            self.assertEqual(dump.calls[UNIT], 10)
            return int(puppet.ask("Witness.memory"))

        def handles():
            return [len(os.listdir(proc / name)) for name in ("fd", "task")]
        # The VM's pools grow in rare steps, whereas a leak shows in every round.
        memory, before = [cycles(6)], handles()
        while len(memory) < 3 or not 0 <= memory[-1] - memory[-2] < 6 * 512:
            self.assertLess(len(memory), 30, memory)
            memory.append(cycles(6))
        wait_until(lambda: all(now <= then for now, then in zip(handles(), before)),
                   f"no more descriptors and threads than {before}")


class Exiting(LiveCase):
    @each(*SOME)
    def test_exit_among_requests(self, vm):
        puppet = self.puppet(agent(NARROW, "file=last.hprof", "verbose=n"), vm=vm)
        puppet.do("work 8", "spin")
        failures, served = [], threading.Semaphore(0)

        def pester(*verbs):
            while puppet.child.returncode is None:
                for verb in verbs:
                    flags = ("-o", "racing.hprof") if verb == "dump" else ()
                    done = self.control(verb, puppet, *flags, status=None)
                    served.release()
                    if done.returncode:
                        return failures.append((done.returncode, done.stderr))
        threads = [threading.Thread(target=pester, args=verbs)
                   for verbs in (["stop", "start"], ["dump"], ["status"])]
        for thread in threads:
            thread.start()
        for _ in range(12):
            served.acquire(timeout=TIMEOUT)
        puppet.tell("exit 7")
        # Its id stays taken until it is waited for, so no request can reach another process.
        for thread in threads:
            thread.join()
        self.assertEqual((puppet.wait(), puppet.stderr), (7, ""))
        for status, text in failures:
            self.assertEqual(status, 2)
            self.assertRegex(text, r"\Abprof: .*(exiting|ending|ended|no process).*\n\Z")
        self.assertEqual(Dump(self.tmp / "last.hprof").calls[UNIT], 8)

    @each(*SOME)
    def test_attach_gets_the_last_profile(self, vm):
        puppet = self.puppet(vm=vm)
        client = self.attach(puppet, *NARROWLY, "-o", "out.hprof")
        puppet.do("work 11")
        puppet.tell("exit 5")
        self.assertEqual((puppet.wait(), client.wait()), (5, 0))
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 11)
        self.assertIn("the VM is ending", client.stderr)

    def test_stalled_clients_hold_up_neither_requests_nor_the_exit(self):
        puppet = self.puppet(agent("file=last.hprof"))
        puppet.do("work 2", "child echo ok")
        name = self.channel_name(puppet)
        silent, halfway, deaf = (self.connect(name) for _ in range(3))
        halfway.sendall(message(b"s", b"cpu=off")[:-2])
        deaf.sendall(message(b"f"))
        self.assertEqual(receive(deaf), (b"K", b"bprof 1"))
        self.assertEqual(deaf.recv(1), b"P")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 2)
        self.assertEqual(puppet.finish(), (0, ""))
        self.assertEqual(Dump(self.tmp / "last.hprof").calls[UNIT], 2)


class Attaching(LiveCase):
    def test_the_heap_of_a_vm_that_ends_goes_beside_the_profile(self):
        puppet = self.puppet()
        client = self.attach(puppet, *NARROWLY, "--heap", "dump", "-o", "phase.hprof")
        self.assert_unharmed(puppet)
        self.assertEqual(client.wait(), 0)
        self.assertEqual(self.files(), ["phase.heap.hprof", "phase.hprof"])

    def test_for_a_time(self):
        puppet = self.puppet()
        puppet.do("spin")
        done = self.control("attach", puppet, "-d", "50ms", *NARROWLY, "-o", "page.html")
        self.assertRegex(done.stderr, r"(?s)\nPuppet\n.*bprof: wrote page.html\n\Z")
        self.assertEqual(self.state(puppet), "stopped")
        self.assert_unharmed(puppet)
        self.assertEqual((self.files(), puppet.stderr), (["page.html"], ""))

    def test_ctrl_c_dumps_and_stops_and_each_attach_stands_alone(self):
        puppet = self.puppet()
        for name, calls, flags in ((".hprof", 12, ("--exclude", "Puppet", *NARROWLY)),
                                   (".1.hprof", 30, NARROWLY), (".2.hprof", 400, NARROWLY),
                                   (".3.hprof", 5, ())):
            client = self.attach(puppet, *flags)
            puppet.do(f"work {calls}")
            client.kill(signal.SIGINT)
            self.assertEqual((client.wait(), self.state(puppet)), (0, "stopped"))
            dump = Dump(self.tmp / f"bprof-{puppet.pid}{name}")
            self.assertEqual(dump.calls[UNIT], 0 if "--exclude" in flags else calls)
        self.assertEqual(dump.calls["java.lang.Integer.parseInt(Ljava/lang/String;)I"], 1)

    def test_if_the_client_is_killed_the_vm_stops_and_keeps_the_profile(self):
        puppet = self.puppet()
        client = self.attach(puppet, *NARROWLY)
        puppet.do("work 13")
        client.kill(signal.SIGKILL)
        wait_until(lambda: self.state(puppet) == "stopped", "the stop")
        self.assert_unharmed(puppet)
        self.assertEqual(Dump(self.tmp / f"bprof-{puppet.pid}.hprof").calls[UNIT], 13)

    def test_a_profile_under_way_is_left_running(self):
        puppet = self.puppet(agent(NARROW))
        puppet.do("work 14")
        done = self.control("attach", puppet, "-d", "1ms", "-o", "out.hprof")
        self.assertIn("measuring already", done.stderr)
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 14)
        self.assertEqual(self.state(puppet), "measuring")

    def test_a_failed_export_keeps_the_dump(self):
        puppet = self.puppet()
        client = self.attach(puppet, *NARROWLY, "-o", "page.html")
        puppet.do("work 15")
        (self.tmp / "page.html").mkdir()
        client.kill(signal.SIGTERM)
        self.assertEqual(client.wait(), 2)
        self.assertIn("the dump is in page.html.hprof", client.stderr)
        self.assertEqual(Dump(self.tmp / "page.html.hprof").calls[UNIT], 15)

    def test_bad_arguments_leave_the_vm_alone(self):
        puppet = self.puppet()
        for cause, flags in {"-d takes": "-d soon", "not '0s'": "-d 0s", "write no/x": "-o no/x",
                             "--cpu takes": "--cpu fast", "use bprof start": "--every 1s",
                             "also '2'": "2", "absent.so: No such": "--agent absent.so"}.items():
            self.refused(cause, "attach", puppet, *flags.split())
        for verb in "stop", "reset", "dump":
            self.refused("has no agent", verb, puppet)
        self.assertFalse(Path(f"/tmp/.java_pid{puppet.pid}").exists())
        self.assert_unharmed(puppet)
