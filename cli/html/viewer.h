/* The start of every page: markup, styles and script. bundle.js writes it as viewer.c. */
#ifndef BPROF_HTML_VIEWER_H
#define BPROF_HTML_VIEWER_H
#include <stddef.h>

extern const unsigned char html_viewer[];
extern const size_t html_viewer_size;
#endif
