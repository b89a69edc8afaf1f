#include "values/csv_marks.h"

#include "str.h"

bool csv_needs_guard(const char *text, size_t length)
{
    size_t start = 0;

    /* A spreadsheet may drop control characters, NUL among them, as well as blanks. */
    while (start < length && (unsigned char)text[start] <= ' ')
        start++;
    if (start == length)
        return false;
    if (text[start] == '-')
        return start + 1 + str_span(text + start + 1, length - start - 1, "0123456789.") < length;
    return str_is_one_of(text[start], "=+@'[");
}

bool csv_has_guard(const char *text, size_t length)
{
    return length > 0 && *text == '\'' && csv_needs_guard(text + 1, length - 1);
}

json_t *csv_list(const char *text, size_t length)
{
    json_t *list =
        length > 0 && *text == '[' ? json_loadb(text, length, JSON_ALLOW_NUL, NULL) : NULL;
    size_t strings = 0;

    while (json_is_string(json_array_get(list, strings)))
        strings++;
    if (strings >= 2 && strings == json_array_size(list))
        return list;
    json_decref(list);
    return NULL;
}
