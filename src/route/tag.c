#include "route/tag.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    LETTERS = 26
};

sdbs__tag_name sdbs__tag_spell(sdbs__tag tag)
{
    char backwards[SDBS_MAX_TAG_LETTERS];
    sdbs__tag_name name = {{0}};
    size_t length = 0;

    /* Base 26 with digits from 1 to 26, as spreadsheets name their columns. */
    for (uint32_t rest = tag + 1; rest > 0 && length < sizeof(backwards);
         rest = (rest - 1) / LETTERS)
        backwards[length++] = (char)('A' + (rest - 1) % LETTERS);
    for (size_t i = 0; i < length; i++)
        name.text[i] = backwards[length - 1 - i];
    return name;
}

bool sdbs__tag_parse(sdbs__tag *out, const char *text, size_t length)
{
    uint32_t value = 0;

    length = sdbs__text_length(text, length);
    if (length == 0 || length > SDBS_MAX_TAG_LETTERS)
        return false;
    for (size_t i = 0; i < length; i++) {
        if (text[i] >= 'A' && text[i] <= 'Z')
            value = value * LETTERS + (uint32_t)(text[i] - 'A' + 1);
        else if (text[i] >= 'a' && text[i] <= 'z')
            value = value * LETTERS + (uint32_t)(text[i] - 'a' + 1);
        else
            return false;
    }
    *out = value - 1;
    return true;
}

sdbs_status sdbs__tag_argument(sdbs__tag *out, const char *text, sdbs_error *error)
{
    if (sdbs__tag_parse(out, text, SDBS_NUL_TERMINATED))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is not a tag; a tag is 1 to %d letters, such as B or AA",
                      sdbs__excerpt(text, SDBS_NUL_TERMINATED).text, SDBS_MAX_TAG_LETTERS);
}

sdbs__domain_name sdbs__tag_domain(const char *table, sdbs__tag tag)
{
    sdbs__domain_name domain;

    snprintf(domain.text, sizeof(domain.text), "%s_%s", table, sdbs__tag_spell(tag).text);
    return domain;
}

sdbs__domain_name sdbs__label_domain(const char *table, sdbs__label label)
{
    sdbs__domain_name domain = sdbs__tag_domain(table, label.tag);
    size_t length = strlen(domain.text);
    char ordinal[16] = "";

    if (label.ordinal > 0)
        snprintf(ordinal, sizeof(ordinal), "-%u", label.ordinal);
    if (label.migration > 0)
        snprintf(domain.text + length, sizeof(domain.text) - length, ".%" PRIu64 "%s%s",
                 label.migration, ordinal, label.is_journal ? ".log" : "");
    return domain;
}

/* Reads the digits after `mark`, if that comes next. */
static uint64_t take_number(const char **text, char mark)
{
    uint64_t number = 0;

    if (**text == mark) {
        size_t digits = strspn(++*text, "0123456789");

        if (!sdbs__parse_u64(&number, *text, digits))
            number = 0;
        *text += digits;
    }
    return number;
}

/* Whatever this reads, the name counts only if it is spelled the same again. */
bool sdbs__label_of_domain(sdbs__label *out, const char *table, const char *domain)
{
    const char *rest = strrchr(domain, '_');

    *out = (sdbs__label){0};
    if (!rest || !sdbs__tag_parse(&out->tag, rest + 1, strcspn(rest + 1, ".")))
        return false;
    rest += strcspn(rest, ".");
    out->migration = take_number(&rest, '.');
    out->ordinal = (unsigned)take_number(&rest, '-');
    out->is_journal = *rest != '\0';
    return out->tag < SDBS_MAX_TAGS && strcmp(domain, sdbs__label_domain(table, *out).text) == 0;
}
