#include "scratch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

const char *scratch_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

bool scratch_failed(void)
{
    report("cannot use a temporary file in %s: %s; set TMPDIR to a folder with room for the table",
           scratch_folder(), strerror(errno));
    return false;
}

FILE *scratch_open(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/sdbshard-XXXXXX", scratch_folder());

    int fd = mkstemp(path);
    if (fd < 0) {
        scratch_failed();
        return NULL;
    }
    unlink(path);

    FILE *file = fdopen(fd, "w+");
    if (!file) {
        scratch_failed();
        close(fd);
    }
    return file;
}
