/*
 * Times as fixed-width ISO 8601 in UTC. This is a stored format. The calendar is worked out here
 * because gmtime_r() depends on the width of time_t and, for leap seconds, on TZ.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/codec.h"

#define EXAMPLE "2009-02-13T23:31:30.000000Z"

#define US_PER_SECOND INT64_C(1000000)
#define US_PER_DAY (86400 * US_PER_SECOND)
#define FIRST_US INT64_C(-62135596800000000) /* the start of the year 1 */
#define LAST_US INT64_C(253402300799999999)  /* the end of 9999 */

/* Days are counted from 0001-01-01, so that no division meets a negative number. */
static int days_before_year(int year)
{
    int past = year - 1;

    return past * 365 + past / 4 - past / 100 + past / 400;
}

static int days_before_month(int year, int month)
{
    static const int in_common_year[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return days_before_year(year) + in_common_year[month - 1] + (leap && month > 2);
}

static bool spell_time(sdbs_encoded *out, int64_t unix_us)
{
    if (unix_us < FIRST_US || unix_us > LAST_US)
        return false;

    int64_t us = unix_us - FIRST_US;
    int day = (int)(us / US_PER_DAY);
    int second = (int)(us % US_PER_DAY / US_PER_SECOND);
    int year = day / 366 + 1;
    int month = 12;

    while (days_before_year(year + 1) <= day)
        year++;
    while (month > 1 && days_before_month(year, month) > day)
        month--;
    snprintf(out->text, sizeof(out->text), "%04d-%02d-%02dT%02d:%02d:%02d.%06dZ", year, month,
             day - days_before_month(year, month) + 1, second / 3600, second / 60 % 60, second % 60,
             (int)(us % US_PER_SECOND));
    return true;
}

sdbs_status sdbs_encode_time(sdbs_encoded *out, int64_t unix_us, sdbs_error **err)
{
    if (!out)
        return sdbs__report_null_argument(err);
    out->text[0] = '\0';
    if (spell_time(out, unix_us))
        return SDBS_OK;
    return sdbs__report_new(err, SDBS_ERR_INVALID,
                            "the time %" PRId64 " is outside the years 1 to 9999; give it "
                            "in microseconds since 1970",
                            unix_us);
}

/* The number in these few digits, or 0 if they are something else. */
static int field(const char *text, size_t width)
{
    uint64_t value = 0;

    return sdbs__parse_u64(&value, text, width) ? (int)value : 0;
}

static bool parse_time(int64_t *out, const char *text, size_t length)
{
    if (length != strlen(EXAMPLE))
        return false;

    int year = field(text, 4);
    int month = field(text + 5, 2);
    if (year < 1 || month < 1 || month > 12)
        return false;

    int day = days_before_month(year, month) + field(text + 8, 2) - 1;
    int second = field(text + 11, 2) * 3600 + field(text + 14, 2) * 60 + field(text + 17, 2);
    int64_t unix_us = FIRST_US + day * US_PER_DAY + second * US_PER_SECOND + field(text + 20, 6);
    sdbs_encoded again;

    /* Spelling it again catches every other flaw, from a wrong separator to 30 February. */
    if (!spell_time(&again, unix_us) || memcmp(again.text, text, length) != 0)
        return false;
    *out = unix_us;
    return true;
}

sdbs_status sdbs_decode_time(int64_t *out, const char *text, size_t length, sdbs_error **err)
{
    if (!out)
        return sdbs__report_null_argument(err);
    *out = 0;
    if (!parse_time(out, text, sdbs__text_length(text, length)))
        return sdbs__report_not_encoded("time", EXAMPLE, text, length, err);
    return SDBS_OK;
}
