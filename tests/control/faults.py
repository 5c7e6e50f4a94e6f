"""The other side of faults.c."""
import contextlib
import mmap
import os
import tempfile

from harness import BUILD

NO_FAULT, NO_MEMORY, DISK_FULL, KILLED = range(4)
FAULT, FIRST, COUNT, CALLS = range(4)
EVER, PLAN_SIZE = 2 ** 30, 16 + 2 ** 20


class Faults:
    """Makes calls of the agent fail in a VM that is started with `env`."""

    def __init__(self, case):
        file = case.enterContext(tempfile.NamedTemporaryFile())
        file.truncate(PLAN_SIZE)
        self.plan = memoryview(mmap.mmap(file.fileno(), 16)).cast("i")
        self.env = {**os.environ, "BPROF_FAULTS": file.name,
                    "LD_PRELOAD": str(BUILD / "tests/control/.libs/libfaults.so")}

    @contextlib.contextmanager
    def __call__(self, fault, first=1, count=EVER):
        self.plan[FIRST], self.plan[COUNT], self.plan[CALLS] = first, count, 0
        self.plan[FAULT] = fault
        try:
            yield
        finally:
            self.plan[FAULT] = NO_FAULT

    @property
    def calls(self):
        """Those that the latest fault concerned, failed or not."""
        return self.plan[CALLS]

    @property
    def struck(self):
        return self.calls >= self.plan[FIRST]
