#include "query/from.h"

#include "base/text.h"
#include "query/lexer.h"

/* Takes a name without its backticks, or else one byte. Doubled backticks stay doubled. */
static sdbs__span take_next(sdbs__lexer *lexer)
{
    sdbs__span next = sdbs__lexer_peek_word(lexer);
    size_t quoted = sdbs__lexer_peek(lexer) == '`' ? sdbs__lexer_quoted_length(lexer) : SIZE_MAX;

    if (quoted != SIZE_MAX) {
        lexer->at += quoted + 2;
        return (sdbs__span){next.bytes + 1, quoted};
    }
    lexer->at += SDBS__MAX(next.length, 1);
    return next;
}

void sdbs__skim_from(char out[SDBS_MAX_DOMAIN_NAME + 1], const char *expression)
{
    const char *text = expression ? expression : "";
    sdbs__lexer lexer = {text, text, text + strlen(text)};
    sdbs__span name = {text, 0};

    while (sdbs__lexer_peek(&lexer) && !sdbs__lexer_take(&lexer, "from"))
        take_next(&lexer);
    if (sdbs__lexer_peek(&lexer))
        name = take_next(&lexer);
    if (name.length > SDBS_MAX_DOMAIN_NAME)
        name.length = 0;
    memcpy(out, name.bytes, name.length);
    out[name.length] = '\0';
}
