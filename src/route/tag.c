#include "route/tag.h"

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

bool sdbs__tag_of_domain(sdbs__tag *out, const char *table, const char *domain)
{
    const char *separator = strrchr(domain, '_');

    return separator && sdbs__tag_parse(out, separator + 1, SDBS_NUL_TERMINATED) &&
           *out < SDBS_MAX_TAGS && strcmp(domain, sdbs__tag_domain(table, *out).text) == 0;
}

bool sdbs__branch_of_domain(sdbs__tag *tag, uint64_t *split_id, const char *table,
                            const char *domain)
{
    const char *separator = strrchr(domain, '_');
    const char *dot = separator ? strchr(separator, '.') : NULL;
    sdbs__domain_name stem;

    if (!dot)
        return false;
    snprintf(stem.text, sizeof(stem.text), "%.*s", (int)(dot - domain), domain);

    size_t digits = strcspn(dot + 1, ".");
    const char *rest = dot + 1 + digits;
    return sdbs__tag_of_domain(tag, table, stem.text) && dot[1] != '0' &&
           (!*rest || strcmp(rest, SDBS__JOURNAL_SUFFIX) == 0) &&
           sdbs__parse_u64(split_id, dot + 1, digits);
}
