#include "token.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>

#include "xml.h"

enum {
    TOKEN_BYTES = 385, /* 516 characters, the last two "==" */
    POSITION_CHARACTERS = (sizeof(mock_position) + 2) / 3 * 4
};

static void encode(sdbs__buffer *out, mock_position position, mock_text scope)
{
    /* In base64 this is "++//", which a client must escape to send it back. */
    static const unsigned char filler[] = {0xFB, 0xEF, 0xFF};
    unsigned char bytes[TOKEN_BYTES];

    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = filler[i % sizeof(filler)];
    memcpy(bytes, &position, sizeof(position));
    if (!HMAC(EVP_sha256(), scope.bytes, (int)scope.length, bytes, sizeof(position),
              bytes + sizeof(position), NULL))
        out->failed = true;
    sdbs__mock_base64(out, bytes, sizeof(bytes));
}

void sdbs__mock_token_write(sdbs__buffer *xml, mock_position position, mock_text scope)
{
    sdbs__buffer_puts(xml, "<NextToken>");
    encode(xml, position, scope);
    sdbs__buffer_puts(xml, "</NextToken>");
}

bool sdbs__mock_token_read(mock_position *out, const mock_params *params, mock_text scope,
                           mock_reply *reply)
{
    mock_text token = sdbs__mock_param(params, "NextToken");
    unsigned char start[POSITION_CHARACTERS] = {0};
    sdbs__buffer genuine = {0};

    *out = (mock_position){.last_id = INT64_MAX};
    if (!token.bytes)
        return true;

    /* Whatever its start decodes to, a token is good only if we would have issued it exactly. */
    if (token.length >= POSITION_CHARACTERS)
        EVP_DecodeBlock(start, (const unsigned char *)token.bytes, POSITION_CHARACTERS);
    memcpy(out, start, sizeof(*out));
    encode(&genuine, *out, scope);

    bool encoded = !genuine.failed;
    bool matches = text_is(token, sdbs__buffer_text(&genuine));
    sdbs__buffer_dispose(&genuine);
    if (!encoded)
        return REFUSE(reply, InternalError, "The server could not check the next token.");
    if (!matches)
        return REFUSE(reply, InvalidNextToken,
                      "The next token was altered, or belongs to another query.");
    return true;
}
