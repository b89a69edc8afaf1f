/* The commands for one item: insert, get, put, delete, increment, decode and locate. */
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "commands/item_style.h"
#include "commands/pairs.h"
#include "output/output.h"
#include "str.h"

/* What the command line asks to write. It borrows the arguments' text. */
typedef struct change {
    coded_attrs pairs;
    sdbs_attr condition;
    sdbs_encoded expected; /* the condition's value, if it has a codec */
    sdbs_call_options options;
} change;

typedef bool change_fn(invocation *cli, const change *wanted);

static bool encode_condition(change *wanted, const invocation *cli)
{
    sdbs_attr *condition = &wanted->condition;
    codec_kind kind = codec_of(&cli->codecs, condition->name, condition->name_length);
    codec_fault fault;

    if (kind == CODEC_NONE)
        return true;
    if (!encode_scalar(&wanted->expected, kind, condition, &fault))
        return FAIL("%s", fault.text);
    condition->value = wanted->expected.text;
    condition->value_length = SDBS_NUL_TERMINATED;
    return true;
}

static bool parse_condition(change *wanted, invocation *cli)
{
    const char *equal = cli->flags[FLAG_IF].text;
    const char *absent = cli->flags[FLAG_IF_ABSENT].text;

    if (absent && strchr(absent, '=')) /* as a name, it would be absent from every item */
        return usage_error(cli, "--if-absent takes a name alone, not \"%s\"; leave out the value",
                           absent);
    if (equal || absent)
        wanted->options.condition = &wanted->condition;
    if (absent)
        wanted->condition = (sdbs_attr)SDBS_ATTR(absent, NULL);
    return !equal ||
           (parse_pair(&wanted->condition, cli, equal, true) && encode_condition(wanted, cli));
}

/* Reads the flags and the operands from `first_pair` on, opens the table and calls `apply`. */
static bool run_change(invocation *cli, size_t first_pair, bool needs_values, change_fn *apply)
{
    change wanted = {
        /* Wait out any lost attempt, which could otherwise apply after the user's next command. */
        .options = {.size = sizeof(sdbs_call_options),
                    .mode = cli->flags[FLAG_ADD].given ? SDBS_PUT_ADD : SDBS_PUT_DEFAULT,
                    .settle = true,
                    .must_exist = cli->flags[FLAG_IF_EXISTS].given},
    };
    bool ok = parse_condition(&wanted, cli) &&
              parse_pairs(&wanted.pairs, cli, first_pair, needs_values) && open_table(cli, NULL) &&
              apply(cli, &wanted);

    coded_attrs_free(&wanted.pairs);
    return ok;
}

/* Reports `cli->error` and, if the write may have applied, how to make sure. Returns false. */
static bool write_failed(invocation *cli, const char *id, bool is_insert)
{
    const char *table = cli->operands[0];
    bool may_have_applied = sdbs_error_may_have_applied(cli->error);

    report_failure(cli);
    if (may_have_applied && is_insert)
        report("the item may have been stored as %s; do not insert it again, but complete it "
               "with \"sdbshard put %s %s\" and the same pairs",
               id, table, id);
    else if (may_have_applied)
        report("the change may have been applied; check with \"sdbshard get %s %s\"", table, id);
    return false;
}

static bool check_numbering(const invocation *cli)
{
    bool own_ids = sdbs_table_has_own_ids(cli->table);

    /* The library explains that a table hashed by name takes no insert at all. */
    if (own_ids == cli->flags[FLAG_ID].given || sdbs_table_kind_of(cli->table) == SDBS_TABLE_HASHED)
        return true;
    if (own_ids)
        return FAIL("table %s was created with --own-ids; give the item's number with --id",
                    cli->operands[0]);
    return FAIL("table %s numbers its items itself; leave out --id", cli->operands[0]);
}

static bool insert_item(invocation *cli, const change *wanted)
{
    const flag_value *number = &cli->flags[FLAG_ID];
    sdbs_id id;

    if (!check_numbering(cli))
        return false;

    sdbs_status status =
        number->given
            ? sdbs_table_insert_numbered(&id, cli->table, number->number, wanted->pairs.attrs,
                                         wanted->pairs.count, &wanted->options, &cli->error)
            : sdbs_table_insert(&id, cli->table, wanted->pairs.attrs, wanted->pairs.count,
                                &wanted->options, &cli->error);
    if (status < 0)
        return write_failed(cli, id.text, true);

    signal(SIGPIPE, SIG_IGN); /* the ID must not be lost with a closed pipe */
    output_id(id.text);
    return output_flush() || FAIL("the item was stored as %s", id.text);
}

static bool put_item(invocation *cli, const change *wanted)
{
    const char *id = cli->operands[1];

    return sdbs_table_put(cli->table, id, wanted->pairs.attrs, wanted->pairs.count,
                          &wanted->options, &cli->error) == SDBS_OK ||
           write_failed(cli, id, false);
}

/* Any text is an ID of a hashed table, so there the item must exist. */
static bool is_id(invocation *cli, const char *word)
{
    sdbs_item *item = NULL;
    sdbs_place place;

    if (sdbs_table_kind_of(cli->table) != SDBS_TABLE_HASHED)
        return sdbs_table_locate(&place, cli->table, word, NULL, NULL) == SDBS_OK;

    bool exists = sdbs_table_get(&item, cli->table, word, NULL, NULL) == SDBS_OK;
    sdbs_item_free(item);
    return exists;
}

/* Looks for mistakes that would delete nothing. A delete needs no right to read, so that may fail.
 */
static bool check_delete(invocation *cli, const coded_attrs *pairs)
{
    const char *id = cli->operands[1];
    sdbs_item *item = NULL;
    sdbs_status status = sdbs_table_get(&item, cli->table, id, NULL, NULL);
    bool ok = true;

    if (status < 0 && status != SDBS_ERR_NOT_FOUND)
        return true;
    for (size_t i = 0; ok && i < pairs->count; i++) {
        const sdbs_attr *pair = &pairs->attrs[i];

        if (!cli->flags[FLAG_ATTRIBUTES].given && !pair->value && !item_has_pair(item, pair) &&
            is_id(cli, pair->name))
            ok = usage_error(cli,
                             "\"%s\" is an ID, and no attribute of item %s, so nothing was "
                             "deleted; delete takes one ID, so run it for each, or use --where; if "
                             "you mean an attribute, give --attributes",
                             pair->name, id);
    }
    if (ok && item)
        warn_of_absent_pairs(item, pairs);
    else if (ok)
        report("warning: table %s has no item %s to delete", cli->operands[0], id);
    sdbs_item_free(item);
    return ok;
}

static bool delete_item(invocation *cli, const change *wanted)
{
    const char *id = cli->operands[1];

    if (!check_delete(cli, &wanted->pairs))
        return false;

    sdbs_status status =
        wanted->pairs.count == 0
            ? sdbs_table_delete_item(cli->table, id, &wanted->options, &cli->error)
            : sdbs_table_delete_attrs(cli->table, id, wanted->pairs.attrs, wanted->pairs.count,
                                      &wanted->options, &cli->error);

    return status == SDBS_OK || write_failed(cli, id, false);
}

bool cmd_insert(invocation *cli)
{
    return run_change(cli, 1, true, insert_item);
}

bool cmd_put(invocation *cli)
{
    return run_change(cli, 2, true, put_item);
}

bool cmd_delete(invocation *cli)
{
    return run_change(cli, 2, false, delete_item);
}

static bool parse_amount(int64_t *out, invocation *cli, const char *text)
{
    return str_to_integer(out, text) ||
           usage_error(cli, "BY must be a whole number that fits 64 bits, not \"%s\"", text);
}

bool cmd_increment(invocation *cli)
{
    const char *id = cli->operands[1];
    const sdbs_call_options *options =
        SDBS_CALL_OPTIONS(.settle = true, .must_exist = cli->flags[FLAG_IF_EXISTS].given,
                          .encoded = cli->flags[FLAG_ENCODED].given);
    int64_t amount = 1, sum;

    if ((cli->operand_count > 3 && !parse_amount(&amount, cli, cli->operands[3])) ||
        !open_table(cli, NULL))
        return false;
    if (sdbs_table_increment(&sum, cli->table, id, cli->operands[2], amount, options, &cli->error) <
        0)
        return write_failed(cli, id, false);

    signal(SIGPIPE, SIG_IGN); /* or it would look as if the increment had failed */
    printf("%" PRId64 "\n", sum);
    return output_flush() || FAIL("the increment was applied, and made it %" PRId64, sum);
}

bool cmd_get(invocation *cli)
{
    const sdbs_call_options *options =
        SDBS_CALL_OPTIONS(.names = cli->operands + 2, .name_count = cli->operand_count - 2);
    const item_style style = args_style(cli);
    sdbs_item *item = NULL;
    bool ok =
        open_table(cli, NULL) &&
        sdbs_table_get(&item, cli->table, cli->operands[1], options, &cli->error) == SDBS_OK &&
        print_item(item, &style);

    sdbs_item_free(item);
    return ok;
}

bool cmd_decode(invocation *cli)
{
    sdbs_id id;

    if (sdbs_id_parse(&id, cli->operands[0], &cli->error) < 0)
        return false;

    const char *key = sdbs_id_key(&id);
    json_t *text = json_string(key ? key : id.tag);

    if (cli->as_json) { /* printf() writes the number, since Jansson's integers are signed */
        char *quoted = json_dumps(text, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);

        printf("{\"number\":%" PRIu64 ",\"%s\":%s}\n", id.number, key ? "key" : "tag", quoted);
        free(quoted);
    } else {
        output_table(json_pack("[[s, s], [o, O]]", "NUMBER", key ? "KEY" : "TAG",
                               json_sprintf("%" PRIu64, id.number), text),
                     "rl");
    }
    json_decref(text);
    return true;
}

bool cmd_locate(invocation *cli)
{
    sdbs_place place;

    if (!open_table(cli, NULL) ||
        sdbs_table_locate(&place, cli->table, cli->operands[1], NULL, &cli->error) < 0)
        return false;
    puts(place.domain);
    if (*place.location)
        report("that domain is at location %s", place.location);
    return true;
}
