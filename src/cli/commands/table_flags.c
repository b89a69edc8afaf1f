#include "commands/table_flags.h"

#include <stdlib.h>
#include <string.h>

name_list name_list_of(const flag_value *flag)
{
    const char *text = flag->given ? flag->text : "";
    const size_t length = strlen(text);
    name_list list = {allocate((length / 2 + 1) * sizeof(char *)), 0, duplicate(text, length)};
    char *rest = NULL;

    for (char *name = strtok_r(list.text, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
        list.names[list.count++] = name;
    return list;
}

void name_list_free(name_list *list)
{
    free((void *)list->names);
    free(list->text);
}

static sdbs_table_kind kind_from(const flag_value *flags)
{
    if (flags[FLAG_HASH].given)
        return SDBS_TABLE_HASHED;
    return flags[FLAG_HASH_BY].given ? SDBS_TABLE_HASHED_BY : SDBS_TABLE_TAGGED;
}

void table_flags_read(table_flags *out, const invocation *cli)
{
    const flag_value *flags = cli->flags;

    out->locations = name_list_of(&flags[FLAG_LOCATIONS]);
    for (size_t i = 0; i < out->locations.count; i++) {
        if (strcmp(out->locations.names[i], ".") == 0)
            out->locations.names[i] = "";
    }
    out->options = (sdbs_table_options){
        .size = sizeof(out->options),
        .create = true,
        .exclusive = !flags[FLAG_IF_TABLE_ABSENT].given,
        .own_ids = flags[FLAG_OWN_IDS].given,
        .lease_ms = (uint32_t)flags[FLAG_LEASE_MS].number,
        .margin_ms = (uint32_t)flags[FLAG_MARGIN_MS].number,
        .writes_per_second = (uint32_t)flags[FLAG_WRITES_PER_SECOND].number,
        .domains = (size_t)flags[FLAG_DOMAINS].number,
        .requests_per_hour = flags[FLAG_REQUESTS_PER_HOUR].number,
        .capacity = flags[FLAG_CAPACITY].number,
        .kind = kind_from(flags),
        .key = flags[FLAG_HASH_BY].text,
        .locations = out->locations.names,
        .location_count = out->locations.count,
        .random_ids = flags[FLAG_RANDOM_IDS].given,
    };
}
