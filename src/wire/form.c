#include "wire/form.h"

#include <string.h>

#include "base/emit.h"
#include "base/text.h"

enum {
    BLOCK = 8 /* bytes that are tested, and mostly copied, at once */
};

/* One parameter, or a group of them. A group is sorted by its common prefix. */
typedef struct param {
    size_t offset;
    size_t name_length;
    size_t length;
} param;

#define IS_SPARED(c)                                                                           \
    (((c) >= 'a' && (c) <= 'z') || ((c) >= 'A' && (c) <= 'Z') || ((c) >= '0' && (c) <= '9') || \
     (c) == '-' || (c) == '_' || (c) == '.' || (c) == '~')
#define HEX(n) (char)((n) < 10 ? '0' + (n) : 'A' - 10 + (n))
#define SPELLING(c)                                                    \
    {                                                                  \
        (char)(IS_SPARED(c) ? (c) : '%'), HEX((c) / 16), HEX((c) % 16) \
    }
#define LENGTH(c) (IS_SPARED(c) ? 1 : 3)
#define EACH_4(f, c) f(c), f((c) + 1), f((c) + 2), f((c) + 3)
#define EACH_16(f, c) EACH_4(f, c), EACH_4(f, (c) + 4), EACH_4(f, (c) + 8), EACH_4(f, (c) + 12)
#define EACH_64(f, c) \
    EACH_16(f, c), EACH_16(f, (c) + 16), EACH_16(f, (c) + 32), EACH_16(f, (c) + 48)
#define EACH_BYTE(f) EACH_64(f, 0), EACH_64(f, 64), EACH_64(f, 128), EACH_64(f, 192)

/* What each byte becomes, padded to be copied as one word, and how much of that counts. */
static const char spellings[][SDBS__WORST_ENCODING + 1] = {EACH_BYTE(SPELLING)};
static const size_t lengths[] = {EACH_BYTE(LENGTH)};

static bool is_all_spared(const unsigned char block[BLOCK])
{
    size_t seen = 0;

#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i++)
        seen |= lengths[block[i]];
    return seen == 1;
}

/* It has no branch on the data, so text full of spaces or accents costs no more for each byte. */
static inline char *spell(char *out, const unsigned char *bytes, size_t length)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < length; i++) {
        size_t byte = bytes[i];

        memcpy(out, spellings[byte], sizeof(*spellings));
        out += lengths[byte];
    }
    return out;
}

char *sdbs__emit_encoded(char *out, const char *bytes, size_t length)
{
    const unsigned char *at = (const unsigned char *)bytes;

    for (; length >= BLOCK; length -= BLOCK, at += BLOCK)
        out = is_all_spared(at) ? sdbs__emit_bytes(out, (const char *)at, BLOCK)
                                : spell(out, at, BLOCK);
    return spell(out, at, length);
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

static param *params_of(const sdbs__form *form)
{
    return (param *)(void *)form->params.data;
}

static size_t count_of(const sdbs__form *form)
{
    return form->params.length / sizeof(param);
}

/* By name alone: sorting whole "name=value" strings would put X.10 before X.1. */
static bool comes_before(const sdbs__form *a_form, const param *a, const sdbs__form *b_form,
                         const param *b)
{
    int order = memcmp(a_form->text.data + a->offset, b_form->text.data + b->offset,
                       SDBS__MIN(a->name_length, b->name_length));

    return order ? order < 0 : a->name_length < b->name_length;
}

void sdbs__form_close_group(sdbs__form *form, const char *end, size_t prefix_length)
{
    size_t offset = form->text.length;
    const param added = {offset, prefix_length, (size_t)(end - form->text.data) - offset};
    size_t at = count_of(form);

    sdbs__buffer_commit(&form->text, added.length);
    if (!sdbs__buffer_reserve(&form->params, sizeof(added)))
        return;

    /* There are few, and they come nearly in order. */
    param *params = params_of(form);
    for (; at > 0 && comes_before(form, &added, form, &params[at - 1]); at--)
        params[at] = params[at - 1];
    params[at] = added;
    sdbs__buffer_commit(&form->params, sizeof(added));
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

void sdbs__form_merge(sdbs__buffer *out, const sdbs__form *first, const sdbs__form *second)
{
    if (sdbs__form_has_failed(first) || sdbs__form_has_failed(second)) {
        out->failed = true;
        return;
    }

    size_t a_count = count_of(first);
    size_t b_count = count_of(second);
    const param *a = params_of(first);
    const param *b = params_of(second);
    char *room = sdbs__buffer_reserve(out, first->text.length + second->text.length);
    char *at = room;

    if (!room || a_count + b_count == 0)
        return;
    for (size_t i = 0, j = 0; i < a_count || j < b_count;) {
        bool from_first =
            j == b_count || (i < a_count && comes_before(first, &a[i], second, &b[j]));
        const param *next = from_first ? &a[i++] : &b[j++];

        at = sdbs__emit_bytes(at, (from_first ? first : second)->text.data + next->offset,
                              next->length);
    }
    sdbs__buffer_commit(out, (size_t)(at - room) - strlen("&"));
}

const char *sdbs__form_find(const sdbs__form *form, const char *name, size_t *length)
{
    const param *params = params_of(form);
    size_t name_length = strlen(name);

    *length = 0;
    for (size_t i = 0; i < count_of(form); i++) {
        const char *text = form->text.data + params[i].offset;

        if (sdbs__text_equal(text, params[i].name_length, name, name_length)) {
            *length = params[i].length;
            return text;
        }
    }
    return NULL;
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
