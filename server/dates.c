#include "server/dates.h"

#include <ctype.h>
#include <time.h>

/* Reads ".5", ".05" or ".005", for which strptime() has no field. Returns what follows. */
static const char *parse_fraction(int *ms, const char *at)
{
    if (at[0] != '.' || !isdigit((unsigned char)at[1]))
        return at;
    at++;
    for (int scale = 100; scale > 0 && isdigit((unsigned char)*at); scale /= 10)
        *ms += (*at++ - '0') * scale;
    return at;
}

bool sdbs__server_parse_time(int64_t *epoch_ms, server_text text)
{
    struct tm fields = {0};
    struct tm zone = {0};
    int ms = 0;

    /* strptime() also takes spaces and short fields, which the checks on length rule out. */
    const char *at = strptime(text.bytes, "%FT%T", &fields);
    if (!at || (size_t)(at - text.bytes) != strlen("2010-01-31T23:59:59"))
        return false;
    at = parse_fraction(&ms, at);
    if (strcmp(at, "Z") == 0 || strlen(at) == strlen("-07:00"))
        at = strptime(at, "%z", &zone);
    if (at != text.bytes + text.length)
        return false;

    int day = fields.tm_mday;
    *epoch_ms = ((int64_t)timegm(&fields) - zone.tm_gmtoff) * 1000 + ms;
    return fields.tm_mday == day; /* timegm() moves 30 February to March */
}

server_http_date sdbs__server_http_date(int64_t epoch_ms)
{
    time_t seconds = (time_t)(epoch_ms / 1000);
    struct tm fields;
    server_http_date date = {""};

    if (gmtime_r(&seconds, &fields))
        strftime(date.text, sizeof(date.text), "%a, %d %b %Y %T GMT", &fields);
    return date;
}
