#include "route/id.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/emit.h"
#include "base/text.h"

enum {
    MAX_KEY = SDBS_MAX_TEXT_BYTES - 21 /* which leaves room for any number and the @ */
};

void sdbs__id_make_named(sdbs_id *out, uint64_t number, const sdbs__tag_name *name)
{
    char *tag = sdbs__emit_u64(out->text, number);

    out->number = number;
    memcpy(out->tag, name->text, sizeof(out->tag));
    memcpy(tag, name->text, sizeof(out->tag));
    out->length = (size_t)(tag - out->text) + strlen(name->text);
}

void sdbs__id_make(sdbs_id *out, uint64_t number, sdbs__tag tag)
{
    const sdbs__tag_name name = sdbs__tag_spell(tag);

    sdbs__id_make_named(out, number, &name);
}

void sdbs__id_clear(sdbs_id *id)
{
    id->number = 0;
    id->length = 0;
    id->tag[0] = '\0';
    id->text[0] = '\0';
}

sdbs__tag sdbs__id_tag(const sdbs_id *id)
{
    sdbs__tag tag = 0;

    sdbs__tag_parse(&tag, id->tag, SDBS_NUL_TERMINATED);
    return tag;
}

void sdbs__id_make_keyed(sdbs_id *out, uint64_t number, const char *key)
{
    out->number = number;
    out->tag[0] = '\0';
    out->length = (size_t)snprintf(out->text, sizeof(out->text), "%" PRIu64 "@%s", number, key);
}

const char *sdbs_id_key(const sdbs_id *id)
{
    const char *mark = strchr(id->text, '@');

    return mark ? mark + 1 : NULL;
}

/* Each of these gives NULL, or says what is wrong. */

static const char *flaw_in_text(const char *text, size_t length, size_t longest)
{
    if (length == 0)
        return "is empty";
    if (length > longest)
        return "is too long";
    if (memchr(text, '\0', length))
        return "holds NUL";
    return sdbs__utf8_valid_prefix(text, length) < length ? "is not UTF-8" : NULL;
}

static const char *decode_number(uint64_t *out, const char *text, size_t digits)
{
    if (text[0] == '-' || text[0] == '+')
        return "its number has a sign";
    if (digits == 0)
        return "it does not start with a number";
    if (digits > 1 && text[0] == '0')
        return "its number has a leading zero";
    return sdbs__parse_u64(out, text, digits) ? NULL : "its number overflows 64 bits";
}

static const char *decode_tag(sdbs_id *out, const char *text, size_t length)
{
    sdbs__tag tag = 0;

    if (length == 0)
        return "it has no tag";
    if (!sdbs__tag_parse(&tag, text, length))
        return "its tag is not 1 to 6 letters";
    sdbs__id_make(out, out->number, tag);
    return NULL;
}

static void keep_text(sdbs_id *out, const char *text, size_t length)
{
    memmove(out->text, text, length);
    out->text[length] = '\0';
    out->length = length;
    out->tag[0] = '\0';
}

static const char *decode(sdbs_id *out, sdbs_table_kind kind, const char *text, size_t length)
{
    size_t digits = 0;

    if (length == 0)
        return "it is empty";
    if (kind == SDBS_TABLE_TAGGED && memchr(text, ' ', length))
        return "it holds a space";
    while (digits < length && text[digits] >= '0' && text[digits] <= '9')
        digits++;

    const char *flaw = decode_number(&out->number, text, digits);
    if (flaw || kind == SDBS_TABLE_TAGGED)
        return flaw ? flaw : decode_tag(out, text + digits, length - digits);
    if (digits == length || text[digits] != '@')
        return "it has no @ after its number";
    if (flaw_in_text(text + digits + 1, length - digits - 1, MAX_KEY))
        return "its key is not 1 to 1003 bytes of UTF-8";
    keep_text(out, text, length);
    return NULL;
}

sdbs_status sdbs__id_key_check(const char *key, size_t length, sdbs_error *error)
{
    const char *flaw = flaw_in_text(key, length, MAX_KEY);

    if (!flaw)
        return SDBS_OK;
    return SDBS__FAIL(
        error, SDBS_ERR_INVALID,
        "the key \"%s\" %s; it becomes part of the ID, so use 1 to %d bytes without NUL",
        sdbs__excerpt(key, length).text, flaw, MAX_KEY);
}

static sdbs_status parse_name(sdbs_id *out, const char *text, size_t length, sdbs_error *error)
{
    const char *flaw = flaw_in_text(text, length, SDBS_MAX_TEXT_BYTES);

    if (flaw)
        return SDBS__FAIL(error, SDBS_ERR_BAD_ID,
                          "\"%s\" is not an ID: it %s; use 1 to %d bytes of UTF-8 without NUL",
                          sdbs__excerpt(text, length).text, flaw, SDBS_MAX_TEXT_BYTES);
    out->number = 0;
    keep_text(out, text, length);
    return SDBS_OK;
}

static sdbs_status parse_numbered(sdbs_id *out, sdbs_table_kind kind, const char *text,
                                  size_t length, sdbs_error *error)
{
    const char *flaw = decode(out, kind, text, length);

    if (!flaw)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_BAD_ID, "\"%s\" is not an ID: %s; %s",
                      sdbs__excerpt(text, length).text, flaw,
                      kind == SDBS_TABLE_TAGGED
                          ? "an ID is a number followed by a tag, such as 6D"
                          : "here an ID is a number, @ and the key, such as 1234@42");
}

sdbs_status sdbs__id_parse(sdbs_id *out, sdbs_table_kind kind, const char *text, size_t length,
                           sdbs_error *error)
{
    length = sdbs__text_length(text, length);

    sdbs_status status = kind == SDBS_TABLE_HASHED ? parse_name(out, text, length, error)
                                                   : parse_numbered(out, kind, text, length, error);
    if (status < 0)
        sdbs__id_clear(out);
    return status;
}

sdbs_status sdbs_id_parse(sdbs_id *out, const char *text, sdbs_error **err)
{
    sdbs_table_kind kind = text && strchr(text, '@') ? SDBS_TABLE_HASHED_BY : SDBS_TABLE_TAGGED;
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    return sdbs__report(sdbs__id_parse(out, kind, text, SDBS_NUL_TERMINATED, &error), &error, err);
}
