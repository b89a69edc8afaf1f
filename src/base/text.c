#include "base/text.h"

#include <stdio.h>
#include <string.h>

#include <openssl/asn1.h>

#include "base/macros.h"

size_t sdbs__utf8_next(uint32_t *code_point, const char *text, size_t length)
{
    unsigned long value = 0;
    int width = UTF8_getc((const unsigned char *)text, (int)SDBS__MIN(length, 4), &value);

    /* OpenSSL refuses overlong forms, but its releases differ on these two ranges. */
    if (width <= 0 || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF))
        return 0;
    *code_point = (uint32_t)value;
    return (size_t)width;
}

size_t sdbs__utf8_valid_prefix(const char *text, size_t length)
{
    size_t at = sdbs__text_is_ascii(text, length) ? length : 0;

    while (at < length) {
        uint32_t unused;
        size_t width =
            (unsigned char)text[at] < 0x80 ? 1 : sdbs__utf8_next(&unused, text + at, length - at);
        if (width == 0)
            break;
        at += width;
    }
    return at;
}

bool sdbs__text_printable(char *out, size_t size, const char *text, size_t length)
{
    size_t used = 0;
    size_t at = 0;

    while (at < length) {
        uint32_t point = 0;
        size_t width = sdbs__utf8_next(&point, text + at, length - at);
        bool plain = width > 0 && point >= 0x20 && (point < 0x7F || point > 0x9F);
        size_t needed = plain ? width : strlen("\\xNN");

        if (used + needed >= size)
            break;
        if (plain)
            memcpy(out + used, text + at, width);
        else
            snprintf(out + used, size - used, "\\x%02X", (unsigned char)text[at]);
        used += needed;
        at += plain ? width : 1;
    }
    out[used] = '\0';
    return at == length;
}

sdbs__short_text sdbs__excerpt(const char *text, size_t length)
{
    static const char more[] = "...";
    sdbs__short_text excerpt;

    length = sdbs__text_length(text, length);
    if (!sdbs__text_printable(excerpt.text, sizeof(excerpt.text) - strlen(more), text, length))
        memcpy(excerpt.text + strlen(excerpt.text), more, sizeof(more));
    return excerpt;
}

bool sdbs__parse_u64(uint64_t *out, const char *text, size_t length)
{
    uint64_t value = 0;

    length = sdbs__text_length(text, length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        uint64_t digit = (uint64_t)(text[i] - '0');
        if (value > (UINT64_MAX - digit) / 10)
            return false;
        value = value * 10 + digit;
    }
    *out = value;
    return length > 0;
}

bool sdbs__is_domain_text(const char *text, size_t least, size_t most)
{
    size_t length =
        strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");

    return text[length] == '\0' && length >= least && length <= most;
}

sdbs_status sdbs__domain_name_check(const char *domain, sdbs_error *error)
{
    if (domain && sdbs__is_domain_text(domain, 3, SDBS_MAX_DOMAIN_NAME))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is not a domain name; use 3 to %d characters from a-z A-Z 0-9 _ - .",
                      sdbs__excerpt(domain, SDBS_NUL_TERMINATED).text, SDBS_MAX_DOMAIN_NAME);
}

bool sdbs__is_location_name(const char *text)
{
    return text && sdbs__is_domain_text(text, 1, SDBS_MAX_LOCATION_NAME) && strcmp(text, ".") != 0;
}

sdbs_status sdbs__location_name_check(const char *name, sdbs_error *error)
{
    if (sdbs__is_location_name(name))
        return SDBS_OK;
    return SDBS__FAIL(
        error, SDBS_ERR_INVALID,
        "\"%s\" is not a location's name; use 1 to %d characters from a-z A-Z 0-9 _ - .",
        sdbs__excerpt(name, SDBS_NUL_TERMINATED).text, SDBS_MAX_LOCATION_NAME);
}

sdbs_status sdbs__table_name_check(const char *name, sdbs_error *error)
{
    if (name && sdbs__is_domain_text(name, 1, SDBS_MAX_TABLE_NAME))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is not a table name; use 1 to %d characters from a-z A-Z 0-9 _ - .",
                      sdbs__excerpt(name, SDBS_NUL_TERMINATED).text, SDBS_MAX_TABLE_NAME);
}
