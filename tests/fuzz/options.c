/* The agent's options, and what then reads the text in them. */
#include <assert.h>

#include "../../agent/options.h"
#include "../../cli/cli.h"
#include "fuzz.h"
#include "hprof.h"
#include "wire.h"

void fuzz_options(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct options o;
    const char *text = arena_copy(&arena, bytes, size);
    const char *fault = options_parse(&arena, text, &o);
    if (fault) {
        assert(*fault);
    } else {
        assert(o.memory && o.cutoff >= 0 && o.cutoff <= 1 && *o.file);
        options_select(&o, &arena, crw_text("com/acme/Db$Row"));
        options_match_method(&o.trace, "com.acme.Db", "query");
        options_match_method(&o.within, "com.acme.Db", "<init>");
        const char *path = hprof_expand(&arena, o.file, 4711, 12);
        hprof_numbered(&arena, path, 3);
        hprof_heap_name(&arena, path);
        if (o.net)
            wire_parse_endpoint(&arena, o.net, &(struct wire_endpoint){0});
    }
    parse_duration(text, &(uint64_t){0});
    assert(!arena.failed);
    arena_release(&arena);
}
