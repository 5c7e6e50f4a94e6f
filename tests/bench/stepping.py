"""What count=step costs beyond the events themselves, on each kind of VM that is here."""
import harness
from measure import BPROF, Config, heading, medians, row
from programs import TARGETED
from step import vms

EMPTY, TARGET = "empty agent", 1.2
LIBRARY_ITERATIONS = {"rhino": 2, "bzip2": 2, "matrices": 2}


def _cases(session):
    """Yields a label, a VM, its arguments and a class that the dump must name."""
    for name, iterations in LIBRARY_ITERATIONS.items():
        workload = TARGETED[name]
        yield name, session.vm, workload.arguments(iterations, small=True), workload.witness
    if vms.ART.home:
        yield "ART, four threads", vms.ART, ["-cp", vms.dex(), "Closed", 200000], "Closed"
    if harness.CVM.home:
        yield "CVM, collections", vms.CVM, vms.shelves().given(20).command(), "Shelves"


def stepping(session):
    heading("Single-stepping", "Median time of whole runs in which every instruction is stepped.\n"
            "The empty agent's SingleStep callback does nothing.")
    row("", EMPTY, "count=step", "ratio")
    worst = 0
    for label, vm, arguments, witness in _cases(session):
        agent = session.agent if vm.build == harness.BUILD else vm.build / ".libs/libbprof.so"
        configs = (Config(EMPTY, (f"-agentpath:{vm.build}/tests/step/.libs/libempty.so",)),
                   Config(BPROF, (f"-agentpath:{agent}=count=step",), "bprof-*.hprof"))
        runs = session.but(vm=vm, configs=configs).compare(arguments, witness)
        seconds = medians(runs, "seconds")
        ratio = seconds[BPROF] / seconds[EMPTY]
        row(label, f"{seconds[EMPTY]:.2f} s", f"{seconds[BPROF]:.2f} s", f"{ratio:.2f}x")
        worst = max(worst, ratio)
    return [(f"stepping at most {TARGET}x an empty callback", worst <= TARGET,
             f"{worst:.2f}x at most")]
