/* What classes and methods are called, and which of them a pattern means. */
#ifndef BPROF_NAMES_H
#define BPROF_NAMES_H
#include <stdbool.h>

#include "cli.h"

/* `java.util` for java.util.Map, and empty in the unnamed package. */
const char *package_of(const char *class_name);
/* Steps over the package. */
const char *simple_name(const char *class_name);
/* `(int, String[])` for (I[Ljava/lang/String;)V. A malformed descriptor stays as it is. */
const char *java_parameters(const char *descriptor);
/* Whether a class is part of the JDK's library. Its tools, such as javac, are programs. */
bool is_jdk_class(const char *class_name);

/* Adds the patterns of a colon-separated list. docs/commands.md says what they match. */
void patterns_add(struct list *patterns, const char *text);
/* `method` and `descriptor` are empty for a class alone. */
bool patterns_match(const struct list *patterns, const char *class_name, const char *method,
                    const char *descriptor);
/* `prefixes` ends with NULL. */
bool starts_with_any(const char *text, const char *const *prefixes);
/* Only `*` and `?` are special. */
bool wildcard_match(const char *pattern, const char *text);
#endif
