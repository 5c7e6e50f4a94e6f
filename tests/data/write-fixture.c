/* Saves the unit tests' profile for the command's tests, which need marks and names that a real
 * VM does not produce on demand. */
#include <stdio.h>
#include <string.h>

#include "../unit/hprof_fixture.h"
#include "hprof.h"

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fputs("usage: write-fixture FILE [edited|text]\n", stderr);
        return 2;
    }
    struct profile profile = fixture_profile();
    const char *variant = argc > 2 ? argv[2] : "";
    if (!strcmp(variant, "edited"))
        ((uint8_t *)profile.methods[FIXTURE_SUM].code)[0] = OP_ICONST_1;
    struct hprof_style style = {.text = !strcmp(variant, "text"), .replace = true};
    int error = hprof_save(&profile, argv[1], &style);
    arena_release(&profile.arena);
    return error != 0;
}
