"""When something fails, the program goes on, earlier dumps stay whole, and the loss is reported.

Only some of the agent's allocations are made to fail. With BPROF_FAIL_EVERYWHERE set, one fails at
each place in the code, and a build with CPPFLAGS=-DARENA_CHUNK_BYTES=0 has the most places.
"""
import itertools
import os
import resource
import select
import signal
import socket

from control.faults import DISK_FULL, EVER, KILLED, NO_MEMORY, Faults
from control.live import (JAR, NARROW, UNIT, WITNESS, LiveCase, Process, classes, message, receive,
                          wait_until)
from harness import MAIN, TIMEOUT, ZERO, Dump, agent, classpath, each

EVERYWHERE = "BPROF_FAIL_EVERYWHERE" in os.environ
COMPLAINT = r"bprof: .*(memory|thread|cannot|nothing has been|matched no method).*\n"
NO_TICKS = "interval=100000"  # so that every run allocates in the same order
CAPPED = "the cap of memory= was reached"


class FaultCase(LiveCase):
    def setUp(self):
        super().setUp()
        self.faults = Faults(self)

    def faulty(self, *options, vm=MAIN):
        return self.puppet(agent(NARROW, *options), vm=vm, env=self.faults.env,
                           lifetime=(100 if EVERYWHERE else 5) * TIMEOUT)


class Allocations(FaultCase):
    def sweep(self, lasts):
        """Yields plans that fail one allocation, and if the fault `lasts` all later ones too."""
        number = 1
        for tries in itertools.count():
            self.plan = f"place {tries}" if EVERYWHERE else f"allocation {number}"
            yield self.faults(NO_MEMORY, EVER if EVERYWHERE else number, EVER if lasts else 1)
            if not self.faults.struck:
                return self.assertGreater(tries, 10)
            number += 1 + number // 3

    @staticmethod
    def counts(dump):
        """All but the loop in which Puppet waits for a thread."""
        return {key: n for key, n in dump.instructions.items() if ".await(" not in key[0]}

    def assert_right_or_named(self, dump, truth):
        self.assertEqual(truth.calls[UNIT], 10)
        wrong = {key[0] for key, _ in self.counts(dump).items() ^ self.counts(truth).items()}
        if wrong:
            named = dump.marked("inexact") | dump.skipped.keys()
            with self.subTest(self.plan):
                self.assertEqual({name for name in wrong - named
                                  if name.split(".")[0] not in named}, set(), dump.skipped)

    def cycle(self, puppet):
        """Returns a dump from before a stop and one from after, or none if a request failed."""
        def ask(verb, *flags):
            done = self.control(verb, puppet, *flags, status=None)
            if done.returncode:
                self.assertRegex(done.stderr, rf"\A{COMPLAINT}\Z", self.plan)
            return not done.returncode
        worked = [ask("start"), ask("reset")]
        puppet.do("work 10", "doze")
        self.assertEqual(puppet.ask("rest"), "1")
        worked += [ask("dump", "-o", "live.hprof"), ask("stop"), ask("dump", "-o", "out.hprof")]
        return [Dump(self.tmp / name) for name in ("live.hprof", "out.hprof") if all(worked)]

    def check_requests(self, vm, lasts, *options):
        puppet = self.faulty("doe=n", NO_TICKS, *options, vm=vm)
        self.plan = "no fault"
        self.cycle(puppet)
        truth = Dump(self.cycle(puppet)[0].path.rename(self.tmp / "truth.hprof"))
        for fault in self.sweep(lasts):
            before = puppet.stderr
            with fault:
                dumps = self.cycle(puppet)
            for dump in dumps if puppet.stderr == before else ():
                self.assert_right_or_named(dump, truth)
            self.control("stop", puppet)
        self.assertEqual(self.counts(self.cycle(puppet)[1]), self.counts(truth))
        self.assertRegex(puppet.stderr, rf"\A({COMPLAINT})*\Z")
        self.assert_unharmed(puppet)

    @each(MAIN, ZERO)
    def test_one_fails_in_a_request(self, vm):
        self.check_requests(vm, False)

    def test_all_fail_from_some_point_in_a_request(self):
        self.check_requests(MAIN, True, "cpu=times")

    def launch(self, *options):
        (self.tmp / "out.hprof").unlink(missing_ok=True)
        flag = agent(NARROW, NO_TICKS, "file=out.hprof", "verbose=n", *options)
        puppet = Process(self, [*MAIN.java, "-Xint", "-XX:+UseSerialGC", flag, "-cp",
                                classpath(classes(), JAR), "Puppet"], env=self.faults.env)
        output = puppet.child.communicate("work 10\ndoze\nrest\n")[0]
        return puppet.wait(), output, puppet.stderr

    def check_launches(self, lasts, *options):
        self.launch(*options)
        truth = Dump((self.tmp / "out.hprof").rename(self.tmp / "truth.hprof"))
        for fault in self.sweep(lasts):
            with fault:
                status, output, said = self.launch(*options)
            self.assertRegex(said, rf"\A({COMPLAINT})*\Z", self.plan)
            if said and status == 1 and not output:
                continue  # as after a bad option, the program has not begun
            self.assertEqual((status, output), (0, "ready\nok\nok\n1\n"), self.plan)
            if not said:
                self.assert_right_or_named(Dump(self.tmp / "out.hprof"), truth)

    def test_one_fails_between_launch_and_exit(self):
        self.check_launches(False, "cpu=times", "heap=sites", "monitor=y", "trace=Puppet.unit")

    def test_all_fail_from_some_point_until_the_exit(self):
        self.check_launches(True)


class Writing(FaultCase):
    def with_earlier_dump(self, *options):
        puppet = self.faulty("file=out.hprof", "verbose=n", *options)
        puppet.do("work 5", "Api.dump", "work 1")
        self.earlier = (self.tmp / "out.hprof").read_bytes()
        return puppet

    def assert_earlier_dump_stays(self, others="*"):
        """`others` is the pattern of files that may not be there."""
        self.assertEqual((self.tmp / "out.hprof").read_bytes(), self.earlier)
        self.assertEqual([path.name for path in self.tmp.glob(others)], ["out.hprof"])

    def test_a_full_disk(self):
        for format in "b", "a":
            puppet = self.with_earlier_dump(f"format={format}")
            with self.faults(DISK_FULL):
                self.refused("cannot write out.hprof: No space left", "dump", puppet)
                self.assertIn("No space left", puppet.ask("Api.dump"))
                self.assert_unharmed(puppet)
            self.assertRegex(puppet.stderr, r"\Abprof: cannot write out.hprof: No space left.*\n\Z")
            self.assert_earlier_dump_stays()

    def test_periodic_dumps_complain_once_and_go_on_when_there_is_room(self):
        puppet = self.faulty("file=out.hprof", "every=100ms", "doe=n")
        out = self.tmp / "out.hprof"
        wait_until(out.exists, out)
        with self.faults(DISK_FULL):
            wait_until(lambda: self.faults.calls >= 3, "three dumps")
            puppet.do("work 6")
            self.assertEqual(Dump(out).calls[UNIT], 0)
        wait_until(lambda: Dump(out).calls[UNIT] == 6, "a new dump")
        self.assert_unharmed(puppet)
        self.assertEqual(puppet.stderr.count("No space left"), 1)

    def test_a_limit_on_file_size(self):
        """Here it is the kernel that refuses."""
        puppet = self.with_earlier_dump()
        resource.prlimit(puppet.pid, resource.RLIMIT_FSIZE, (1000, 1000))
        self.assert_unharmed(puppet)
        self.assertIn("cannot write out.hprof: File too large", puppet.stderr)
        self.assert_earlier_dump_stays()

    def test_a_full_disk_under_the_command_costs_no_profile(self):
        puppet = self.with_earlier_dump()
        self.refused("cannot write /dev/full: No space left", "dump", puppet, "-o", "/dev/full")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 6)

    def test_a_kill_while_writing(self):
        puppet = self.with_earlier_dump()
        with self.faults(KILLED):
            self.refused("ended before it had answered", "dump", puppet)
        self.assertEqual(puppet.wait(), -signal.SIGKILL)
        self.assert_earlier_dump_stays("[!.]*")
        self.assertEqual(len(list(self.tmp.glob(".bprof-*.tmp"))), 1)
        self.assertEqual(Dump(self.tmp).calls[UNIT], 5)

    def test_a_kill_while_the_command_receives(self):
        puppet = self.with_earlier_dump()
        with self.faults(KILLED):
            self.refused("ended before it had answered", "dump", puppet, "-o", "out.hprof")
        self.assertEqual(puppet.wait(), -signal.SIGKILL)
        self.assert_earlier_dump_stays()

    def test_a_kill_while_the_listener_receives(self):
        listener = self.background("listen", "-o", "out.hprof", 0)
        address = listener.said(r"listening on (.*)\n")[1]
        puppet = self.faulty(f"net={address}", "file=/dev/null")
        puppet.do("work 5", "Api.dump")
        listener.said("wrote out.hprof")
        self.earlier = (self.tmp / "out.hprof").read_bytes()
        with self.faults(KILLED):
            puppet.tell("Api.dump")
            self.assertEqual(puppet.wait(), -signal.SIGKILL)
        listener.said("nothing saved from")
        self.assert_earlier_dump_stays()


class Links(LiveCase):
    def test_a_link_that_drops_in_mid_dump(self):
        server = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(TIMEOUT)
        address = f"127.0.0.1:{server.getsockname()[1]}"
        puppet = self.puppet(agent(NARROW, f"net={address}", "file=%n.hprof", "doe=n"))
        for number in 1, 2:
            puppet.do("work 7", "Api.dump")
            with server.accept()[0] as link:
                select.select([link], [], [], TIMEOUT)  # closing it unread is a reset
            puppet.said(f"cannot send the dump to {address}: .*; wrote .*/{number}.hprof")
        self.assert_unharmed(puppet)
        self.assertEqual([Dump(self.tmp / name).calls[UNIT] for name in self.files()], [7, 14])

    def test_a_client_that_goes_in_mid_dump(self):
        puppet = self.puppet(agent("doe=n"))
        puppet.do("work 8")
        with self.connect(self.channel_name(puppet)) as peer:
            peer.sendall(message(b"f"))
            receive(peer)
            self.assertEqual(peer.recv(1), b"P")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 8)
        self.assert_unharmed(puppet)


class Cap(LiveCase):
    def capped(self, *options, vm=MAIN):
        return self.puppet(agent("include=Puppet*:Hog*", "memory=1m", "doe=n", *options), WITNESS,
                           vm=vm)

    @each(MAIN, ZERO)
    def test_paths_are_folded_and_calls_stay_exact(self, vm):
        puppet = self.capped("cpu=times", vm=vm)
        self.assertEqual(puppet.ask("Hog.paths 14"), str(2 ** 14))
        dump = self.fetch(puppet)
        self.assertEqual(dump.skipped["(later call paths)"], CAPPED)
        edges = dump.totals("calls", lambda row: (row["caller"], row["callee"]), "calls")
        self.assertEqual([edges[pair] for pair in itertools.product(
            ("Hog.left(I)I", "Hog.right(I)I"), repeat=2)], [2 ** 13] * 2 + [2 ** 13 - 1] * 2)
        self.assert_unharmed(puppet)

    def test_threads_share_rows_and_counts_stay_exact(self):
        puppet = self.capped("thread=y")
        puppet.do("Hog.threads 300")
        dump = self.fetch(puppet)
        self.assertEqual(dump.skipped["(detail of threads and events)"], CAPPED)
        self.assertEqual(dump.calls[UNIT], 300)
        self.assert_unharmed(puppet)

    def test_later_classes_run_unchanged(self):
        puppet = self.capped()
        puppet.do("Hog.classes 3000", "work 9")
        dump = self.fetch(puppet)
        self.assertEqual((dump.skipped["(later classes)"], dump.calls[UNIT]), (CAPPED, 9))
        self.assert_unharmed(puppet)
