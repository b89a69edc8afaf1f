/*
 * The form is base64url of: a format number, the fields as LEB128 numbers and counted text, and 8
 * bytes of SHA-256 over the fingerprint and all that. It detects accidents; it is not a signature.
 */
#include "query/cursor_token.h"

#include <string.h>

#include <openssl/evp.h>

enum {
    CHECK_BYTES = 8,
    MAX_TEXT = 32 * 1000 * 1000
};

static void put_number(sdbs__buffer *out, uint64_t number)
{
    do {
        unsigned char byte = (number & 0x7F) | (number > 0x7F ? 0x80 : 0);

        sdbs__buffer_append(out, &byte, 1);
    } while (number >>= 7);
}

/* With a NUL after it, so that it can be used where it lies. */
static void put_text(sdbs__buffer *out, sdbs__span text)
{
    put_number(out, text.length);
    sdbs__buffer_append(out, text.bytes, text.length);
    sdbs__buffer_append(out, "", 1);
}

static void replace_all(char *text, const char *from, const char *to)
{
    while ((text = strpbrk(text, from)))
        *text = to[strchr(from, *text) - from];
}

/* Appends the text form of the fields. */
static void seal_fields(sdbs__buffer *out, const char *fields, size_t length,
                        sdbs__span fingerprint)
{
    unsigned char digest[EVP_MAX_MD_SIZE];
    sdbs__buffer bytes = {0};

    sdbs__buffer_append(&bytes, fingerprint.bytes, fingerprint.length);
    sdbs__buffer_append(&bytes, fields, length);
    if (bytes.failed || !EVP_Digest(bytes.data, bytes.length, digest, NULL, EVP_sha256(), NULL))
        bytes.failed = true;
    sdbs__buffer_append(&bytes, digest, CHECK_BYTES);
    length += CHECK_BYTES;

    char *room = bytes.failed ? NULL : sdbs__buffer_reserve(out, length / 3 * 4 + 4);
    if (room) {
        EVP_EncodeBlock((unsigned char *)room, (unsigned char *)bytes.data + fingerprint.length,
                        (int)length);
        replace_all(room, "+/", "-_");
        sdbs__buffer_commit(out, strcspn(room, "="));
    }
    out->failed = !room;
    sdbs__buffer_dispose(&bytes);
}

void sdbs__cursor_token_write(sdbs__buffer *out, const sdbs__cursor_token *cursor,
                              sdbs__span fingerprint)
{
    const sdbs__mark *marks = (const sdbs__mark *)(const void *)cursor->marks.data;
    sdbs__buffer fields = {0};

    put_number(&fields, cursor->is_format_2 ? 2 : 1);
    put_number(&fields, cursor->delivered);
    put_number(&fields, cursor->version);
    put_text(&fields, cursor->last);
    if (cursor->is_format_2)
        put_text(&fields, cursor->last_name);
    for (size_t i = 0; i < cursor->marks.length / sizeof(*marks); i++) {
        put_number(&fields, marks[i].tag);
        put_number(&fields, marks[i].migration);
        put_number(&fields, marks[i].stamp);
        put_number(&fields, marks[i].consumed);
        put_number(&fields, marks[i].ties);
        put_number(&fields, marks[i].digest);
        put_text(&fields, marks[i].token);
    }
    if (fields.failed || cursor->marks.failed)
        out->failed = true;
    else
        seal_fields(out, fields.data, fields.length, fingerprint);
    sdbs__buffer_dispose(&fields);
}

static bool take_number(uint64_t *out, sdbs__span *rest)
{
    *out = 0;
    for (unsigned shift = 0; shift < 64 && rest->length > 0; shift += 7) {
        unsigned char byte = (unsigned char)*rest->bytes++;

        rest->length--;
        *out |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static bool take_text(sdbs__span *out, sdbs__span *rest)
{
    uint64_t length = 0;

    if (!take_number(&length, rest) || length >= rest->length || rest->bytes[length] != '\0')
        return false;
    *out = (sdbs__span){rest->bytes, (size_t)length};
    *rest = (sdbs__span){rest->bytes + length + 1, rest->length - (size_t)length - 1};
    return true;
}

static bool take_fields(sdbs__cursor_token *out, sdbs__span rest)
{
    uint64_t format = 0;

    if (!take_number(&format, &rest) || format < 1 || format > 2 ||
        !take_number(&out->delivered, &rest) || !take_number(&out->version, &rest) ||
        !take_text(&out->last, &rest) || out->last.length > SDBS_MAX_TEXT_BYTES)
        return false;
    out->is_format_2 = format == 2;
    if (out->is_format_2)
        return take_text(&out->last_name, &rest) && out->last_name.length <= SDBS_MAX_TEXT_BYTES &&
               rest.length == 0;
    while (rest.length > 0) {
        sdbs__mark mark;

        if (!take_number(&mark.tag, &rest) || !take_number(&mark.migration, &rest) ||
            !take_number(&mark.stamp, &rest) || !take_number(&mark.consumed, &rest) ||
            !take_number(&mark.ties, &rest) || !take_number(&mark.digest, &rest) ||
            !take_text(&mark.token, &rest))
            return false;
        sdbs__buffer_append(&out->marks, &mark, sizeof(mark));
    }
    return true;
}

/* Whatever this gives, the text is good only if sealing those fields gives the same text. */
static sdbs__span decode_fields(sdbs__buffer *storage, sdbs__buffer *scratch, const char *text)
{
    size_t length = strlen(text);
    size_t decoded = length * 3 / 4;

    if (length > MAX_TEXT || decoded <= CHECK_BYTES)
        return (sdbs__span){0};
    sdbs__buffer_printf(scratch, "%s%.*s", text, (int)((4 - length % 4) % 4), "AAA");

    char *room = scratch->failed ? NULL : sdbs__buffer_reserve(storage, scratch->length);
    if (!room)
        return (sdbs__span){0};
    replace_all(scratch->data, "-_", "+/");
    memset(room, 0, scratch->length);
    EVP_DecodeBlock((unsigned char *)room, (unsigned char *)scratch->data, (int)scratch->length);
    sdbs__buffer_clear(scratch);
    return (sdbs__span){room, decoded - CHECK_BYTES};
}

sdbs_status sdbs__cursor_token_read(sdbs__cursor_token *out, const char *text,
                                    sdbs__span fingerprint, sdbs_error *error)
{
    sdbs__buffer scratch = {0};
    sdbs__span fields = decode_fields(&out->storage, &scratch, text);

    if (fields.bytes)
        seal_fields(&scratch, fields.bytes, fields.length, fingerprint);

    bool valid =
        fields.bytes && strcmp(text, sdbs__buffer_text(&scratch)) == 0 && take_fields(out, fields);
    bool failed = scratch.failed || out->storage.failed || out->marks.failed;
    sdbs__buffer_dispose(&scratch);
    if (failed)
        return SDBS__NO_MEMORY(error);
    if (!valid)
        return SDBS__FAIL(error, SDBS_ERR_BAD_CURSOR,
                          "the saved cursor is damaged, or comes from another table, query or "
                          "arguments; pass it unchanged, or start again");
    return SDBS_OK;
}

void sdbs__cursor_token_dispose(sdbs__cursor_token *cursor)
{
    sdbs__buffer_dispose(&cursor->marks);
    sdbs__buffer_dispose(&cursor->storage);
}
