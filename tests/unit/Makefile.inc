# Check programs. `make check` runs every one of check_PROGRAMS that is in this folder.
UNIT_CFLAGS = $(AM_CFLAGS) $(CHECK_CFLAGS)

if HAVE_CHECK
endif
