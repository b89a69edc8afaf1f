/* Finding and reading AWS's config and credentials files. */
#ifndef SDBS_CONFIG_AWS_FILE_H
#define SDBS_CONFIG_AWS_FILE_H

#include "config/ini.h"

/* Either still starts with "~/" if there is no home folder, and then names no file. */
typedef struct sdbs__aws_paths {
    char *config;
    char *credentials;
} sdbs__aws_paths;

/* From the environment. Dispose of them even on failure. */
sdbs_status sdbs__aws_paths_init(sdbs__aws_paths *out, sdbs_error *error);
void sdbs__aws_paths_dispose(sdbs__aws_paths *paths);

typedef struct sdbs__aws_file {
    const char *path; /* borrowed */
    const char *note; /* to follow the path in a message: why it was not read, or "" */
    sdbs__ini ini;
} sdbs__aws_file;

/* As in the AWS tools, an absent or forbidden file is empty. Dispose of `ini` even on failure. */
sdbs_status sdbs__aws_file_read(sdbs__aws_file *out, const char *path, sdbs_error *error);

#endif
