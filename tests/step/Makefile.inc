include cli/code/Makefile.inc
