api_files = \
	$(srcdir)/api/bprof/Agent.java \
	$(srcdir)/api/bprof/InstructionCount.java \
	$(srcdir)/api/bprof/Profiler.java
EXTRA_DIST += $(api_files) api/MANIFEST.MF
CLEANFILES += bprof.jar

if HAVE_JAVAC
jardir = $(datadir)/java
jar_DATA = bprof.jar
endif

# No current javac writes class files for Java 1.4. These sources use nothing newer, so it is enough
# to set the version, in the eighth byte, to 48; a VM then ignores the stack maps.
bprof.jar: $(api_files) $(srcdir)/api/MANIFEST.MF
	$(AM_V_GEN)rm -rf api/classes && $(MKDIR_P) api/classes
	$(AM_V_at)"$(JAVAC)" -source 8 -target 8 -Xlint:-options -g -d api/classes $(api_files)
	$(AM_V_at)for class in api/classes/bprof/*.class; do \
		printf '\060' | dd of=$$class bs=1 seek=7 conv=notrunc 2>/dev/null || exit 1; \
	done
	$(AM_V_at)"$(JDK_HOME)/bin/jar" cfm $@ $(srcdir)/api/MANIFEST.MF -C api/classes bprof
	$(AM_V_at)rm -rf api/classes
