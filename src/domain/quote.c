#include <stdlib.h>
#include <string.h>

#include "sdbshard/domain.h"

static char *quote(const char *text, char mark)
{
    char *quoted = text ? malloc(2 * strlen(text) + 3) : NULL;
    char *at = quoted;

    if (!quoted)
        return NULL;
    *at++ = mark;
    for (; *text; text++) {
        if (*text == mark)
            *at++ = mark;
        *at++ = *text;
    }
    *at++ = mark;
    *at = '\0';
    return quoted;
}

char *sdbs_quote_value(const char *value)
{
    return quote(value, '\'');
}

char *sdbs_quote_name(const char *name)
{
    return quote(name, '`');
}
