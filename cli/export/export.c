#include "../cli.h"

int export_main(int argc, char **argv)
{
    (void)argc;
    die("%s is not built yet", argv[0]);
}
