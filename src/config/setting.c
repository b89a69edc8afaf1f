#include "config/setting.h"

#include <stdlib.h>
#include <string.h>

#include "config/profile.h"

const char *sdbs__first_set(const char *first, const char *second)
{
    if (first && *first)
        return first;
    return second && *second ? second : NULL;
}

const char *sdbs__variable(const sdbs__sources *sources, const char *name)
{
    return sources->use_environment ? sdbs__first_set(getenv(name), NULL) : NULL;
}

const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key)
{
    return sdbs__first_set(sdbs__first_set(option, sdbs__variable(sources, variable)),
                           sdbs__profile_get(sources->profile, key));
}

bool sdbs__setting_keep(char **out, const char *text)
{
    *out = text ? strdup(text) : NULL;
    return *out || !text;
}
