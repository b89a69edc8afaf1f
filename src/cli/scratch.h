/* Temporary files, for what is too large to keep in memory. */
#ifndef CLI_SCRATCH_H
#define CLI_SCRATCH_H

#include <stdbool.h>
#include <stdio.h>

const char *scratch_folder(void);

/* A file without a name, to write and read. Reports a failure, and returns NULL. */
FILE *scratch_open(void);

/* Reports errno as a failure to use one, and returns false. */
bool scratch_failed(void);

#endif
