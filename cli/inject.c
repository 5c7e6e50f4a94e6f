#include "inject.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

static const char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    const char *kept = real ? FORMAT("%s", real) : NULL;
    free(real);
    return kept;
}

/* The agent splits its options at commas, and the VM ends a library's path at the first `=`. */
const char *make_dump_folder(void)
{
    const char *given = getenv("TMPDIR"), *parent = given && *given ? resolve(given) : NULL;
    if (!parent || strpbrk(parent, ",="))
        parent = P_tmpdir;
    const char *folder = mkdtemp(FORMAT("%s/bprof-XXXXXX", parent));
    if (!folder)
        die("cannot make a folder in %s: %s", parent, strerror(errno));
    return folder;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void remove_dump_folder(const char *folder)
{
    (void)nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

/* Where the configured libdir lies as seen from the configured bindir. */
static const char *libdir_from_bindir(void)
{
    static const char bindir[] = BINDIR "/", libdir[] = LIBDIR "/";
    size_t shared = 0;
    for (size_t i = 0; bindir[i] && bindir[i] == libdir[i]; i++)
        if (bindir[i] == '/')
            shared = i + 1;
    const char *path = libdir + shared;
    for (size_t i = shared; bindir[i]; i++)
        if (bindir[i] == '/' && bindir[i - 1] != '/')
            path = FORMAT("../%s", path);
    return path;
}

/* Finds a library from this program's own place, in the build tree or in a prefix. Says so if it
 * cannot. */
static const char *locate(const char *built, const char *installed)
{
    const char *self = resolve("/proc/self/exe");
    const char *home = self ? FORMAT("%.*s", (int)(base_name(self) - self), self) : BINDIR "/";
    const char *places[] = {FORMAT("%s%s", home, built),
                            FORMAT("%s%s%s", home, libdir_from_bindir(), installed),
                            FORMAT("%s/%s", LIBDIR, installed)};
    const char *path = NULL;
    for (size_t i = 0; !path && i < LENGTH(places); i++)
        path = resolve(places[i]);
    if (!path)
        say("%s: %s", places[1], strerror(errno));
    return path;
}

static const char *locate_agent(void)
{
    return locate(".libs/libbprof.so", "libbprof.so");
}

const char *find_agent(void)
{
    const char *path = locate_agent();
    if (!path)
        give_up();
    return path;
}

/* A name for the library at `path` that is fit for -agentpath. */
static const char *for_agentpath(const char *path, const char *folder)
{
    if (path && !strchr(path, '='))
        return path;
    const char *link = path ? FORMAT("%s/%s", folder, base_name(path)) : NULL;
    if (link && !symlink(path, link))
        return link;
    if (link)
        say("%s: %s", link, strerror(errno));
    remove_dump_folder(folder);
    give_up();
}

/* The VM splits JAVA_TOOL_OPTIONS at white space and knows both quotes, but no backslash. */
static const char *vm_word(const char *text)
{
    if (!strpbrk(text, " \t\n\v\f\r'\""))
        return text;
    return FORMAT("'%s'", text_replace(text, '\'', "'\"'\"'"));
}

/* What goes before a VM option on this program's command line, or NULL if it takes none. */
static const char *option_prefix(const char *program)
{
    static const char *const tools[] = {"jar",   "jarsigner", "javac", "javadoc", "javap",
                                        "jdeps", "jlink",     "jmod",  "jshell",  "keytool"};
    const char *name = base_name(program);
    for (size_t i = 0; i < LENGTH(tools); i++)
        if (!strcmp(name, tools[i]))
            return "-J";
    return strcmp(name, "java") ? NULL : "";
}

struct list inject_agent(char **command, const char *folder, const char *options)
{
    const char *agent =
        FORMAT("-agentpath:%s=file=%s/%%p.hprof,force=n,verbose=n%s",
               for_agentpath(locate_agent(), folder), text_replace(folder, '%', "%%"), options);
    const char *own = getenv("JAVA_TOOL_OPTIONS");
    const char *variable = own && *own ? FORMAT("%s %s", own, vm_word(agent)) : vm_word(agent);

    struct list words = {0};
    list_add(&words, *command);
    const char *prefix = option_prefix(*command);
    if (prefix) {
        const char *relay = for_agentpath(locate("cli/.libs/relay.so", "bprof/relay.so"), folder);
        list_add(&words, FORMAT("%s-agentpath:%s=%s", prefix, relay, variable));
        list_add(&words, FORMAT("%s%s", prefix, agent));
    } else if (setenv("JAVA_TOOL_OPTIONS", variable, 1)) {
        out_of_memory();
    }
    while (*++command)
        list_add(&words, *command);
    return words;
}
