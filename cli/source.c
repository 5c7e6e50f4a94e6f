#include "source.h"

#include <ctype.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "names.h"
#include "text.h"

enum { MOST_ENTRIES_BY_DEFAULT = 200000, OPEN_FOLDERS = 16 };

struct root {
    const char *path;
    zip_t *archive;    /* NULL for a folder */
    size_t most;       /* entries of a folder to look at */
    struct list files; /* listed on first use; by name, and the shortest path first */
    bool listed;
};

struct sources {
    struct root *roots;
    size_t count;
    const char *vm;
    bool looked_for_jdk;
    const struct profile_class *last_class, *located_class;
    const struct source_file *last_file;
    const char *located_path;
};

static void add_root(struct sources *sources, const char *path, size_t most)
{
    struct root *root = &sources->roots[sources->count++];
    *root = (struct root){path, open_archive("--source", path), .most = most};
}

struct sources *sources_open(const struct list *roots, const char *vm)
{
    struct sources *sources = NEW(struct sources, 1);
    *sources = (struct sources){.roots = NEW(struct root, roots->count + 2), .vm = vm};
    for (size_t i = 0; i < roots->count; i++)
        add_root(sources, roots->items[i], SIZE_MAX);
    if (!roots->count)
        add_root(sources, ".", MOST_ENTRIES_BY_DEFAULT);
    return sources;
}

/* Another version's source would put counts on the wrong lines. */
static bool is_version(const char *home, const char *vm)
{
    static const char key[] = "JAVA_VERSION=\"";
    size_t size;
    const char *release = read_whole(NULL, FORMAT("%s/release", home), &size);
    const char *version = release ? strstr(release, key) : NULL;
    if (!version)
        return false;
    version += sizeof key - 1;
    /* The VM of 1.8.0_472 calls itself 25.472. */
    const char *old = strncmp(version, "1.8.0_", 6) ? NULL : version + 6;
    const char *word = FORMAT(" %s%.*s", old ? "25." : "", (int)strcspn(old ? old : version, "\""),
                              old ? old : version);
    const char *found = strstr(vm, word);
    return found && strchr("+- ", found[strlen(word)]);
}

static void add_jdk(struct sources *sources)
{
    struct list homes = {0};
    const char *java_home = getenv("JAVA_HOME");
    if (java_home)
        list_add(&homes, java_home);
    glob_t found = {0};
    (void)glob("/usr/lib/jvm/*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        list_add(&homes, FORMAT("%s", found.gl_pathv[i]));
    globfree(&found);

    sources->looked_for_jdk = true;
    for (size_t i = 0; i < 2 * homes.count; i++) {
        const char *path = FORMAT("%s/%ssrc.zip", homes.items[i / 2], i % 2 ? "" : "lib/");
        zip_t *archive =
            is_version(homes.items[i / 2], sources->vm) ? zip_open(path, ZIP_RDONLY, NULL) : NULL;
        if (archive) {
            sources->roots[sources->count++] = (struct root){path, .archive = archive};
            return;
        }
    }
}

static struct root *listing; /* nftw passes no context */

static int visit(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    if (!listing->most--)
        return FTW_STOP;
    if (kind == FTW_D && place->level && path[place->base] == '.')
        return FTW_SKIP_SUBTREE;
    if (kind == FTW_F && S_ISREG(status->st_mode))
        list_add(&listing->files, FORMAT("%s", strncmp(path, "./", 2) ? path : path + 2));
    return FTW_CONTINUE;
}

static int by_name_and_length(const void *left, const void *right)
{
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    int order = strcmp(base_name(a), base_name(b));
    order = order ? order : ORDER(strlen(a), strlen(b));
    return order ? order : strcmp(a, b);
}

static void list_root(struct root *root)
{
    root->listed = true;
    listing = root;
    if (!root->archive)
        (void)nftw(root->path, visit, OPEN_FOLDERS, FTW_ACTIONRETVAL);
    for (zip_int64_t i = 0; root->archive && i < zip_get_num_entries(root->archive, 0); i++) {
        const char *name = zip_get_name(root->archive, (zip_uint64_t)i, 0);
        if (name)
            list_add(&root->files, name);
    }
    if (root->files.count)
        qsort((void *)root->files.items, root->files.count, sizeof(char *), by_name_and_length);
}

/* Lines end in LF, CR or both (JLS 3.4). */
static struct list split_lines(char *text)
{
    struct list lines = {0};
    if (!strncmp(text, "\xEF\xBB\xBF", 3))
        text += 3;
    while (*text) {
        char *end = text + strcspn(text, "\r\n");
        list_add(&lines, text);
        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
    }
    return lines;
}

/* The package that a Java, Kotlin, Scala or Groovy file declares, or empty. */
static const char *declared_package(const struct list *lines)
{
    bool in_comment = false;
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i] + strspn(lines->items[i], " \t");
        if (!in_comment && !strncmp(line, "package", 7) && isblank((unsigned char)line[7])) {
            line += 7 + strspn(line + 7, " \t");
            return FORMAT("%.*s", (int)strcspn(line, "; \t{/"), line);
        }
        in_comment = (in_comment || !strncmp(line, "/*", 2)) && !strstr(line, "*/");
    }
    return "";
}

static const char *path_in_package(const char *package, const char *name)
{
    return *package ? FORMAT("%s/%s", text_replace(package, '.', "/"), name) : name;
}

const char *source_path(const struct method *method)
{
    return path_in_package(method->package, base_name(method->owner->source));
}

static bool lies_in_package(const char *path, const char *package)
{
    const char *ending = path_in_package(package, base_name(path));
    size_t size = strlen(path), ending_size = strlen(ending);
    const char *tail = path + (size > ending_size ? size - ending_size : 0);
    return *package && !strcmp(tail, ending) && (tail == path || tail[-1] == '/');
}

/* A file of the right name is the class's if it declares the class's package, or lies
 * in that package's folder. */
static const struct source_file *try_file(const struct root *root, const char *path,
                                          const char *package)
{
    struct source_file *file = NEW(struct source_file, 1);
    file->origin = root->archive ? FORMAT("%s!%s", root->path, path) : path;
    size_t size;
    char *text = read_whole(root->archive, path, &size);
    if (!text || strlen(text) != size) {
        say("%s: %s", file->origin, text ? "not UTF-8 text" : "unreadable, or larger than 64 MB");
        return NULL;
    }
    file->lines = split_lines(text);
    bool fits = lies_in_package(path, package) || !strcmp(declared_package(&file->lines), package);
    return fits ? file : NULL;
}

/* The files that are named as a method's source is. Without debug data a class has no lines
 * either, so its file name need not be guessed. */
static struct list namesakes(struct root *root, const struct method *method)
{
    const char *name = base_name(method->owner->source);
    if (!root->listed)
        list_root(root);
    const char **files = root->files.items;
    size_t low = 0, high = root->files.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(base_name(files[middle]), name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (*name && high < root->files.count && !strcmp(base_name(files[high]), name))
        high++;
    return high > low ? (struct list){files + low, high - low} : (struct list){0};
}

static const struct source_file *search(struct root *root, const struct method *method)
{
    struct list paths = namesakes(root, method);
    const struct source_file *file = NULL;
    for (size_t i = 0; !file && i < paths.count; i++)
        file = try_file(root, paths.items[i], method->package);
    return file;
}

/* A file in its package's folder need not be read. */
static const char *locate(struct root *root, const struct method *method)
{
    struct list paths = namesakes(root, method);
    for (size_t i = 0; i < paths.count; i++)
        if (lies_in_package(paths.items[i], method->package))
            return paths.items[i];
    const struct source_file *file = search(root, method);
    return file ? file->origin : NULL;
}

const char *sources_locate(struct sources *sources, const struct method *method)
{
    if (sources->located_class == method->owner)
        return sources->located_path;
    const char *path = NULL;
    for (size_t i = 0; !path && i < sources->count; i++)
        path = sources->roots[i].archive ? NULL : locate(&sources->roots[i], method);
    sources->located_class = method->owner;
    return sources->located_path = path;
}

const struct source_file *sources_find(struct sources *sources, const struct method *method)
{
    if (sources->last_class == method->owner)
        return sources->last_file;
    const struct source_file *file = NULL;
    for (size_t i = 0; !file && i < sources->count; i++) {
        file = search(&sources->roots[i], method);
        if (!file && i + 1 == sources->count && !sources->looked_for_jdk)
            add_jdk(sources);
    }
    sources->last_class = method->owner;
    return sources->last_file = file;
}
