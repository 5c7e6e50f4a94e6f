/* A tiny agent that `bprof run` loads beside bprof's own. It sets JAVA_TOOL_OPTIONS to its option
 * string after the VM has read that variable. So the JVMs that this one starts are profiled too,
 * and this one does not print "Picked up JAVA_TOOL_OPTIONS". */
#include <stdlib.h>

__attribute__((visibility("default"))) int Agent_OnLoad(void *vm, char *options, void *reserved);

int Agent_OnLoad(void *vm, char *options, void *reserved)
{
    (void)vm;
    (void)reserved;
    /* A failure costs the children's profiles, which is no reason to stop the program. */
    if (options)
        (void)setenv("JAVA_TOOL_OPTIONS", options, 1);
    return 0;
}
