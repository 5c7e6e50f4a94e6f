#include "../cli.h"

int merge_main(int argc, char **argv)
{
    (void)argc;
    die("%s is not built yet", argv[0]);
}
