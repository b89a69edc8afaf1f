#include "update/version.h"

#include <assert.h>
#include <string.h>

#include "base/text.h"
#include "os/os.h"
#include "sdbshard/update.h"

enum {
    MAX_LENGTH = SDBS__LISTED_TOKENS * SDBS__TOKEN_LENGTH
};

_Static_assert(MAX_LENGTH <= SDBS_MAX_TEXT_BYTES, "a version must fit one value");

/* A form carries these without escapes. */
static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

sdbs_status sdbs__token_make(sdbs__token *out, sdbs_error *error)
{
    unsigned char random[SDBS__TOKEN_LENGTH];

    if (!sdbs__random(random, sizeof(random)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "an update needs random numbers, and the system has no source of them");
    for (size_t i = 0; i < SDBS__TOKEN_LENGTH; i++)
        out->text[i] = alphabet[random[i] % (sizeof(alphabet) - 1)];
    out->text[SDBS__TOKEN_LENGTH] = '\0';
    return SDBS_OK;
}

static bool is_list_of_tokens(const sdbs_attr *attr)
{
    size_t length = attr->value_length;

    return length > 0 && length <= SDBS_MAX_TEXT_BYTES && length % SDBS__TOKEN_LENGTH == 0 &&
           strspn(attr->value, alphabet) == length;
}

sdbs_status sdbs__version_of(sdbs__version *out, const sdbs_item *item, sdbs_error *error)
{
    const sdbs_attr *attr = item ? sdbs_item_find(item, SDBS_VERSION_ATTR, NULL) : NULL;

    out->text[0] = '\0';
    if (!attr)
        return SDBS_OK;
    if (!is_list_of_tokens(attr) || sdbs_item_find(item, SDBS_VERSION_ATTR, attr))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "something other than an update has written \"" SDBS_VERSION_ATTR
                          "\" of %s; delete that attribute in the item's own domain, with: "
                          "sdbshard domain delete DOMAIN --item ID " SDBS_VERSION_ATTR
                          " --yes --force",
                          sdbs__excerpt(item->name, item->name_length).text);
    memcpy(out->text, attr->value, attr->value_length + 1);
    return SDBS_OK;
}

void sdbs__version_after(sdbs__version *out, const sdbs__version *base, const sdbs__token *token)
{
    size_t length = strlen(base->text);
    size_t kept = SDBS__MIN(length, (size_t)MAX_LENGTH - SDBS__TOKEN_LENGTH);

    memcpy(out->text, base->text + length - kept, kept);
    memcpy(out->text + kept, token->text, sizeof(token->text));
}

static const char *last_token(const sdbs__version *version)
{
    assert(*version->text);
    return version->text + strlen(version->text) - SDBS__TOKEN_LENGTH;
}

static const char *find_token(const sdbs__version *version, const char *token)
{
    for (const char *at = version->text; *at; at += SDBS__TOKEN_LENGTH) {
        if (memcmp(at, token, SDBS__TOKEN_LENGTH) == 0)
            return at;
    }
    return NULL;
}

sdbs__fate sdbs__version_fate(const sdbs__version *seen, const sdbs__version *base,
                              const sdbs__token *token)
{
    const char *built_on = find_token(seen, last_token(base));

    if (find_token(seen, token->text))
        return SDBS__FATE_APPLIED;
    if (built_on && built_on != last_token(seen))
        return SDBS__FATE_LOST;
    return strcmp(seen->text, base->text) == 0 ? SDBS__FATE_PENDING : SDBS__FATE_UNKNOWN;
}
