include tests/unit/Makefile.inc
include tests/vm/Makefile.inc
