/* Temporary files, for what is too large to keep in memory. */
#ifndef CLI_TEMPFILE_H
#define CLI_TEMPFILE_H

#include <stdbool.h>
#include <stdio.h>

const char *tempfile_folder(void);

/* Opens an unlinked file for writing and reading. Reports a failure, and returns NULL. */
FILE *tempfile_open(void);

/* Reports errno as a failure of a temporary file, and returns false. */
bool tempfile_failed(void);

#endif
