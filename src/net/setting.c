#include "net/setting.h"

#include <stdlib.h>
#include <string.h>

static const char *from_environment(const char *variable)
{
    const char *value = variable ? getenv(variable) : NULL;

    return value && *value ? value : NULL;
}

const char *sdbs__setting(const char *option, const char *variable, const char *second_variable)
{
    const char *value = option && *option ? option : from_environment(variable);

    return value ? value : from_environment(second_variable);
}

bool sdbs__setting_keep(char **out, const char *text)
{
    *out = text ? strdup(text) : NULL;
    return *out || !text;
}
