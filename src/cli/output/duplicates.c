#include "output/duplicates.h"

#include <stdio.h>
#include <stdlib.h>

#include "output/output.h"
#include "report.h"
#include "str.h"

void print_duplicate(const sdbs_duplicate *duplicate, bool as_json)
{
    progress_clear();
    if (as_json) {
        output_json(json_pack("{s:s, s:s%, s:s, s:s}", "attribute", duplicate->attribute, "value",
                              duplicate->value, duplicate->value_length, "id", duplicate->id,
                              "holder", duplicate->holder));
    } else {
        char *value = str_escape(duplicate->value, duplicate->value_length); /* it may hold NUL */
        json_t *line = json_sprintf("%s and %s share %s=%s", duplicate->holder, duplicate->id,
                                    duplicate->attribute, value);

        output_escaped(json_string_value(line));
        json_decref(line);
        free(value);
    }
    fflush(stdout);
}
