#include "route/id.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void sdbs__id_make(sdbs_id *out, uint64_t number, sdbs__tag tag)
{
    sdbs__tag_name name = sdbs__tag_spell(tag);

    out->number = number;
    memcpy(out->tag, name.text, sizeof(out->tag));
    out->length =
        (size_t)snprintf(out->text, sizeof(out->text), "%" PRIu64 "%s", number, name.text);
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

/* Decodes the two parts, or says what is wrong. */
static const char *decode(uint64_t *number, sdbs__tag *tag, const char *text, size_t length)
{
    size_t digits = 0;

    while (digits < length && text[digits] >= '0' && text[digits] <= '9')
        digits++;

    if (length == 0)
        return "it is empty";
    if (memchr(text, ' ', length))
        return "it holds a space";
    if (text[0] == '-' || text[0] == '+')
        return "its number has a sign";
    if (digits == 0)
        return "it does not start with a number";
    if (digits == length)
        return "it has no tag";
    if (digits > 1 && text[0] == '0')
        return "its number has a leading zero";
    if (!sdbs__parse_u64(number, text, digits))
        return "its number overflows 64 bits";
    if (!sdbs__tag_parse(tag, text + digits, length - digits))
        return "its tag is not 1 to 6 letters";
    return NULL;
}

sdbs_status sdbs__id_parse(sdbs_id *out, const char *text, size_t length, sdbs_error *error)
{
    uint64_t number = 0;
    sdbs__tag tag = 0;
    const char *flaw = decode(&number, &tag, text, sdbs__text_length(text, length));

    if (flaw) {
        sdbs__error_set(error, SDBS_ERR_BAD_ID,
                        "\"%s\" is not an ID: %s; an ID is a number followed by a tag, such as 6D",
                        sdbs__excerpt(text, length).text, flaw);
        sdbs__id_clear(out);
        return SDBS_ERR_BAD_ID;
    }
    sdbs__id_make(out, number, tag);
    return SDBS_OK;
}

sdbs_status sdbs_id_parse(sdbs_id *out, const char *text, sdbs_error **err)
{
    sdbs_error error;

    if (!out)
        return sdbs__report_null_argument(err);
    return sdbs__report(sdbs__id_parse(out, text, SDBS_NUL_TERMINATED, &error), &error, err);
}
