"""A running Puppet, and the commands that control it."""
import os
import re
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

from harness import (BPROF, BUILD, MAIN, TIMEOUT, Case, Dump, built, classpath, javac, need_command,
                     run)

HERE = Path(__file__).resolve().parent
JAR = BUILD / "bprof.jar"
WITNESS = f"-agentpath:{BUILD}/tests/control/.libs/libwitness.so"
UNIT = "Puppet.unit(I)I"
NARROW = "include=Puppet*"  # rewriting the JDK as well would only make most tests slower
NARROWLY = ("--include", "Puppet*")


def classes(vm=MAIN):
    sources = sorted(HERE.glob("*.java"))
    if vm.version >= 8:
        return javac(*sources, libraries=(JAR,))
    return built(("1.4", sources), lambda folder: run(
        need_command("ecj"), "-1.4", "-target", "1.4", "-nowarn", "-g", "-cp", JAR, "-d", folder,
        *sources))


def wait_until(condition, what):
    """Returns the first true result of `condition`."""
    end = time.monotonic() + TIMEOUT
    while not (result := condition()):
        if time.monotonic() > end:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(0.02)
    return result


def default_signals():
    """A shell makes background jobs ignore these, and nohup the last."""
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


class Process:
    """A child that is killed when the test ends, or if it hangs."""

    def __init__(self, case, words, lifetime=3 * TIMEOUT, **how):
        self.log = case.enterContext(tempfile.TemporaryFile())
        self.child = case.enterContext(subprocess.Popen(
            [str(word) for word in words], encoding="utf-8", errors="replace",
            preexec_fn=default_signals, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=self.log, **{"cwd": case.tmp, **how}))
        self.pid = self.child.pid
        watchdog = threading.Timer(lifetime, self.child.kill)
        watchdog.start()
        case.addCleanup(self.child.kill)
        case.addCleanup(watchdog.cancel)

    @property
    def stderr(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="replace")

    def said(self, pattern):
        """Waits for a match in stderr."""
        def search():
            ended = self.child.poll() is not None
            found = re.search(pattern, self.stderr)
            if ended and not found:
                raise AssertionError(f"ended without saying {pattern}: {self.stderr}")
            return found
        return wait_until(search, pattern)

    def line(self):
        line = self.child.stdout.readline()
        if not line:
            raise AssertionError(f"exit status {self.child.wait()}: {self.stderr}")
        return line.rstrip("\n")

    def tell(self, text):
        self.child.stdin.write(text + "\n")
        self.child.stdin.flush()

    def ask(self, text):
        self.tell(text)
        return self.line()

    def do(self, *commands):
        for command in commands:
            if (answer := self.ask(command)) != "ok":
                raise AssertionError(f"{command}: {answer}")

    def kill(self, number):
        os.kill(self.pid, number)

    def wait(self):
        return self.child.wait(TIMEOUT)

    def finish(self):
        """Ends its input, and returns its exit status and what else it printed."""
        self.child.stdin.close()
        rest = self.child.stdout.read()
        return self.wait(), rest


class LiveCase(Case):
    def puppet(self, *flags, vm=MAIN, prefix=(), path=None, first="ready", **how):
        path = path or classpath(classes(vm), JAR)
        puppet = Process(self, [*prefix, *vm.java, *flags, "-cp", path, "Puppet"], **how)
        self.addCleanup(self.remove_leftovers, puppet.pid)
        self.assertEqual(puppet.line(), first)
        return puppet

    @staticmethod
    def remove_leftovers(pid):
        """HotSpot leaves its socket behind when it is killed."""
        Path(f"/tmp/.java_pid{pid}").unlink(missing_ok=True)

    def background(self, *arguments, **how):
        return Process(self, [BPROF, *arguments], **how)

    def attach(self, puppet, *flags):
        """Returns a `bprof attach` that is measuring, and goes on until it is interrupted."""
        client = self.background("attach", puppet.pid, "-d", "1h", *flags)
        client.said("measuring process")
        return client

    def control(self, verb, puppet, *flags, **how):
        return self.bprof(verb, puppet.pid, *flags, **how)

    def refused(self, cause, verb, puppet, *flags):
        done = self.control(verb, puppet, *flags, status=2)
        self.assertRegex(done.stderr, rf"\Abprof: .*{re.escape(cause)}.*\n\Z")

    def state(self, puppet):
        return re.search(r"^state +(.*)", self.control("status", puppet).stdout, re.M)[1]

    def fetch(self, puppet):
        path = Path(tempfile.mkdtemp(dir=self.tmp, prefix=".")) / "fetched.hprof"
        self.control("dump", puppet, "-o", path)
        return Dump(path)

    def files(self):
        return sorted(path.name for path in self.tmp.glob("[!.]*"))

    def assert_unharmed(self, puppet):
        """It still works, has printed nothing of its own accord, and ends well."""
        puppet.do("work 1")
        self.assertEqual(puppet.finish(), (0, ""))

    def channel_name(self, puppet):
        sockets = Path(f"/proc/{puppet.pid}/net/unix").read_text(errors="replace")
        own = {os.readlink(path) for path in Path(f"/proc/{puppet.pid}/fd").iterdir()
               if path.is_symlink()}
        return next("\0" + name for inode, name in re.findall(r"(\d+) @(bprof/.*)", sockets)
                    if f"socket:[{inode}]" in own)

    def connect(self, name):
        peer = self.enterContext(socket.socket(socket.AF_UNIX))
        peer.connect(name)
        peer.settimeout(TIMEOUT)
        return peer


def message(kind, payload=b""):
    return kind + len(payload).to_bytes(4, "big") + payload


def receive(peer):
    """One message of the control channel: its kind and its bytes."""
    def exactly(size):
        data = b""
        while len(data) < size and (more := peer.recv(size - len(data))):
            data += more
        return data
    header = exactly(5)
    return header[:1], exactly(int.from_bytes(header[1:], "big"))
