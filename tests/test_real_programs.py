"""A server and three compilers give the same results with every mode on as without the agent."""
import os

from harness import (JDKS, MAIN, ROOT, SAMPLES, TIMEOUT, VM_TESTS, Case, Dump, classpath, each, jar,
                     javac, jdk, need_command, run)

EVERY_MODE = {"cpu": "times", "heap": "all", "monitor": "y", "natives": "y", "thread": "y"}
GET = ("Server.doGet(Ljakarta/servlet/http/HttpServletRequest;"
       "Ljakarta/servlet/http/HttpServletResponse;)V")


class Tomcat(Case):
    """BPROF_REQUESTS makes the load heavier, and BPROF_VM_FLAGS adds a collector or a tool."""
    CLIENTS, REQUESTS = 8, int(os.environ.get("BPROF_REQUESTS", 200))

    @each(MAIN, jdk(25))
    def test_under_load(self, vm):
        jars = jar("tomcat10-embed-core"), jar("tomcat10-annotations-api")
        classes = javac(ROOT / "tests" / "real" / "Server.java", release=11, libraries=jars)
        command = [*os.environ.get("BPROF_VM_FLAGS", "").split(), "-cp", classpath(classes, *jars),
                   "Server", self.CLIENTS, self.REQUESTS]
        total = self.CLIENTS * self.REQUESTS
        plain = self.java(*command, vm=vm)
        self.assertIn(f"served {total}\n", plain.stdout)
        every = [f"{name}={value}" for name, value in EVERY_MODE.items()]
        for options in [], [*every, "trace=Server.doGet"]:
            dump = self.profile(*command, vm=vm, options=options)
            self.assertEqual((dump.process.stdout, dump.process.stderr, dump.calls[GET]),
                             (plain.stdout, plain.stderr, total))
            self.assertEqual([count for (method, _, opcode), count in dump.instructions.items()
                              if (method, opcode) == (GET, "monitorenter")], [total])
        self.assertEqual(dump.totals("traces", lambda row: row["method"], "calls"), {GET: total})


class Compilers(Case):
    def check(self, command, sources, package, **how):
        flags = [word for name, value in EVERY_MODE.items() for word in (f"--{name}", value)]
        plain, profiled, dump = self.tmp / "plain", self.tmp / "profiled", self.tmp / "out.hprof"
        plain.mkdir()
        profiled.mkdir()
        run(command, "-nowarn", "-d", plain, *sources, **how)
        self.bprof("run", "-o", dump, *flags, "--", command, "-nowarn", "-d", profiled, *sources,
                   timeout=5 * TIMEOUT, **how)
        wanted, got = ({path.relative_to(folder): path.read_bytes()
                        for path in folder.rglob("*.class")} for folder in (plain, profiled))
        self.assertTrue(wanted and wanted == got)
        self.assertGreater(sum(name.startswith(package) for name in Dump(dump).calls), 1000)

    def check_language(self, command, source, package):
        oldest = next(vm for vm in JDKS if vm.home)
        self.check(need_command(command), [VM_TESTS / "languages" / source], package,
                   env={"JAVA_HOME": str(oldest.home), "JAVA_OPTS": "-Xmx1g"})

    @each(jdk(8), jdk(25))
    def test_javac(self, vm):
        self.check(vm.tool("javac"), sorted(SAMPLES.glob("*.java")), "com.sun.tools.javac.")

    def test_kotlin(self):
        self.check_language("kotlinc", "InKotlin.kt", "org.jetbrains.kotlin.")

    def test_scala(self):
        self.check_language("scalac", "InScala.scala", "scala.tools.nsc.")
