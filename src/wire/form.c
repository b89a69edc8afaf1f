#include "wire/form.h"

#include <stdlib.h>
#include <string.h>

#include "base/emit.h"
#include "base/text.h"

/* One parameter, or a group of them, for which the common prefix stands as the name. */
typedef struct param {
    size_t offset;
    size_t name_length;
    size_t length;
    const char *text; /* set when sorting, once the text has stopped moving */
} param;

/* For each byte, its own character if it needs no encoding, and otherwise a space or NUL. */
static const char spared[256] = "                                "
                                "             -. 0123456789      "
                                " ABCDEFGHIJKLMNOPQRSTUVWXYZ    _"
                                " abcdefghijklmnopqrstuvwxyz   ~";

char *sdbs__emit_encoded(char *out, const char *bytes, size_t length)
{
    static const char hex[] = "0123456789ABCDEF";

    for (const char *end = bytes + length; bytes < end; bytes++) {
        unsigned char byte = (unsigned char)*bytes;

        if (spared[byte] > ' ') {
            *out++ = (char)byte;
        } else {
            *out++ = '%';
            *out++ = hex[byte >> 4];
            *out++ = hex[byte & 15];
        }
    }
    return out;
}

void sdbs__percent_encode(sdbs__buffer *out, const char *bytes, size_t length)
{
    char *room = sdbs__buffer_reserve(out, length * SDBS__WORST_ENCODING);

    if (room && length > 0)
        sdbs__buffer_commit(out, (size_t)(sdbs__emit_encoded(room, bytes, length) - room));
}

char *sdbs__form_open_group(sdbs__form *form, size_t most_bytes)
{
    return sdbs__buffer_reserve(&form->text, most_bytes);
}

void sdbs__form_close_group(sdbs__form *form, const char *end, size_t prefix_length)
{
    size_t offset = form->text.length;
    const param added = {offset, prefix_length, (size_t)(end - form->text.data) - offset};

    sdbs__buffer_commit(&form->text, added.length);
    sdbs__buffer_append(&form->params, &added, sizeof(added));
    form->sorted = false;
}

void sdbs__form_add(sdbs__form *form, const char *name, const char *value, size_t length)
{
    size_t name_length = strlen(name);
    size_t value_length = sdbs__text_length(value, length);
    char *at = sdbs__form_open_group(form, name_length + 2 + value_length * SDBS__WORST_ENCODING);

    if (!at)
        return;
    at = sdbs__emit_bytes(at, name, name_length);
    *at++ = '=';
    at = sdbs__emit_encoded(at, value ? value : "", value_length);
    *at++ = '&';
    sdbs__form_close_group(form, at, name_length);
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
    char *room = sdbs__buffer_reserve(out, first->text.length + second->text.length);
    char *at = room;

    if (!room || a_count + b_count == 0)
        return;
    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        bool from_first = j == b_count || (i < a_count && compare_names(&a[i], &b[j]) < 0);
        const param *next = from_first ? &a[i++] : &b[j++];

        at = sdbs__emit_bytes(at, next->text, next->length);
    }
    sdbs__buffer_commit(out, (size_t)(at - room) - strlen("&"));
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
