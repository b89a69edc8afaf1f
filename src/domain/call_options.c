#include "domain/call_options.h"

#include "base/attrs.h"
#include "base/item.h"
#include "base/options.h"
#include "base/text.h"
#include "client/client.h"

sdbs_status sdbs__plain_options_load(sdbs_call_options *out, const sdbs_call_options *given,
                                     sdbs__honours honours, sdbs_error *error)
{
    sdbs_status status = sdbs__options_copy(out, sizeof(*out), given, error);

    if (status < 0)
        return status;
    if ((unsigned)out->consistency > SDBS_READ_EVENTUAL || (unsigned)out->mode > SDBS_PUT_REPLACE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the options hold an unknown consistency or mode");
    if (out->name_count > 0 && honours != SDBS__HONOURS_NAMES)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "only a get can take a list of names");
    if (out->condition && honours < SDBS__HONOURS_CONDITION)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a put or delete of one item can take a condition");
    if (out->condition && honours == SDBS__HONOURS_SETTLE_AND_MUST_EXIST)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "an update, or a put with must_exist, cannot take a condition; test the "
                          "item in an update's callback, or use a put with the condition alone");
    if (out->must_exist && honours != SDBS__HONOURS_SETTLE_AND_MUST_EXIST)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a put, update or increment of one item of a table can take the "
                          "must_exist option");
    if (out->settle && honours < SDBS__HONOURS_CONDITION_AND_SETTLE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a write to a table can take the settle option");
    return SDBS_OK;
}

sdbs_status sdbs__call_options_load(sdbs_call_options *out, const sdbs_call_options *given,
                                    sdbs__honours honours, sdbs_error *error)
{
    sdbs_status status = sdbs__plain_options_load(out, given, honours, error);

    if (status == SDBS_OK && out->outside_tables)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "only a single action on a plain domain can take the outside_tables "
                          "option; a call on a table cannot, nor a cursor or a count");
    return status;
}

sdbs_status sdbs__call_begin(sdbs__task *task, sdbs_client *client,
                             const sdbs_call_options *options)
{
    sdbs_call_options loaded;
    sdbs_status status =
        sdbs__call_options_load(&loaded, options, SDBS__HONOURS_NONE, &task->error);

    task->loop = NULL;
    return status < 0 ? status : sdbs__blocking_begin(task, client, loaded.timeout_ms);
}

sdbs_status sdbs__options_condition(sdbs_item **out, const sdbs_call_options *options,
                                    sdbs_error *error)
{
    sdbs_attr condition;

    *out = NULL;
    if (!options->condition)
        return SDBS_OK;

    sdbs_status status = sdbs__attr_check(&condition, options->condition, error);
    if (status < 0)
        return status;
    if (!condition.value && condition.mode == SDBS_NEEDS_VALUE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the condition's value of \"%s\" is NULL; check the name by which it was "
                          "read, or use SDBS_IF_ABSENT if that is meant",
                          sdbs__excerpt(condition.name, condition.name_length).text);
    *out = sdbs__item_new("", 0, &condition, 1);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs__options_names(sdbs_item **out, const sdbs_call_options *options,
                                sdbs_error *error)
{
    sdbs_attr names[SDBS_MAX_PAIRS];

    *out = NULL;
    if (options->name_count == 0)
        return SDBS_OK;
    if (!options->names || options->name_count > SDBS_MAX_PAIRS)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a get takes an array of at most %d names",
                          SDBS_MAX_PAIRS);

    for (size_t i = 0; i < options->name_count; i++) {
        const sdbs_attr name = SDBS_ATTR(options->names[i], NULL);
        sdbs_status status = sdbs__attr_check(&names[i], &name, error);

        if (status < 0)
            return status;
    }
    *out = sdbs__item_new("", 0, names, options->name_count);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

size_t sdbs__op_item_length(const sdbs_op *op, const sdbs_call_options *options)
{
    return sdbs__text_length(op->item,
                             options->item_length ? options->item_length : SDBS_NUL_TERMINATED);
}
