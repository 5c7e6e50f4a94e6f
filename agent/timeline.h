/* What happened when: the program's marks, collections, class loading and the pace of bytecodes. */
#ifndef BPROF_TIMELINE_H
#define BPROF_TIMELINE_H

/* Notes a mark at this moment, if measuring. Any thread may call it; `name` is UTF-8. */
void timeline_mark(const char *name);
#endif
