#include "str.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include <jansson.h>

#include "report.h"

static bool is_bidi_control(wchar_t c)
{
    return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

static int escape_control(char *out, wchar_t c)
{
    switch (c) {
    case L'\n':
        return sprintf(out, "\\n");
    case L'\r':
        return sprintf(out, "\\r");
    case L'\t':
        return sprintf(out, "\\t");
    default:
        return sprintf(out, "\\u%04X", (unsigned)c);
    }
}

char *str_escape(const char *text, size_t length)
{
    char *escaped = allocate(length * strlen("\\u0000") + 1);
    char *out = escaped;

    for (size_t at = 0; at < length;) {
        wchar_t c = 0;
        size_t size = text[at] ? mbrtowc(&c, text + at, length - at, &(mbstate_t){0}) : 1;

        if (size > length - at) {
            out += sprintf(out, "\\x%02X", (unsigned char)text[at]);
            size = 1;
        } else if (iswcntrl((wint_t)c) || is_bidi_control(c)) {
            out += escape_control(out, c);
        } else {
            memcpy(out, text + at, size);
            out += size;
        }
        at += size;
    }
    return escaped;
}

size_t str_width(const char *escaped)
{
    size_t width = 0;
    wchar_t c = 0;

    for (int size; (size = mbtowc(&c, escaped, MB_CUR_MAX)) > 0; escaped += size)
        width += wcwidth(c) < 0 ? 1 : (size_t)wcwidth(c);
    return width;
}

bool str_is_utf8(const char *text, size_t length)
{
    json_t *string = json_stringn(text, length);
    bool valid = string != NULL;

    json_decref(string);
    return valid;
}

bool str_is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c);
}

size_t str_span(const char *text, size_t length, const char *set)
{
    size_t at = 0;

    while (at < length && str_is_one_of(text[at], set))
        at++;
    return at;
}

int str_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int order = memcmp(a, b, a_length < b_length ? a_length : b_length);

    return order ? order : (a_length > b_length) - (a_length < b_length);
}

bool str_to_number(uint64_t *out, const char *text, size_t length)
{
    uint64_t number = 0;

    for (size_t i = 0; i < length; i++) {
        uint64_t digit = (uint64_t)(text[i] - '0');

        if (digit > 9 || number > (UINT64_MAX - digit) / 10)
            return false;
        number = number * 10 + digit;
    }
    *out = number;
    return length > 0;
}

bool str_to_integer(int64_t *out, const char *text)
{
    bool is_negative = *text == '-';
    const char *digits = text + (is_negative || *text == '+');
    uint64_t size;

    if (!str_to_number(&size, digits, strlen(digits)) || size > (uint64_t)INT64_MAX + is_negative)
        return false;
    *out = is_negative && size > 0 ? -(int64_t)(size - 1) - 1 : (int64_t)size;
    return true;
}

char *str_format(const char *format, ...)
{
    char *text = NULL;
    size_t size;
    FILE *stream = or_exit(open_memstream(&text, &size));
    va_list args;

    va_start(args, format);
    vfprintf(stream, format, args);
    va_end(args);
    close_memstream(stream);
    return text;
}
