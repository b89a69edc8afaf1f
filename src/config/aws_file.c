#include "config/aws_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <openssl/crypto.h>

#include "base/buffer.h"
#include "base/text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum {
    MAX_FILE = 1 << 20
};

static bool is_under_home(const char *path)
{
    return strncmp(path, "~/", 2) == 0;
}

/* The value of the $NAME or ${NAME} that starts `text`, and in `length` its bytes; or NULL. */
static const char *read_variable(size_t *length, const char *text)
{
    if (*text != '$')
        return NULL;

    bool is_braced = text[1] == '{';
    const char *start = text + 1 + is_braced;
    size_t name_length = strspn(start, NAME_CHARACTERS);
    char name[128];

    if (name_length == 0 || name_length >= sizeof(name) || (is_braced && start[name_length] != '}'))
        return NULL;
    snprintf(name, sizeof(name), "%.*s", (int)name_length, start);
    *length = name_length + (is_braced ? strlen("${}") : strlen("$"));
    return getenv(name);
}

/* Expands ~/ and variables, as botocore does. NULL for lack of memory. */
static char *find_path(const char *variable, const char *usual)
{
    const char *path = sdbs__first_set(getenv(variable), usual);
    const char *home = sdbs__first_set(getenv("HOME"), NULL);
    bool has_home = home && is_under_home(path);
    sdbs__buffer expanded = {0};

    sdbs__buffer_puts(&expanded, has_home ? home : "");
    for (const char *at = path + has_home; *at;) {
        size_t length = 0;
        const char *value = read_variable(&length, at);

        sdbs__buffer_append(&expanded, value ? value : at, value ? strlen(value) : 1);
        at += value ? length : 1;
    }
    if (expanded.failed)
        sdbs__buffer_dispose(&expanded);
    return expanded.data;
}

sdbs_status sdbs__aws_paths_init(sdbs__aws_paths *out, sdbs_error *error)
{
    out->config = find_path("AWS_CONFIG_FILE", "~/.aws/config");
    out->credentials = find_path("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials");
    return out->config && out->credentials ? SDBS_OK : SDBS__NO_MEMORY(error);
}

void sdbs__aws_paths_dispose(sdbs__aws_paths *paths)
{
    free(paths->config);
    free(paths->credentials);
}

static sdbs_status cannot_read(const sdbs__aws_file *file, int cause, sdbs_error *error)
{
    char reason[128] = "";

    strerror_r(cause, reason, sizeof(reason));
    return SDBS__FAIL(error, SDBS_ERR_CONFIG, "cannot read %s: %s", file->path, reason);
}

/* The bytes read, which are fewer if the file has shrunk, or -1. */
static ssize_t read_fully(int descriptor, char *text, size_t size)
{
    size_t length = 0;

    while (length < size) {
        ssize_t count = read(descriptor, text + length, size - length);

        if (count == 0)
            break;
        if (count > 0)
            length += (size_t)count;
        else if (errno != EINTR)
            return -1;
    }
    return (ssize_t)length;
}

/* Without stdio or a growing buffer, which would leave copies of secrets that nobody wipes. */
static sdbs_status parse(sdbs__aws_file *file, int descriptor, size_t size, sdbs_error *error)
{
    char *text = malloc(size + 1);
    sdbs_status status;

    if (!text)
        return SDBS__NO_MEMORY(error);

    ssize_t length = read_fully(descriptor, text, size);
    if (length < 0)
        status = cannot_read(file, errno, error);
    else if ((status = sdbs__ini_parse(&file->ini, text, (size_t)length, error)) == SDBS_ERR_CONFIG)
        sdbs__error_reword(error, status, "in %s, %s", file->path, error->message);
    OPENSSL_cleanse(text, size);
    free(text);
    return status;
}

static sdbs_status read_open_file(sdbs__aws_file *file, int descriptor, sdbs_error *error)
{
    struct stat facts;

    if (fstat(descriptor, &facts) != 0)
        return cannot_read(file, errno, error);
    if (!S_ISREG(facts.st_mode)) {
        file->note = " (not a regular file)";
        return SDBS_OK;
    }
    if (facts.st_size > MAX_FILE)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "%s is over the limit of 1 MiB; name a smaller file in AWS_CONFIG_FILE "
                          "or AWS_SHARED_CREDENTIALS_FILE",
                          file->path);
    return parse(file, descriptor, (size_t)facts.st_size, error);
}

sdbs_status sdbs__aws_file_read(sdbs__aws_file *out, const char *path, sdbs_error *error)
{
    *out = (sdbs__aws_file){.path = path, .note = ""};
    if (is_under_home(path)) {
        out->note = " (HOME is not set)";
        return SDBS_OK;
    }

    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);
    if (descriptor >= 0) {
        sdbs_status status = read_open_file(out, descriptor, error);

        close(descriptor);
        return status;
    }
    if (errno == ENOENT || errno == ENOTDIR)
        out->note = " (no such file)";
    else if (errno == EACCES || errno == EPERM)
        out->note = " (permission denied)";
    else
        return cannot_read(out, errno, error);
    return SDBS_OK;
}
