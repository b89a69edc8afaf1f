#include "commands/pairs.h"

#include <string.h>

bool parse_pair(sdbs_attr *out, invocation *cli, const char *word, bool needs_value)
{
    const char *equals = strchr(word, '=');

    *out = (sdbs_attr){word, strcspn(word, "="), equals ? equals + 1 : NULL, SDBS_NUL_TERMINATED};
    if (out->name_length == 0)
        return usage_error(cli, "\"%s\" has no attribute name", word);
    return equals || !needs_value || usage_error(cli, "\"%s\" is not NAME=VALUE", word);
}

bool parse_pairs(sdbs_attr **out, invocation *cli, size_t first, bool needs_values)
{
    size_t count = cli->operand_count - first;

    *out = allocate(count * sizeof(**out));
    for (size_t i = 0; i < count; i++) {
        if (!parse_pair(&(*out)[i], cli, cli->operands[first + i], needs_values))
            return false;
    }
    return true;
}
