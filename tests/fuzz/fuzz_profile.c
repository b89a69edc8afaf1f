/* The input is both of AWS's files. It is only read: no key source that it names is used. */
#include <sys/mman.h>
#include <unistd.h>

#include "config/profile.h"
#include "fuzz.h"

static void check_entries(const char *text, size_t length)
{
    sdbs__ini ini = {0};
    sdbs_error error;

    if (sdbs__ini_parse(&ini, text, length, &error) < 0) {
        require_clean_error(&error, SDBS_ERR_CONFIG);
    } else {
        for (const sdbs__ini_entry *at = ini.entries; at && at < ini.entries + ini.count; at++) {
            REQUIRE(sdbs__ini_find(&ini, at->section, at->parent, at->key));
            REQUIRE(at->line >= 1 && at->line <= length && !strchr(at->value, '\n'));
            REQUIRE(strncmp(at->whole, at->value, strlen(at->value)) == 0);
        }
    }
    sdbs__ini_dispose(&ini);
}

static void check_profile(const sdbs__aws_paths *paths, const char *name)
{
    sdbs__profile profile;
    const char *url = NULL;
    sdbs_error error;

    if (sdbs__profile_load(&profile, paths, name, &error) < 0 ||
        sdbs__profile_check_exists(&profile, &error) < 0 ||
        sdbs__profile_endpoint_url(&url, &profile, "simpledb", &error) < 0) {
        require_clean_error(&error, SDBS_ERR_CONFIG);
    } else {
        const char *region = sdbs__profile_get(&profile, "region");
        sdbs__profile source;

        REQUIRE((!url || *url) && (!region || *region));
        if (sdbs__profile_get(&profile, "source_profile") &&
            sdbs__profile_find_source(&source, &profile, &error) < 0)
            require_clean_error(&error, SDBS_ERR_CONFIG);
    }
    sdbs__profile_dispose(&profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("profile", 0);
    char path[32];
    const sdbs__aws_paths paths = {.config = path, .credentials = path};

    check_entries((const char *)data, size);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    check_profile(&paths, NULL);
    check_profile(&paths, "p");
    close(file);
    return 0;
}
