"""Reaching a VM: which processes get a signal, other users and containers, and who may connect."""
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from control.live import (NARROW, NARROWLY, UNIT, WITNESS, LiveCase, Process, classes, message,
                          receive, wait_until)
from harness import AGENT, ARMEL, BPROF, CVM, JDKS, MAIN, Dump, agent, each, jdk, need_command, run

NOBODY = 65534
AS_NOBODY = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")


class AccessCase(LiveCase):
    def assert_measures(self, puppet, *flags):
        self.control("start", puppet, *NARROWLY, "--doe", "n", *flags)
        puppet.do("work 21")
        self.assertEqual(self.fetch(puppet).calls[UNIT], 21)
        self.control("stop", puppet)


class Readiness(AccessCase):
    def test_other_processes_get_no_signal(self):
        other = Process(self, ["sh", "-c", "trap 'echo signalled' QUIT; echo ready; read x"])
        self.assertEqual(other.line(), "ready")
        self.refused("(sh) is not a Java VM", "attach", other)
        self.assertEqual(other.finish()[1], "")
        self.assertIn("no process", self.bprof("start", 2 ** 31 - 1, status=2).stderr)
        for word in "0", "1x", "", "99999999999":
            self.assertIn("not a process id", self.bprof("start", word, status=2).stderr)

    @each(jdk(8), MAIN, jdk(25))
    def test_xrs_listens_from_the_start(self, vm):
        puppet = self.puppet("-Xrs", vm=vm)
        self.assert_measures(puppet)
        self.assert_unharmed(puppet)

    @each(MAIN, ARMEL)
    def test_xrs_without_its_socket_is_refused(self, vm):
        puppet = self.puppet("-Xrs", vm=vm)
        path = Path(f"/tmp/.java_pid{puppet.pid}")
        wait_until(path.exists, path)
        path.unlink()
        self.refused("would not survive the signal", "start", puppet)
        self.assert_unharmed(puppet)

    @each(ARMEL)
    def test_under_an_emulator(self, vm):
        puppet = self.puppet(vm=vm)
        self.assertEqual(self.state(puppet), "no agent")
        self.assert_measures(puppet, "--agent", vm.build / ".libs" / AGENT.name)
        self.assert_unharmed(puppet)

    @each(CVM)
    def test_a_vm_with_no_attach_mechanism_is_refused(self, vm):
        puppet = self.puppet(vm=vm)
        self.refused("start it with -agentlib:bprof=start=n", "start", puppet)
        self.assert_unharmed(puppet)

    def test_a_vm_that_takes_no_requests_is_refused(self):
        for counters in "-XX:+UsePerfData", "-XX:-UsePerfData":
            puppet = self.puppet("-XX:+DisableAttachMechanism", counters)
            self.refused("DisableAttachMechanism", "start", puppet)
            self.assert_unharmed(puppet)

    def test_the_agents_own_channel_needs_no_attach_mechanism(self):
        self.assert_measures(self.puppet(agent("start=n"), "-XX:+DisableAttachMechanism", "-Xrs"))

    @each(jdk(8), MAIN, jdk(25))
    def test_a_starting_vm_is_waited_for(self, vm):
        counters = "-XX:+UsePerfData" if vm is MAIN else "-XX:-UsePerfData"
        puppet = self.puppet(f"{WITNESS}=stall", counters, vm=vm, first="stalled")
        client = self.background("start", puppet.pid, *NARROWLY)
        time.sleep(0.3)  # time to do harm; the result does not depend on it
        self.assertEqual(puppet.ask(""), "ready")
        self.assertEqual(client.wait(), 0, client.stderr)
        self.assertEqual(self.state(puppet), "measuring")
        self.assert_unharmed(puppet)

    def test_a_suspended_vm_and_a_thread_are_refused(self):
        puppet = self.puppet()
        thread = max(map(int, set(os.listdir(f"/proc/{puppet.pid}/task")) - {str(puppet.pid)}),
                     key=lambda tid: Path(f"/proc/{tid}/comm").exists()
                     and Path(f"/proc/{tid}/comm").read_text() == "VM Thread\n")
        self.assertIn(f"a thread of process {puppet.pid}",
                      self.bprof("start", thread, status=2).stderr)
        puppet.kill(signal.SIGSTOP)
        os.waitid(os.P_PID, puppet.pid, os.WSTOPPED)
        self.refused("is suspended", "start", puppet)
        puppet.kill(signal.SIGCONT)
        self.assert_unharmed(puppet)

    @each(jdk(8), MAIN, jdk(25))
    def test_a_library_that_does_not_load_is_named(self, vm):
        puppet = self.puppet(vm=vm)
        (self.tmp / "other.so").write_text("not a library")
        self.refused(f"did not load {self.tmp}/other.so: ", "start", puppet, "--agent", "other.so")
        self.assertFalse(Path(f"/tmp/.attach_pid{puppet.pid}").exists())
        self.assert_measures(puppet)
        self.assert_unharmed(puppet)

    @each(*JDKS)
    def test_jcmd(self, vm):
        puppet = self.puppet(vm=vm)
        done = run(MAIN.tool("jcmd"), "-J-XX:TieredStopAtLevel=1", puppet.pid, "JVMTI.agent_load",
                   AGENT, f'"{NARROW},file=out.hprof"', status=None)
        if "Unknown diagnostic command" in done.stdout + done.stderr:
            self.skipTest("this JDK has no JVMTI.agent_load")
        self.assertIn("return code: 0", done.stdout)
        self.assertEqual(self.state(puppet), "measuring")
        self.assert_unharmed(puppet)
        self.assertEqual(Dump(self.tmp / "out.hprof").calls[UNIT], 1)

    def test_the_list_of_vms(self):
        plain = self.puppet()
        profiled = self.puppet(agent("start=n"), "-XX:-UsePerfData", "-Dx=\x1b[2J")
        listing = self.bprof("attach").stdout
        self.assertRegex(listing, r"\A +PID +USER +AGENT +COMMAND\n")
        self.assertRegex(listing, rf"(?m)^ *{plain.pid} +\S+ +no +Puppet$")
        self.assertRegex(listing, rf"(?m)^ *{profiled.pid} +\S+ +yes +java -agentpath")
        self.assertNotRegex(listing, rf"(?m)\x1b|^ *{os.getpid()} ")


class Channel(AccessCase):
    def test_no_port_no_file_and_no_descriptor_for_children(self):
        puppet = self.puppet(agent(NARROW, "doe=n"))
        self.fetch(puppet)
        self.assertEqual(puppet.ask("child ls -l /proc/$$/fd | grep -c socket"), "0")
        name = self.channel_name(puppet)
        inodes = {line.split()[9] for path in Path("/proc/net").glob("[tu][cd]p*")
                  for line in path.read_text().splitlines()}
        for fd in Path(f"/proc/{puppet.pid}/fd").iterdir():
            if fd.is_socket():
                self.assertNotIn(str(fd.stat().st_ino), inodes)
                info = (fd.parent.parent / "fdinfo" / fd.name).read_text()
                self.assertTrue(int(re.search(r"flags:\s*(\d+)", info)[1], 8) & os.O_CLOEXEC)
        puppet.kill(signal.SIGKILL)
        puppet.wait()
        self.assertNotIn(name[1:], Path("/proc/net/unix").read_text(errors="replace"))
        self.assertEqual(self.files(), [])

    def test_bad_requests(self):
        puppet = self.puppet(agent("start=n"))
        name = self.channel_name(puppet)
        for request, cause in ((message(b"?"), b"does not know"),
                               (b"s\xff\xff\xff\xff", b"too long"),
                               (message(b"s", b"\xff=\x1b"), b"unknown option"),
                               (message(b"s", b"help"), b"help is not")):
            peer = self.connect(name)
            self.assertEqual(receive(peer), (b"K", b"bprof 1"))
            peer.sendall(request)
            kind, text = receive(peer)
            self.assertEqual(kind, b"E")
            self.assertIn(cause, text)
        crowd = [self.connect(name) for _ in range(40)]
        self.assertIn((b"E", b"too many clients are connected"), [receive(peer) for peer in crowd])
        for peer in crowd:
            peer.close()
        wait_until(lambda: not self.control("status", puppet, status=None).returncode, "room")
        self.assertEqual(self.state(puppet), "waiting")
        self.assert_unharmed(puppet)

    def test_sockets_that_are_not_the_vms_get_no_request(self):
        puppet = self.puppet()
        fakes = [self.enterContext(socket.socket(socket.AF_UNIX)) for _ in range(2)]
        for fake, name in zip(fakes, (f"\0bprof/{puppet.pid}/0", f"/tmp/.java_pid{puppet.pid}")):
            fake.bind(name)
            fake.listen(1000)
        self.refused("another process listens there", "start", puppet)
        for fake in fakes:
            self.assertEqual(self.enterContext(fake.accept()[0]).recv(1), b"")
        fakes[1].close()  # its file is now stale, as after a VM that was killed
        self.assert_measures(puppet)
        self.assert_unharmed(puppet)


@unittest.skipUnless(os.geteuid() == 0, "needs root")
class Strangers(AccessCase):
    def setUp(self):
        super().setUp()
        need_command("setpriv")
        self.public = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")))
        shutil.copytree(classes(), self.public, dirs_exist_ok=True)
        run("chmod", "-R", "a+rX", self.public)

    def need(self, *prefix):
        """Skips the test unless a VM can be run that way."""
        if run(need_command(prefix[0]), *prefix[1:], "test", "-x", MAIN.tool("java"), cwd="/",
               status=None).returncode:
            self.skipTest(f"{shlex.join(prefix)} does not work here")

    def contained(self, script, *flags, namespaces="-mpn", then=()):
        """A Puppet that is process 1 of a container which `script` has prepared."""
        unshare = ("unshare", namespaces, "--fork", "--kill-child", "--mount-proc")
        self.need(*unshare, *then)
        puppet = self.puppet(*flags, path=self.public, cwd=self.public, prefix=(
            *unshare, "sh", "-ec", f'{script}; exec "$@"', "sh", *then))
        children = run("grep", "-lsx", f"PPid:\t{puppet.pid}", *Path("/proc").glob("[0-9]*/status"),
                       status=None).stdout
        puppet.pid = int(children.split("/")[2])
        return puppet

    def test_root_reaches_another_users_vm_that_cannot_read_the_library(self):
        self.need(*AS_NOBODY)
        puppet = self.puppet(prefix=AS_NOBODY, path=self.public, cwd="/")
        self.assert_measures(puppet, "--agent", shutil.copy(AGENT, self.tmp))
        copy, = set(re.findall(r"(\S+)/libbprof.so", Path(f"/proc/{puppet.pid}/maps").read_text()))
        self.assertFalse(Path(copy).exists())
        self.assert_unharmed(puppet)

    def test_another_user_is_refused_by_the_command_and_by_the_agent(self):
        self.need(*AS_NOBODY)
        puppet = self.puppet(agent(NARROW))
        bprof = shutil.copy(BPROF, self.public)
        os.chmod(bprof, 0o755)
        done = run(*AS_NOBODY, bprof, "stop", puppet.pid, cwd="/", status=2)
        self.assertIn("belongs to user 0", done.stderr)
        name = self.channel_name(puppet)
        os.seteuid(NOBODY)
        try:
            peer = self.connect(name)
        finally:
            os.seteuid(0)
        self.assertEqual(receive(peer), (b"E", b"only the VM's user and root may control it"))
        self.assertEqual((peer.recv(1), self.state(puppet)), (b"", "measuring"))

    def test_a_container_with_its_own_tmp_and_user(self):
        puppet = self.contained(f"mount -t tmpfs none /tmp; cp -r . {self.public}; cd /",
                                then=AS_NOBODY)
        self.assertRegex(self.bprof("status").stdout, rf"(?m)^ *{puppet.pid} +\S+ +no +Puppet$")
        self.assert_measures(puppet, "--agent", shutil.copy(AGENT, self.public / "hidden.so"))
        self.assertEqual([path.name for path in Path(f"/proc/{puppet.pid}/root/tmp").glob(".*")],
                         [".java_pid1"])
        self.assert_unharmed(puppet)

    def test_two_containers_that_share_a_network_and_a_process_id(self):
        first, second = (self.contained("true", agent(NARROW, "doe=n"), "-XX:-UsePerfData",
                                        namespaces="-mp") for _ in range(2))
        first.do("work 1")
        second.do("work 2")
        self.assertEqual([self.fetch(puppet).calls[UNIT] for puppet in (first, second)], [1, 2])

    def test_the_default_cap_on_memory_follows_the_container(self):
        """The container's groups are mock-ups, for both versions of cgroups."""
        puppet = self.contained(
            "mount -t tmpfs none /sys/fs/cgroup; cd /sys/fs/cgroup; mkdir memory; "
            f"echo {128 << 20} | tee memory.max >memory/memory.limit_in_bytes", agent("start=n"))
        self.assertIn("memory    at most 8 MB\n", self.control("status", puppet).stdout)

    def test_a_read_only_root(self):
        script = "mount --bind /tmp /tmp; mount -o remount,bind,ro /tmp; cd $PWD; unset TMPDIR"
        puppet = self.contained(script, agent(NARROW), "-XX:-UsePerfData")
        puppet.do("work 22")
        piped = subprocess.check_output([BPROF, "dump", str(puppet.pid), "-o", "-"])
        (self.tmp / "piped").write_bytes(piped)
        self.assertEqual(Dump(self.tmp / "piped").calls[UNIT], 22)
        self.assertIn("fetch the profile with: bprof dump", puppet.stderr)
        self.assert_unharmed(puppet)

        puppet = self.contained(script, "-XX:-UsePerfData")
        self.refused("Read-only file system; start the VM with -agentlib", "start", puppet)
        self.assert_unharmed(puppet)

    def test_a_folder_that_cannot_be_written_costs_no_dump(self):
        self.need(*AS_NOBODY)
        library = shutil.copy(AGENT, self.public)
        os.chmod(library, 0o755)
        (self.public / "tmp").mkdir()
        os.chown(self.public / "tmp", NOBODY, NOBODY)
        puppet = self.puppet(f"-agentpath:{library}={NARROW}", prefix=AS_NOBODY, path=self.public,
                             cwd="/", env={**os.environ, "TMPDIR": str(self.public / "tmp")})
        self.assert_unharmed(puppet)
        self.assertEqual(Dump(puppet.said(r"wrote (/.*)")[1]).calls[UNIT], 1)
