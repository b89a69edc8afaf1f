#include "question.h"

#include <string.h>

static void compose(question *out, lane *reader, const char *output, const char *order)
{
    const bool sorted = strcmp(order, "id") != 0;
    char where[2 * TEXT_SIZE] = "";

    *out = (question){.order = order, .scope = "all"};
    lane_token(out->token, reader);
    if (lane_one_in(reader, 3)) {
        snprintf(out->scope, sizeof(out->scope), "still");
        snprintf(where, sizeof(where), " where rank like '%%s'");
    } else if (sdbs_table_key(reader->worker->table) && lane_one_in(reader, 3)) {
        snprintf(out->scope, sizeof(out->scope), "k%zu", lane_below(reader, OWNERS));
        snprintf(where, sizeof(where), " where owner = '%s' and rank > ''", out->scope);
    } else if (sorted) {
        snprintf(where, sizeof(where), " where rank > ''");
    }
    snprintf(out->expression, sizeof(out->expression), "select %s from `%s`%s%s%s", output,
             reader->worker->table_name, where, sorted ? " order by rank " : "",
             sorted ? order : "");
}

void question_for_rows(question *out, lane *reader)
{
    static const char *const orders[] = {"id", "id", "asc", "desc"};

    compose(out, reader, "*", orders[lane_below(reader, sizeof(orders) / sizeof(orders[0]))]);
}

void question_for_count(question *out, lane *reader)
{
    compose(out, reader, "count(*)", "id");
}
