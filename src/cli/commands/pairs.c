#include "commands/pairs.h"

#include <stdlib.h>
#include <string.h>

#include "str.h"

bool parse_pair(sdbs_attr *out, invocation *cli, const char *word, bool needs_value)
{
    const char *equals = strchr(word, '=');

    *out = (sdbs_attr){word, strcspn(word, "="), equals ? equals + 1 : NULL,
                       equals ? strlen(equals + 1) : 0};
    if (out->name_length == 0)
        return usage_error(cli, "\"%s\" has no attribute name", word);
    return equals || !needs_value || usage_error(cli, "\"%s\" is not NAME=VALUE", word);
}

static bool check_addable(const invocation *cli, const sdbs_attr *pair)
{
    return !cli->flags[FLAG_ADD].given ||
           codec_of(&cli->codecs, pair->name, pair->name_length) != CODEC_TEXT ||
           FAIL("\"%.*s\" is long text, which has one value; leave out --add to replace it",
                (int)pair->name_length, pair->name);
}

bool parse_pairs(coded_attrs *out, invocation *cli, size_t first, bool needs_values)
{
    size_t count = cli->operand_count - first;
    sdbs_attr *attrs = allocate(count * sizeof(*attrs));
    codec_fault fault;
    bool ok = true;

    *out = (coded_attrs){0};
    for (size_t i = 0; ok && i < count; i++)
        ok = parse_pair(&attrs[i], cli, cli->operands[first + i], needs_values) &&
             check_addable(cli, &attrs[i]);
    ok = ok && (encode_attrs(out, &cli->codecs, attrs, count, &fault) || FAIL("%s", fault.text));
    free(attrs);
    return ok;
}

bool item_has_pair(const sdbs_item *item, const sdbs_attr *pair)
{
    for (size_t i = 0; item && i < sdbs_item_attr_count(item); i++) {
        const sdbs_attr *own = &sdbs_item_attrs(item)[i];

        if (str_compare(own->name, own->name_length, pair->name, pair->name_length) == 0 &&
            (!pair->value ||
             str_compare(own->value, own->value_length, pair->value, pair->value_length) == 0))
            return true;
    }
    return false;
}

void warn_of_absent_pairs(const sdbs_item *item, const coded_attrs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const sdbs_attr *pair = &pairs->attrs[i];

        if (!item_has_pair(item, pair))
            report("warning: item %s has no %s \"%.*s\" to delete", sdbs_item_name(item),
                   pair->value ? "such value of" : "attribute", (int)pair->name_length, pair->name);
    }
}
