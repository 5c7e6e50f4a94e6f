"""Dumps that nobody fetches: on signals, on a timer, and over the network."""
import os
import signal
import socket
import struct

from control.live import NARROW, NARROWLY, UNIT, LiveCase, wait_until
from harness import BPROF, CVM, MAIN, TIMEOUT, VMS, Dump, agent, each


class DeliveryCase(LiveCase):
    def holds(self, path, calls):
        """Waits until the dump at `path` has that many calls."""
        wait_until(lambda: path.exists() and Dump(path).calls[UNIT] == calls, f"{calls} in {path}")


class Signals(DeliveryCase):
    @each(*VMS, CVM)
    def test_sigquit_dumps_and_the_vm_goes_on(self, vm):
        puppet = self.puppet(agent(NARROW, "file=%n.hprof", vm=vm), vm=vm)
        puppet.do("work 31")
        puppet.kill(signal.SIGQUIT)
        puppet.said("wrote 1.hprof")
        puppet.tell("work 1")
        self.assertEqual(puppet.finish()[0], 0)
        self.assertEqual([Dump(self.tmp / name).calls[UNIT] for name in self.files()], [31, 32])

    @each(MAIN.having("xrs", "-Xrs"), CVM)
    def test_a_signal_that_the_vm_does_not_catch_still_dumps_and_kills(self, vm):
        for number in signal.SIGTERM, signal.SIGINT, signal.SIGHUP:
            puppet = self.puppet(agent(NARROW, f"file={number}.hprof", vm=vm), vm=vm)
            puppet.do("work 32", "spin")
            puppet.kill(number)
            self.assertEqual(puppet.wait(), -number)
            self.assertEqual(Dump(self.tmp / f"{number}.hprof").calls[UNIT], 32)

    @each(MAIN, MAIN.having("xrs", "-Xrs"), CVM)
    def test_attach_gets_its_dump_when_the_vm_is_terminated(self, vm):
        puppet = self.puppet(agent(NARROW, "start=n", vm=vm), vm=vm)
        client = self.attach(puppet, "-o", "out.hprof")
        puppet.do("work 37")
        puppet.kill(signal.SIGTERM)
        self.assertEqual(puppet.wait(), 128 + signal.SIGTERM if vm is MAIN else -signal.SIGTERM)
        self.assertEqual(client.wait(), 0)
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 37)


class Periods(DeliveryCase):
    def test_after_sigkill_the_last_dump_is_whole(self):
        (self.tmp / "out.hprof").write_text("somebody else's")
        puppet = self.puppet(agent(NARROW, "every=100ms", "file=out.hprof", "force=n"))
        puppet.do("work 33", "spin")
        self.holds(self.tmp / "out.1.hprof", 33)
        puppet.do("work 1")
        self.holds(self.tmp / "out.1.hprof", 34)
        puppet.kill(signal.SIGKILL)
        puppet.wait()
        self.assertEqual((self.files(), puppet.stderr), (["out.1.hprof", "out.hprof"], ""))
        self.assertEqual(Dump(self.tmp / "out.1.hprof").calls[UNIT], 34)
        self.assertEqual((self.tmp / "out.hprof").read_text(), "somebody else's")

    def test_keep(self):
        for pattern, name in ("a-%n.hprof", "a-{}.hprof"), ("b.hprof", "b.{}.hprof"):
            puppet = self.puppet(agent(NARROW, "every=100ms", "keep=2", f"file={pattern}", "doe=n"))

            def numbers():
                return sorted(int(file[2:-6]) for file in self.files() if file[0] == name[0])
            wait_until(lambda: max(numbers(), default=0) >= 5, "five dumps")
            self.assertEqual(puppet.finish(), (0, ""))
            older, newer = numbers()
            self.assertEqual(older + 1, newer)
            self.assertTrue(Dump(self.tmp / name.format(newer)).calls)

    def test_the_dump_after_a_stop_holds_everything(self):
        puppet = self.puppet(agent("start=n", NARROW))
        self.control("start", puppet, "--every", "200ms", "--file", "out.hprof")
        puppet.do("work 35")
        self.control("stop", puppet)
        self.holds(self.tmp / "out.hprof", 35)

    def test_bprof_run_counts_a_periodic_run_once_and_survives_sigkill(self):
        (tmp := self.tmp / "tmp").mkdir()
        command = (BPROF, "run", *NARROWLY, "--every", "100ms", "-o", "out.hprof", "--")
        puppet = self.puppet(prefix=command, env={**os.environ, "TMPDIR": str(tmp)})
        puppet.do("work 36")
        wait_until(lambda: any(Dump(path).calls[UNIT] for path in tmp.glob("*/[0-9]*")),
                   "a periodic dump")
        puppet.tell("child kill -KILL $PPID")
        self.assertEqual(puppet.wait(), -signal.SIGKILL)
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 36)


class Network(DeliveryCase):
    def listener(self, *flags):
        listener = self.background("listen", *flags, 0)
        return listener, listener.said(r"listening on (127\.0\.0\.1:\d+)\n")[1]

    def own_port(self):
        server = self.enterContext(socket.socket())
        server.bind(("127.0.0.1", 0))
        server.settimeout(TIMEOUT)
        return server, f"127.0.0.1:{server.getsockname()[1]}"

    def test_dumps_reach_the_listener(self):
        (self.tmp / "vm").mkdir()
        listener, address = self.listener("-o", "%n.hprof")
        puppet = self.puppet(agent(NARROW, f"net={address}"), cwd=self.tmp / "vm")
        puppet.do("work 41")
        self.control("dump", puppet, status=None)
        listener.said("wrote 1.hprof")
        self.assert_unharmed(puppet)
        listener.said("wrote 2.hprof")
        self.assertEqual([Dump(self.tmp / f"{n}.hprof").calls[UNIT] for n in (1, 2)], [41, 42])
        if "cannot send" not in puppet.stderr:  # which a starved listener could bring about
            self.assertEqual(list((self.tmp / "vm").iterdir()), [])

    def test_text_and_once(self):
        listener, address = self.listener("--once")
        self.assert_unharmed(self.puppet(agent(NARROW, f"net={address}", "format=a")))
        self.assertEqual(listener.wait(), 0)
        text, = self.tmp.glob("bprof-*-1.hprof.txt")
        self.assertIn(UNIT, text.read_text())

    def assert_saved_instead(self, puppet, cause):
        self.assertEqual(puppet.wait(), 0)
        self.assertIn(cause, puppet.said(r"cannot send the dump to .*; wrote (.*)")[0])
        self.assertEqual(Dump(self.tmp / f"bprof-{puppet.pid}.hprof").calls[UNIT], 43)

    def test_no_listener(self):
        _, address = self.own_port()
        puppet = self.puppet(agent(NARROW, f"net={address}"))
        puppet.do("work 43")
        self.refused("Connection refused; wrote", "dump", puppet)
        puppet.finish()
        self.assert_saved_instead(puppet, "Connection refused")

    def test_a_link_that_breaks(self):
        server, address = self.own_port()
        server.listen()
        puppet = self.puppet(agent(NARROW, f"net={address}"))
        puppet.do("work 43")
        puppet.tell("exit 0")
        with server.accept()[0] as link:
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.assert_saved_instead(puppet, address)

    def test_a_listener_that_hangs(self):
        server, address = self.own_port()
        server.listen()
        puppet = self.puppet(agent(NARROW, f"net={address}", "every=100ms"))
        self.enterContext(server.accept()[0])
        puppet.do("work 43")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 43)
        puppet.finish()
        self.assert_saved_instead(puppet, address)

    def test_the_listener_saves_only_whole_dumps(self):
        puppet = self.puppet(agent(NARROW, "doe=n"))
        whole = self.fetch(puppet).path.read_bytes()
        listener, address = self.listener()
        host, port = address.split(":")
        self.enterContext(socket.create_connection((host, port)))
        for data, receipt in (b"GET /", b""), (b"", b""), (whole[:-9], b""), (whole, b"K"):
            with socket.create_connection((host, port), TIMEOUT) as link:
                link.sendall(data)
                if data != b"GET /":
                    link.shutdown(socket.SHUT_WR)
                self.assertEqual(link.recv(1), receipt)
        name, = self.files()
        self.assertEqual((self.tmp / name).read_bytes(), whole)
        self.assertIn("Address already in use", self.bprof("listen", address, status=2).stderr)

    def test_bad_addresses(self):
        for address in "127.0.0.1:", ":9", "127.0.0.1:0", "127.0.0.1:65536", "127.0.0.1:x":
            done = self.java(agent(f"net={address}"), "-version", status=1)
            self.assertRegex(done.stderr, r"\Abprof: .*expected net=HOST:PORT\n\Z")
        self.assertIn("is not [HOST:]PORT", self.bprof("listen", "x", status=2).stderr)
