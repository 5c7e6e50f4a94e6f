#include "../cli.h"

int diff_main(int argc, char **argv)
{
    (void)argc;
    die("%s is not built yet", argv[0]);
}
