#include "wire/form.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

typedef struct param {
    size_t offset;
    size_t name_length;
    size_t length;
    const char *text; /* set when sorting, once the text has stopped moving */
} param;

static bool is_unreserved(unsigned char byte)
{
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           (byte >= '0' && byte <= '9') || byte == '-' || byte == '_' || byte == '.' || byte == '~';
}

void sdbs__percent_encode(sdbs__buffer *out, const char *bytes, size_t length)
{
    static const char hex[] = "0123456789ABCDEF";
    char *room = sdbs__buffer_reserve(out, length * 3);
    size_t used = 0;

    if (!room)
        return;
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];

        if (is_unreserved(byte)) {
            room[used++] = bytes[i];
        } else {
            room[used++] = '%';
            room[used++] = hex[byte >> 4];
            room[used++] = hex[byte & 15];
        }
    }
    sdbs__buffer_commit(out, used);
}

void sdbs__form_add(sdbs__form *form, const char *name, const char *value, size_t length)
{
    param added = {.offset = form->text.length, .name_length = strlen(name)};

    sdbs__buffer_append(&form->text, name, added.name_length);
    sdbs__buffer_append(&form->text, "=", 1);
    sdbs__percent_encode(&form->text, value, sdbs__text_length(value, length));
    added.length = form->text.length - added.offset;
    sdbs__buffer_append(&form->params, &added, sizeof(added));
    form->sorted = false;
}

void sdbs__form_add_text(sdbs__form *form, const char *name, const char *value)
{
    sdbs__form_add(form, name, value, SDBS_NUL_TERMINATED);
}

/* By name alone: sorting whole "name=value" strings would put X.10 before X.1. */
static int compare_names(const void *first, const void *second)
{
    const param *a = first;
    const param *b = second;
    int order = memcmp(a->text, b->text, SDBS__MIN(a->name_length, b->name_length));

    return order ? order : (a->name_length > b->name_length) - (a->name_length < b->name_length);
}

static const param *sorted_params(size_t *count, sdbs__form *form)
{
    param *params = (param *)(void *)form->params.data;

    *count = form->params.length / sizeof(param);
    if (!form->sorted && *count > 0) {
        for (size_t i = 0; i < *count; i++)
            params[i].text = form->text.data + params[i].offset;
        qsort(params, *count, sizeof(param), compare_names);
        form->sorted = true;
    }
    return params;
}

void sdbs__form_merge(sdbs__buffer *out, sdbs__form *first, sdbs__form *second)
{
    if (first->text.failed || first->params.failed || second->text.failed ||
        second->params.failed) {
        out->failed = true;
        return;
    }

    size_t a_count = 0;
    size_t b_count = 0;
    const param *a = sorted_params(&a_count, first);
    const param *b = sorted_params(&b_count, second);

    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        if (i + j > 0)
            sdbs__buffer_append(out, "&", 1);

        bool from_first = j == b_count || (i < a_count && compare_names(&a[i], &b[j]) < 0);
        const param *next = from_first ? &a[i++] : &b[j++];
        sdbs__buffer_append(out, next->text, next->length);
    }
}

void sdbs__form_clear(sdbs__form *form)
{
    sdbs__buffer_clear(&form->text);
    sdbs__buffer_clear(&form->params);
}

void sdbs__form_dispose(sdbs__form *form)
{
    sdbs__buffer_dispose(&form->text);
    sdbs__buffer_dispose(&form->params);
}
