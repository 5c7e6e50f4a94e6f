/* Getting the agent into a command's JVMs. */
#ifndef BPROF_INJECT_H
#define BPROF_INJECT_H
#include "cli.h"

/* Makes a private folder for the dumps, whose path is fit for an agent option. */
const char *make_dump_folder(void);
void remove_dump_folder(const char *folder);

/* The agent's absolute path. Ends the command if it is not there. */
const char *find_agent(void);

/* Returns the command line to run in place of `command`, and may set JAVA_TOOL_OPTIONS. `options`
 * is empty or starts with a comma. */
struct list inject_agent(char **command, const char *folder, const char *options);
#endif
