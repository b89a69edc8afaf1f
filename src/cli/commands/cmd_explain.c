/* The explain command: which domains a select would ask what. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "output/output.h"
#include "str.h"

static const char *access_name(sdbs_access access)
{
    if (access == SDBS_ACCESS_INDEX)
        return "index";
    return access == SDBS_ACCESS_ID ? "id" : "all";
}

static const char *order_name(sdbs_order order)
{
    if (order == SDBS_ORDER_KEY)
        return "attribute";
    return order == SDBS_ORDER_ID ? "id" : "none";
}

static void print_json(const sdbs_explanation *plan)
{
    json_t *selects = json_array();

    for (size_t i = 0; i < plan->select_count; i++) {
        const sdbs_explained_select *select = plan->selects[i];

        json_array_append_new(selects, json_pack("{s:s, s:s, s:s%}", "domain", select->domain,
                                                 "location", select->location, "expression",
                                                 select->expression, select->expression_length));
    }
    output_json(json_pack(
        "{s:s, s:s?, s:o, s:o, s:o, s:o, s:s, s:b, s:o}", "access", access_name(plan->access),
        "index", plan->index, "lookup_count", number_to_json(plan->lookup_count), "domain_count",
        number_to_json(plan->domain_count), "asked_count", number_to_json(plan->asked_count),
        "part_count", number_to_json(plan->part_count), "order", order_name(plan->order),
        "survives_migration", plan->survives_migration, "selects", selects));
}

static void print_access(const sdbs_explanation *plan)
{
    if (plan->access == SDBS_ACCESS_INDEX) {
        char *name = str_escape(plan->index, strlen(plan->index));

        printf(
            "Asks: the index on \"%s\" for %zu value%s, and then only the domains that it names\n",
            name, plan->lookup_count, plural(plan->lookup_count));
        free(name);
    } else {
        printf("Asks: %zu of %zu domain%s%s\n", plan->asked_count, plan->domain_count,
               plural(plan->domain_count),
               plan->access == SDBS_ACCESS_ID ? ", chosen by the IDs or keys in the query" : "");
    }
}

static void print_selects(const sdbs_explanation *plan)
{
    json_t *rows = json_pack("[[s, s]]", "DOMAIN", "FIRST REQUEST");

    for (size_t i = 0; i < plan->select_count; i++) {
        const sdbs_explained_select *select = plan->selects[i];
        json_t *place = json_sprintf("%s%s%s", select->domain, *select->location ? " at " : "",
                                     select->location);

        json_array_append_new(
            rows, json_pack("[o, s%]", place, select->expression, select->expression_length));
    }
    printf("\n");
    output_table(rows, "ll");
}

static void print_text(const sdbs_explanation *plan)
{
    print_access(plan);
    if (plan->part_count > 1)
        printf("Parts: %zu, since the list is too long for one select\n", plan->part_count);
    if (plan->order != SDBS_ORDER_NONE)
        printf("Order: by %s\n", plan->order == SDBS_ORDER_ID ? "ID" : "the sort attribute");
    if (!plan->survives_migration)
        printf("A migration can make its cursor stale\n");
    if (plan->select_count > 0)
        print_selects(plan);
}

bool cmd_explain(invocation *cli)
{
    sdbs_query query;
    sdbs_explanation *plan = NULL;

    if (!args_query(&query, cli) || !open_table_of(cli, &query) ||
        sdbs_table_explain(&plan, cli->table, &query, NULL, &cli->error) < 0)
        return false;
    if (cli->as_json)
        print_json(plan);
    else
        print_text(plan);
    sdbs_explanation_free(plan);
    return true;
}
