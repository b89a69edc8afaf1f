#include "route/claim_codec.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Unlike their successors, these calls need no memory and cannot fail. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include "base/text.h"
#include "route/id.h"

#define HOLDER_FIELD "id"
#define END_FIELD "end"
#define MAX_END_MS UINT64_C(253402300800000) /* the year 10000, so that no sum overflows */

sdbs__claim_name sdbs__claim_name_of(const char *value, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    unsigned char digest[SHA256_DIGEST_LENGTH];
    sdbs__claim_name name = {{0}};
    SHA256_CTX context;

    SHA256_Init(&context);
    SHA256_Update(&context, value, length);
    SHA256_Final(digest, &context);
    for (size_t i = 0; i < sizeof(digest); i++) {
        name.text[2 * i] = digits[digest[i] / 16];
        name.text[2 * i + 1] = digits[digest[i] % 16];
    }
    return name;
}

const sdbs_attr *sdbs__find_claimed_pair(const sdbs_item *item, const sdbs__index *index,
                                         const sdbs__claim_name *name)
{
    const sdbs_attr *pair = NULL;

    while (item && (pair = sdbs_item_find(item, index->link.attribute, pair))) {
        if (strcmp(sdbs__claim_name_of(pair->value, pair->value_length).text, name->text) == 0)
            break;
    }
    return pair;
}

static sdbs_attr field(const char *name, const char *value)
{
    return (sdbs_attr){name, strlen(name), value, strlen(value), SDBS_PUT_REPLACE};
}

sdbs_item *sdbs__claim_encode(const sdbs_id *holder, const sdbs__claim_token *token,
                              uint64_t end_ms)
{
    char end[24];

    snprintf(end, sizeof(end), "%" PRIu64, end_ms);

    const sdbs_attr pairs[] = {field(HOLDER_FIELD, holder->text),
                               field(SDBS__TOKEN_FIELD, token->text), field(END_FIELD, end)};
    return sdbs__item_new("", 0, pairs, SDBS__COUNT(pairs));
}

static const sdbs_attr *only_pair(const sdbs_item *item, const char *name)
{
    const sdbs_attr *pair = sdbs_item_find(item, name, NULL);

    return pair && !sdbs_item_find(item, name, pair) ? pair : NULL;
}

static bool parse(sdbs__claim_record *out, sdbs_table_kind kind, const sdbs_item *item)
{
    const sdbs_attr *holder = only_pair(item, HOLDER_FIELD);
    const sdbs_attr *token = only_pair(item, SDBS__TOKEN_FIELD);
    const sdbs_attr *end = only_pair(item, END_FIELD);
    sdbs_error ignored;

    if (!holder || !token || !end || token->value_length != SDBS__IDENTITY_LENGTH ||
        !sdbs__starts_with_identity(token->value))
        return false;
    memcpy(out->token.text, token->value, SDBS__IDENTITY_LENGTH);
    return sdbs__id_parse(&out->holder, kind, holder->value, holder->value_length, &ignored) ==
               SDBS_OK &&
           sdbs__parse_u64(&out->end_ms, end->value, end->value_length) &&
           out->end_ms <= MAX_END_MS;
}

sdbs_status sdbs__claim_decode(sdbs__claim_record *out, const sdbs__layout *owner,
                               const sdbs__index *index, const sdbs_item *item, sdbs_error *error)
{
    *out = (sdbs__claim_record){0};
    if (!item || parse(out, owner->kind, item))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_BAD_LAYOUT,
                      "item %s of table %s is a damaged claim; drop the index on \"%s\" of table "
                      "%s, and make it again",
                      sdbs__excerpt(item->name, item->name_length).text, index->link.table,
                      sdbs__excerpt(index->link.attribute, SDBS_NUL_TERMINATED).text, owner->table);
}
