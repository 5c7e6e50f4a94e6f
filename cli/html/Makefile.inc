bprof_SOURCES += \
	cli/html/code.c \
	cli/html/differences.c \
	cli/html/html.c \
	cli/html/html.h \
	cli/html/logs.c \
	cli/html/page.c \
	cli/html/page.h \
	cli/html/sites.c \
	cli/html/trees.c \
	cli/html/viewer.c \
	cli/html/viewer.h
bprof_CFLAGS += $(HTML_CFLAGS)
bprof_LDADD += $(HTML_LIBS)

viewer_inputs = \
	cli/html/src/csv.ts \
	cli/html/src/data/branch.ts \
	cli/html/src/data/count.ts \
	cli/html/src/data/memo.ts \
	cli/html/src/data/page.ts \
	cli/html/src/data/sections.ts \
	cli/html/src/data/series.ts \
	cli/html/src/data/slice.ts \
	cli/html/src/data/table.ts \
	cli/html/src/data/tree.ts \
	cli/html/src/diff.tsx \
	cli/html/src/format.ts \
	cli/html/src/main.tsx \
	cli/html/src/page.html \
	cli/html/src/panes/code.tsx \
	cli/html/src/panes/functions.tsx \
	cli/html/src/panes/graph.tsx \
	cli/html/src/panes/highlight.tsx \
	cli/html/src/panes/listing.ts \
	cli/html/src/panes/logs.tsx \
	cli/html/src/panes/pane.ts \
	cli/html/src/panes/paths.tsx \
	cli/html/src/panes/pruning.ts \
	cli/html/src/panes/sites.tsx \
	cli/html/src/panes/stacks.tsx \
	cli/html/src/panes/timeline.tsx \
	cli/html/src/profile.tsx \
	cli/html/src/shell.tsx \
	cli/html/src/style/drawings.css \
	cli/html/src/style/layout.css \
	cli/html/src/style/rows.css \
	cli/html/src/style/theme.css \
	cli/html/src/view.ts \
	cli/html/src/warm.ts \
	cli/html/src/widgets/controls.tsx \
	cli/html/src/widgets/explorer.tsx \
	cli/html/src/widgets/flame.tsx \
	cli/html/src/widgets/grid.tsx \
	cli/html/src/widgets/hooks.ts \
	cli/html/src/widgets/map.tsx \
	cli/html/src/widgets/outline.tsx \
	cli/html/src/widgets/picker.tsx \
	cli/html/src/widgets/rows.tsx \
	cli/html/src/widgets/track.tsx \
	cli/html/bundle.js \
	cli/html/package-lock.json \
	cli/html/package.json \
	cli/html/tsconfig.json
EXTRA_DIST += $(viewer_inputs) cli/html/eslint.config.js

# A release archive has viewer.c, and so needs no Node.js. That is why the libraries are fetched in
# this recipe, and are not a prerequisite. `packages/installed` is the lock file that they are from.
cli/html/viewer.c: $(viewer_inputs)
	@test "$(NODE)" != no -a "$(NPM)" != no || \
		{ echo "$@ is older than its sources; making it needs Node.js and npm" >&2; exit 1; }
	$(AM_V_at)cmp -s $(srcdir)/cli/html/package-lock.json cli/html/packages/installed || { \
		rm -rf cli/html/packages && $(MKDIR_P) cli/html/packages && \
		cp $(srcdir)/cli/html/package.json $(srcdir)/cli/html/package-lock.json cli/html/packages && \
		cd cli/html/packages && \
		"$(NPM)" ci --omit=dev --ignore-scripts --prefer-offline --no-audit --loglevel=error >/dev/null && \
		cp package-lock.json installed; }
	$(AM_V_GEN)"$(NODE)" $(srcdir)/cli/html/bundle.js $@

MAINTAINERCLEANFILES = cli/html/viewer.c
distclean-local: distclean-viewer
distclean-viewer:
	rm -rf cli/html/packages
