#include "route/pieces.h"

#include <stdio.h>
#include <string.h>

enum {
    PART_BYTES = 1000
};

typedef struct label {
    char text[48];
} label;

static label label_of(size_t index, size_t count)
{
    label result;

    snprintf(result.text, sizeof(result.text), "%zu/%zu:", index + 1, count);
    return result;
}

size_t sdbs__pieces_count(const char *text)
{
    return SDBS__MAX((strlen(text) + PART_BYTES - 1) / PART_BYTES, 1);
}

size_t sdbs__pieces_cut(sdbs__buffer *out, const char *text)
{
    size_t count = sdbs__pieces_count(text);

    for (size_t i = 0; i < count; i++) {
        sdbs__buffer_printf(out, "%s%.*s", label_of(i, count).text, PART_BYTES,
                            text + i * PART_BYTES);
        sdbs__buffer_append(out, "", 1);
    }
    return out->failed ? 0 : count;
}

static const char *find_part(const sdbs_item *item, const char *name, const label *wanted)
{
    size_t length = strlen(wanted->text);

    for (const sdbs_attr *attr = NULL; (attr = sdbs_item_find(item, name, attr));) {
        if (strncmp(attr->value, wanted->text, length) == 0 &&
            strlen(attr->value) == attr->value_length)
            return attr->value + length;
    }
    return NULL;
}

bool sdbs__pieces_join(sdbs__buffer *out, const sdbs_item *item, const char *name)
{
    size_t count = 0;

    for (const sdbs_attr *attr = NULL; (attr = sdbs_item_find(item, name, attr));)
        count++;
    for (size_t i = 0; i < count; i++) {
        label wanted = label_of(i, count);
        const char *part = find_part(item, name, &wanted);

        if (!part)
            return false;
        sdbs__buffer_puts(out, part);
    }
    return count > 0;
}
