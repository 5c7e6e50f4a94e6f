/* Finding and loading the dumps that a command line means. */
#ifndef BPROF_INPUT_H
#define BPROF_INPUT_H
#include "cli.h"
#include "profile.h"

/* The files in `folder` whose names match the glob `pattern`, sorted. */
struct list list_folder(const char *folder, const char *pattern);

/* Loads and adds up dumps. Says what is wrong and returns NULL if any cannot be read. */
const struct profile *load_dumps(const struct list *paths);

/* Loads what a verb's FILE arguments name: a dump, all the dumps of a folder, or with no argument
 * the newest dump in the current folder. Ends the command if it cannot. */
const struct profile *load_arguments(int count, char **arguments);
#endif
