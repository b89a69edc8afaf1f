/* A scratch home folder for AWS files, in an environment with no AWS variable. */
#ifndef SDBS_TESTS_AWS_HOME_H
#define SDBS_TESTS_AWS_HOME_H

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/testing.h"

static char aws_home[64];

/* Valid until the next call. */
static inline const char *aws_path(const char *name)
{
    static char path[128];

    snprintf(path, sizeof(path), "%s/.aws/%s", aws_home, name);
    return path;
}

static inline void write_aws_file(const char *name, const char *text)
{
    FILE *file = fopen(aws_path(name), "w");

    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static inline int aws_home_set_up(void **state)
{
    (void)state;
    snprintf(aws_home, sizeof(aws_home), "/tmp/sdbshard-home-XXXXXX");
    assert_non_null(mkdtemp(aws_home));
    clearenv();
    setenv("HOME", aws_home, 1);
    setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
    /* If a fault chose one of AWS's URLs, this malformed proxy would stop the request. */
    setenv("https_proxy", "none://127.0.0.1", 1);
    setenv("no_proxy", "127.0.0.1,localhost", 1);
    return mkdir(aws_path(""), 0700);
}

static inline int aws_home_tear_down(void **state)
{
    (void)state;
    remove(aws_path("config"));
    remove(aws_path("credentials"));
    rmdir(aws_path(""));
    return rmdir(aws_home);
}

#endif
