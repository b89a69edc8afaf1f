/*
 * For LD_PRELOAD. It puts $FAKE_STORE/bundle.pem and $FAKE_STORE/directory in place of the
 * system's certificates, wherever libcurl looks for those, and says when the bundle is read.
 */
#undef _FILE_OFFSET_BITS /* which would rename the functions below */

#include <curl/curl.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *bundle;
static const char *directory;

__attribute__((constructor)) static void find_store(void)
{
    const curl_version_info_data *curl = curl_version_info(CURLVERSION_NOW);

    bundle = curl->cainfo;
    directory = curl->capath;
    fprintf(stderr, "store: libcurl %06x with%s%s\n", curl->version_num, bundle ? " a bundle" : "",
            directory ? " a directory" : "");
}

static const char *redirect(char out[PATH_MAX], const char *path)
{
    if (bundle && strcmp(path, bundle) == 0)
        snprintf(out, PATH_MAX, "%s/bundle.pem", getenv("FAKE_STORE"));
    else if (directory && strncmp(path, directory, strlen(directory)) == 0)
        snprintf(out, PATH_MAX, "%s/directory%s", getenv("FAKE_STORE"), path + strlen(directory));
    else
        return path;
    return out;
}

static FILE *open_with(const char *function, const char *path, const char *mode)
{
    FILE *(*real)(const char *, const char *);
    char other[PATH_MAX];

    if (bundle && strcmp(path, bundle) == 0)
        fputs("store: the bundle is read\n", stderr);
    *(void **)&real = dlsym(RTLD_NEXT, function);
    return real(redirect(other, path), mode);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
FILE *fopen(const char *path, const char *mode)
{
    return open_with("fopen", path, mode);
}

FILE *fopen64(const char *path, const char *mode)
{
    return open_with("fopen64", path, mode);
}

int stat(const char *path, struct stat *out)
{
    char other[PATH_MAX];

    return fstatat(AT_FDCWD, redirect(other, path), out, 0);
}

int stat64(const char *path, struct stat64 *out)
{
    char other[PATH_MAX];

    return fstatat64(AT_FDCWD, redirect(other, path), out, 0);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
