#include "base/options.h"

#include <string.h>

enum {
    MAX_STRUCT = 4096
};

sdbs_status sdbs__options_copy(void *out, size_t size, const void *given, sdbs_error *error)
{
    const unsigned char *bytes = given;
    size_t given_size = 0;

    memset(out, 0, size);
    if (given) {
        memcpy(&given_size, given, sizeof(given_size));
        if (given_size < sizeof(size_t) || given_size > MAX_STRUCT)
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "a struct's size field is not set; set it to the struct's sizeof, "
                              "or use its SDBS_ macro");
        memcpy(out, given, SDBS__MIN(size, given_size));
    }
    for (size_t i = size; i < given_size; i++) {
        if (bytes[i] != 0)
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "an option needs a later release than sdbshard " SDBS_VERSION);
    }
    memcpy(out, &size, sizeof(size));
    return SDBS_OK;
}
