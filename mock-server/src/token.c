#include "token.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "server/xml.h"

/* A token's bytes are a position, cut off after its key; then a seal; then filler. */
enum {
    SEAL_BYTES = 32,
    FEWEST_BYTES = 385, /* 516 characters; only a long key needs more */
    MOST_BYTES = sizeof(mock_position) + SEAL_BYTES + 3
};

static void encode(sdbs__buffer *out, const mock_position *position, server_text scope)
{
    /* In base64 this is "++//", which a client must escape to send it back. */
    static const unsigned char filler[] = {0xFB, 0xEF, 0xFF};
    unsigned char bytes[MOST_BYTES];
    size_t used = offsetof(mock_position, key) + (size_t)position->key_length;
    size_t size = SDBS__MAX((used + SEAL_BYTES + 2) / 3 * 3 + 1, FEWEST_BYTES); /* ends in "==" */

    for (size_t i = 0; i < size; i++)
        bytes[i] = filler[i % sizeof(filler)];
    memcpy(bytes, position, used);
    if (!HMAC(EVP_sha256(), scope.bytes, (int)scope.length, bytes, used, bytes + used, NULL))
        out->failed = true;
    sdbs__server_base64(out, bytes, size);
}

/* Gives a position that is safe to use, whatever the token is. */
static void decode(mock_position *out, server_text token)
{
    unsigned char characters[(sizeof(*out) + 2) / 3 * 4];
    unsigned char bytes[sizeof(characters)] = {0};
    size_t count = 0;

    for (size_t i = 0; i < token.length && count < sizeof(characters); i++) {
        if (token.bytes[i] != '\n')
            characters[count++] = (unsigned char)token.bytes[i];
    }
    EVP_DecodeBlock(bytes, characters, (int)count);
    memcpy(out, bytes, sizeof(*out));
    out->last_id = SDBS__MAX(out->last_id, 0);
    out->key_length = SDBS__MIN(out->key_length, sizeof(out->key));
}

void sdbs__mock_token_write(sdbs__buffer *xml, mock_position position, server_text scope)
{
    sdbs__buffer_puts(xml, "<NextToken>");
    encode(xml, &position, scope);
    sdbs__buffer_puts(xml, "</NextToken>");
}

bool sdbs__mock_token_read(mock_position *out, server_text token, server_text scope,
                           server_reply *reply)
{
    sdbs__buffer genuine = {0};

    *out = (mock_position){0};
    if (!token.bytes)
        return true;

    /* Whatever it decodes to, a token is good only if we would have issued it exactly. */
    decode(out, token);
    encode(&genuine, out, scope);

    bool encoded = !genuine.failed;
    bool matches = text_equal(token, text_in(&genuine));
    sdbs__buffer_dispose(&genuine);
    if (!encoded)
        return REFUSE(reply, InternalError, "The server could not check the next token.");
    if (!matches)
        return REFUSE_BAD_TOKEN(reply);
    return true;
}
