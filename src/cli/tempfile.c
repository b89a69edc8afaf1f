#include "tempfile.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report.h"

const char *tempfile_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

bool tempfile_failed(void)
{
    return FAIL("cannot use a temporary file in %s: %s; set TMPDIR to a folder with room for the "
                "table",
                tempfile_folder(), strerror(errno));
}

FILE *tempfile_open(void)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/sdbshard-XXXXXX", tempfile_folder());

    int fd = mkstemp(path);
    FILE *file = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;

    if (!file)
        tempfile_failed();
    if (!file && fd >= 0)
        close(fd);
    return file;
}
