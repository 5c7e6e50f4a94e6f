/* Finding and loading the dumps that a command line means. */
#ifndef BPROF_INPUT_H
#define BPROF_INPUT_H
#include "cli.h"
#include "profile.h"

/* The files in `folder` whose names match the glob `pattern`, sorted. */
struct list list_folder(const char *folder, const char *pattern);

/* Loads and adds up dumps, less those that a later one of their series holds. Says what is wrong
 * and returns NULL if any cannot be read. */
const struct profile *load_dumps(const struct list *paths);

/* What a verb's FILE arguments name: a dump, all the dumps of a folder, or with no argument the
 * newest dump in the current folder. A path that was given is listed as the same pointer. Ends the
 * command if there is none. */
struct list find_arguments(int count, char **arguments);

/* Both in one. Ends the command if it cannot. */
const struct profile *load_arguments(int count, char **arguments);
#endif
