/* The domain command: plain SimpleDB domains, outside any table. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/item_style.h"
#include "commands/pairs.h"
#include "output/output.h"
#include "str.h"

/* Adds the names of the account's domains to a set. */
static bool list_domains(json_t *set, invocation *cli, bool only_plain)
{
    sdbs_names *page = NULL;

    do {
        sdbs_names *next = NULL;

        sdbs_domain_list(&next, cli->client, 0, page ? sdbs_names_next_token(page) : NULL,
                         SDBS_CALL_OPTIONS(.outside_tables = only_plain), &cli->error);
        sdbs_names_free(page);
        page = next;
        for (size_t i = 0; page && i < sdbs_names_count(page); i++)
            json_object_set_new(set, sdbs_names_at(page, i), json_true());
    } while (page && sdbs_names_next_token(page));
    sdbs_names_free(page);
    return !cli->error;
}

static void print_domains(const invocation *cli, json_t *all, const json_t *plain)
{
    json_t *rows = cli->as_json ? NULL : json_pack("[[s, s]]", "DOMAIN", "USE");
    size_t count = json_object_size(all);
    const char *name;
    json_t *ignored;

    json_object_foreach (all, name, ignored) {
        const char *use = json_object_get(plain, name) ? "plain" : "table";

        if (strcmp(name, catalog_name(cli)) == 0)
            use = "catalog";
        if (rows)
            json_array_append_new(rows, json_pack("[s, s]", name, use));
        else
            output_json(json_pack("{s:s, s:s}", "name", name, "use", use));
    }
    if (rows)
        output_table(rows, "ll");
    output_flush();
    report("the account holds %zu domain%s at %s; SimpleDB's default quota is 250", count,
           plural(count), sdbs_client_endpoint(cli->client));
}

bool cmd_domain_list(invocation *cli)
{
    json_t *all = json_object(), *plain = json_object();
    bool ok = open_client(cli) && list_domains(all, cli, false) && list_domains(plain, cli, true);

    if (ok)
        print_domains(cli, all, plain);
    json_decref(all);
    json_decref(plain);
    return ok;
}

/* Options that keep a write away from the catalog and the domains of tables, unless it is forced.
 */
static sdbs_call_options guarded(const invocation *cli)
{
    return *SDBS_CALL_OPTIONS(.outside_tables = !cli->flags[FLAG_FORCE].given);
}

/* Returns whether a guarded call succeeded, and explains the guard if that is what refused it. */
static bool passed(invocation *cli, sdbs_status status)
{
    if (status != SDBS_ERR_IS_TABLE && status != SDBS_ERR_IN_TABLE)
        return status == SDBS_OK;
    report_failure(cli);
    return FAIL("changing it directly can lose a table's data; if you mean to, as for a domain "
                "that verify reports as left over or missing, add --force");
}

bool cmd_domain_create(invocation *cli)
{
    const sdbs_call_options options = guarded(cli);

    return open_client(cli) &&
           passed(cli, sdbs_domain_create(cli->client, cli->operands[0], &options, &cli->error));
}

static bool delete_domain(invocation *cli, const char *domain)
{
    const sdbs_call_options options = guarded(cli);
    sdbs_domain_info info;

    if (!passed(cli, sdbs_domain_metadata(&info, cli->client, domain, &options, &cli->error)))
        return false;
    if (cli->flags[FLAG_DRY_RUN].given) {
        report("this would delete domain %s and its %" PRIu64 " item%s", domain, info.item_count,
               plural(info.item_count));
        return true;
    }
    if (!passed(cli, sdbs_domain_drop(cli->client, domain, &options, &cli->error)))
        return false;
    report("deleted domain %s and its %" PRIu64 " item%s", domain, info.item_count,
           plural(info.item_count));
    return true;
}

static bool delete_from_item(invocation *cli, const char *domain, const char *name,
                             const coded_attrs *pairs)
{
    const sdbs_call_options options = guarded(cli);
    sdbs_call_options reading = options;
    sdbs_item *item = NULL;

    reading.consistency = SDBS_READ_CONSISTENT;
    if (!passed(cli, sdbs_domain_get(&item, cli->client, domain, name, &reading, &cli->error)))
        return false;
    warn_of_absent_pairs(item, pairs);
    sdbs_item_free(item);
    if (cli->flags[FLAG_DRY_RUN].given) {
        report("this would delete %sitem %s of domain %s", pairs->count ? "those values from " : "",
               name, domain);
        return true;
    }
    if (pairs->count == 0)
        return passed(cli,
                      sdbs_domain_delete_item(cli->client, domain, name, &options, &cli->error));
    return passed(cli, sdbs_domain_delete_attrs(cli->client, domain, name, pairs->attrs,
                                                pairs->count, &options, &cli->error));
}

bool cmd_domain_delete(invocation *cli)
{
    const char *domain = cli->operands[0], *item = cli->flags[FLAG_ITEM].text;
    coded_attrs pairs;

    if (!item && cli->operand_count > 1)
        return usage_error(cli,
                           "unexpected argument \"%s\"; delete one domain at a time, or name an "
                           "item with --item",
                           cli->operands[1]);
    if (!cli->flags[FLAG_YES].given && !cli->flags[FLAG_DRY_RUN].given)
        return usage_error(cli, "this deletes %s %s for good; add --yes to confirm",
                           item ? "data of item" : "all the items of domain", item ? item : domain);

    bool ok = parse_pairs(&pairs, cli, 1, false) && open_client(cli) &&
              (item ? delete_from_item(cli, domain, item, &pairs) : delete_domain(cli, domain));
    coded_attrs_free(&pairs);
    return ok;
}

bool cmd_domain_metadata(invocation *cli)
{
    const char *domain = cli->operands[0];
    sdbs_domain_info info;

    if (!open_client(cli) ||
        sdbs_domain_metadata(&info, cli->client, domain, NULL, &cli->error) < 0)
        return false;

    const struct {
        const char *name;
        uint64_t value;
    } figures[] = {{"items", info.item_count},
                   {"bytes", info.item_name_bytes + info.attr_name_bytes + info.value_bytes},
                   {"item_name_bytes", info.item_name_bytes},
                   {"attribute_names", info.attr_name_count},
                   {"attribute_name_bytes", info.attr_name_bytes},
                   {"values", info.value_count},
                   {"value_bytes", info.value_bytes},
                   {"timestamp", info.timestamp}};
    json_t *result = json_pack(cli->as_json ? "{s:s}" : "[[s, s]]", "name", domain);

    for (size_t i = 0; i < sizeof(figures) / sizeof(*figures); i++) {
        if (cli->as_json)
            json_object_set_new(result, figures[i].name, number_to_json(figures[i].value));
        else
            json_array_append_new(result, json_pack("[s, o]", figures[i].name,
                                                    json_sprintf("%" PRIu64, figures[i].value)));
    }
    if (cli->as_json)
        output_json(result);
    else
        output_table(result, "lr");
    return true;
}

bool cmd_domain_get(invocation *cli)
{
    const sdbs_call_options *options =
        SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT, .names = cli->operands + 2,
                          .name_count = cli->operand_count - 2);
    const item_style style = args_style(cli);
    sdbs_item *item = NULL;
    bool ok = open_client(cli) &&
              sdbs_domain_get(&item, cli->client, cli->operands[0], cli->operands[1], options,
                              &cli->error) == SDBS_OK &&
              print_item(item, &style);

    sdbs_item_free(item);
    return ok;
}

bool cmd_domain_put(invocation *cli)
{
    sdbs_call_options options = guarded(cli);
    coded_attrs pairs;

    options.mode = cli->flags[FLAG_ADD].given ? SDBS_PUT_ADD : SDBS_PUT_REPLACE;

    bool ok = parse_pairs(&pairs, cli, 2, true) && open_client(cli) &&
              passed(cli, sdbs_domain_put(cli->client, cli->operands[0], cli->operands[1],
                                          pairs.attrs, pairs.count, &options, &cli->error));
    coded_attrs_free(&pairs);
    return ok;
}

/* The library sends a plain select unread, so its errors do not name the domain. */
static bool report_incomplete(const char *domain)
{
    return domain && FAIL("the answer from domain %s is incomplete", domain);
}

static bool print_selected(invocation *cli, const char *domain, const char *expression,
                           const item_style *style)
{
    sdbs_cursor *cursor = NULL;
    bool ok = sdbs_domain_query(&cursor, cli->client, expression,
                                SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT),
                                &cli->error) == SDBS_OK &&
              (print_cursor(cursor, style, &cli->error) || report_incomplete(domain));

    sdbs_cursor_close(cursor);
    return ok;
}

static bool print_count(invocation *cli, const binding *query)
{
    const sdbs_call_options *options = SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT);
    uint64_t count = 0;

    if (sdbs_domain_count(&count, cli->client, query->expression, options, &cli->error) < 0)
        return report_incomplete(query->from);
    printf("%" PRIu64 "\n", query->limit && query->limit < count ? query->limit : count);
    return true;
}

bool cmd_domain_select(invocation *cli)
{
    const binding *query = &cli->query;
    item_style style = args_style(cli);

    if (!binding_make(&cli->query, BIND_FOR_DOMAIN, &cli->codecs, cli->operands[0],
                      cli->operands + 1, cli->operand_count - 1) ||
        !open_client(cli))
        return false;
    style.limit = query->limit; /* to SimpleDB it is only the size of a page */
    return query->is_count ? print_count(cli, query)
                           : print_selected(cli, query->from, query->expression, &style);
}

bool cmd_domain_export(invocation *cli)
{
    item_style style;

    if (!args_export_style(&style, cli) || !open_client(cli))
        return false;

    char *name = or_exit(sdbs_quote_name(cli->operands[0]));
    char *expression = str_format("select * from %s limit 2500", name);
    bool ok = print_selected(cli, cli->operands[0], expression, &style);

    free(expression);
    free(name);
    return ok;
}
