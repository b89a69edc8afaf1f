#include "commands/item_style.h"

#include <string.h>

#include "str.h"

item_style args_style(const invocation *cli)
{
    return (item_style){cli->as_json ? ITEMS_AS_JSON : ITEMS_AS_TABLE, &cli->codecs};
}

bool args_export_style(item_style *out, invocation *cli)
{
    const flag_value *flags = cli->flags;
    const char *format = flags[FLAG_FORMAT].text;

    *out = args_style(cli);
    out->no_formula_guard = flags[FLAG_NO_FORMULA_GUARD].given;
    out->key = flags[FLAG_KEY_COLUMN].given ? flags[FLAG_KEY_COLUMN].text : "id";
    if (format && strcmp(format, "jsonl") == 0)
        out->format = ITEMS_AS_JSON;
    else if (format && strcmp(format, "csv") == 0)
        out->format = ITEMS_AS_CSV;
    else if (format && strcmp(format, "dynamodb") == 0)
        out->format = ITEMS_AS_DYNAMODB;
    else if (format)
        return usage_error(cli,
                           "--format must be csv or jsonl, not \"%s\"; to move to DynamoDB, give "
                           "--format dynamodb",
                           format);

    if (out->format == ITEMS_AS_CSV && flags[FLAG_JSON].given)
        return usage_error(cli, "give --json or --format csv, not both");
    if (out->no_formula_guard && out->format != ITEMS_AS_CSV)
        return usage_error(cli, "--no-formula-guard goes with --format csv");
    if (flags[FLAG_KEY_COLUMN].given && out->format != ITEMS_AS_DYNAMODB)
        return usage_error(cli, "--id-column goes with --format dynamodb");
    return str_is_utf8(out->key, strlen(out->key)) || usage_error(cli, "--id-column is not UTF-8");
}
