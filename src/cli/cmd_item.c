/* The commands for one item: insert, get, put, delete, decode and locate. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "args.h"
#include "item_printer.h"
#include "output.h"

/* What the command line asks to write. It borrows the arguments' text. */
typedef struct change {
    sdbs_attr *attrs;
    size_t attr_count;
    sdbs_attr condition;
    sdbs_call_options options;
} change;

typedef exit_code change_fn(invocation *cli, const change *wanted);

/* Splits NAME=VALUE. A bare NAME gets a NULL value. */
static sdbs_attr split_pair(const char *word)
{
    const char *equals = strchr(word, '=');

    return (sdbs_attr){.name = word,
                       .name_length = strcspn(word, "="),
                       .value = equals ? equals + 1 : NULL,
                       .value_length = SDBS_NUL_TERMINATED};
}

static bool parse_pair(sdbs_attr *out, const invocation *cli, const char *word, bool needs_value)
{
    *out = split_pair(word);
    if (out->name_length == 0)
        usage_error(cli, "\"%s\" has no attribute name", word);
    else if (needs_value && !out->value)
        usage_error(cli, "\"%s\" is not NAME=VALUE", word);
    else
        return true;
    return false;
}

static bool parse_condition(change *wanted, const invocation *cli)
{
    const char *equal = cli->flags[FLAG_IF].text;
    const char *absent = cli->flags[FLAG_IF_ABSENT].text;

    if (absent && strchr(absent, '=')) { /* as a name, it would be absent from every item */
        usage_error(cli, "--if-absent takes a name alone, not \"%s\"; leave out the value", absent);
        return false;
    }
    if (equal || absent)
        wanted->options.condition = &wanted->condition;
    if (absent)
        wanted->condition = (sdbs_attr)SDBS_ATTR(absent, NULL);
    return !equal || parse_pair(&wanted->condition, cli, equal, true);
}

/* Reads the flags and the operands from `first_pair` on, opens the table and calls `apply`. */
static exit_code run_change(invocation *cli, size_t first_pair, bool needs_values, change_fn *apply)
{
    change wanted = {
        .attr_count = cli->operand_count - first_pair,
        /* Settling keeps a late write from landing after the script's next command. */
        .options = {.size = sizeof(sdbs_call_options),
                    .mode = cli->flags[FLAG_ADD].given ? SDBS_PUT_ADD : SDBS_PUT_DEFAULT,
                    .settle = true},
    };
    bool parsed = parse_condition(&wanted, cli);
    exit_code code = CLI_USAGE;

    wanted.attrs = allocate(wanted.attr_count * sizeof(*wanted.attrs));
    for (size_t i = 0; parsed && i < wanted.attr_count; i++)
        parsed = parse_pair(&wanted.attrs[i], cli, cli->operands[first_pair + i], needs_values);
    if (parsed)
        code = open_table(cli, NULL) ? apply(cli, &wanted) : CLI_FAILED;
    free(wanted.attrs);
    return code;
}

/* Reports a failed write and, if it may have applied, how to make sure. */
static exit_code write_failed(sdbs_error *error, const char *table, const char *id, bool is_insert)
{
    report("%s", sdbs_error_message(error));
    if (sdbs_error_may_have_applied(error) && is_insert)
        report("the item may have been stored as %s; do not insert it again, but complete it "
               "with \"sdbshard put %s %s\" and the same pairs",
               id, table, id);
    else if (sdbs_error_may_have_applied(error))
        report("the change may have been applied; check with \"sdbshard get %s %s\"", table, id);
    sdbs_error_free(error);
    return CLI_FAILED;
}

static bool check_numbering(const invocation *cli)
{
    bool own_ids = sdbs_table_has_own_ids(cli->table);

    /* The library explains that a table hashed by name takes no insert at all. */
    if (own_ids == cli->flags[FLAG_ID].given || sdbs_table_kind_of(cli->table) == SDBS_TABLE_HASHED)
        return true;
    if (own_ids)
        report("table %s was created with --own-ids; give the item's number with --id",
               cli->operands[0]);
    else
        report("table %s numbers its items itself; leave out --id", cli->operands[0]);
    return false;
}

static exit_code insert_item(invocation *cli, const change *wanted)
{
    const flag_value *number = &cli->flags[FLAG_ID];
    sdbs_error *error = NULL;
    sdbs_id id;

    if (!check_numbering(cli))
        return CLI_FAILED;

    sdbs_status status =
        number->given ? sdbs_table_insert_numbered(&id, cli->table, number->number, wanted->attrs,
                                                   wanted->attr_count, &wanted->options, &error)
                      : sdbs_table_insert(&id, cli->table, wanted->attrs, wanted->attr_count,
                                          &wanted->options, &error);
    if (status < 0)
        return write_failed(error, cli->operands[0], id.text, true);

    signal(SIGPIPE, SIG_IGN); /* the ID must not be lost with a closed pipe */
    output_id(id.text);
    if (output_flush())
        return CLI_OK;
    report("the item was stored as %s", id.text);
    return CLI_FAILED;
}

static exit_code put_item(invocation *cli, const change *wanted)
{
    const char *id = cli->operands[1];
    sdbs_error *error = NULL;
    sdbs_status status =
        sdbs_table_put(cli->table, id, wanted->attrs, wanted->attr_count, &wanted->options, &error);

    return status < 0 ? write_failed(error, cli->operands[0], id, false) : CLI_OK;
}

static exit_code delete_item(invocation *cli, const change *wanted)
{
    const char *id = cli->operands[1];
    sdbs_error *error = NULL;
    sdbs_status status =
        wanted->attr_count == 0
            ? sdbs_table_delete_item(cli->table, id, &wanted->options, &error)
            : sdbs_table_delete_attrs(cli->table, id, wanted->attrs, wanted->attr_count,
                                      &wanted->options, &error);

    return status < 0 ? write_failed(error, cli->operands[0], id, false) : CLI_OK;
}

exit_code cmd_insert(invocation *cli)
{
    return run_change(cli, 1, true, insert_item);
}

exit_code cmd_put(invocation *cli)
{
    return run_change(cli, 2, true, put_item);
}

exit_code cmd_delete(invocation *cli)
{
    return run_change(cli, 2, false, delete_item);
}

exit_code cmd_get(invocation *cli)
{
    const sdbs_call_options *options =
        SDBS_CALL_OPTIONS(.names = cli->operands + 2, .name_count = cli->operand_count - 2);
    sdbs_item *item = NULL;
    bool ok =
        open_table(cli, NULL) &&
        sdbs_table_get(&item, cli->table, cli->operands[1], options, &cli->error) == SDBS_OK &&
        print_item(item, wants_json(cli));

    sdbs_item_free(item);
    return ok ? CLI_OK : CLI_FAILED;
}

exit_code cmd_decode(invocation *cli)
{
    sdbs_id id;

    if (sdbs_id_parse(&id, cli->operands[0], &cli->error) < 0)
        return CLI_FAILED;

    const char *key = sdbs_id_key(&id);
    json_t *text = json_string(key ? key : id.tag);

    if (wants_json(cli)) { /* the number by hand, as Jansson's integers are signed */
        char *quoted = json_dumps(text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

        printf("{\"number\":%" PRIu64 ",\"%s\":%s}\n", id.number, key ? "key" : "tag", quoted);
        free(quoted);
    } else {
        output_table(json_pack("[[s, s], [o, O]]", "NUMBER", key ? "KEY" : "TAG",
                               json_sprintf("%" PRIu64, id.number), text),
                     "rl");
    }
    json_decref(text);
    return CLI_OK;
}

exit_code cmd_locate(invocation *cli)
{
    sdbs_place place;

    if (!open_table(cli, NULL) ||
        sdbs_table_locate(&place, cli->table, cli->operands[1], NULL, &cli->error) < 0)
        return CLI_FAILED;
    puts(place.domain);
    if (*place.location)
        report("that domain is at location %s", place.location);
    return CLI_OK;
}
