/* The condition of a single put or delete: Expected.Name and so on, with or without a number. */
#include "actions.h"

enum {
    MOST_NUMBERED = 4 /* of three fields, so this many must repeat one */
};

typedef struct condition {
    mock_text name;
    mock_text value;
    mock_text exists;
} condition;

/* Takes a field if it is present. False if it had been given before. */
static bool take_once(mock_text *field, const mock_params *params, const char *name)
{
    mock_text value = sdbs__mock_param(params, name);
    bool repeated = value.bytes && field->bytes;

    if (value.bytes)
        *field = value;
    return !repeated;
}

static bool gather(condition *out, const mock_call *call)
{
    mock_params numbered[MOST_NUMBERED];
    size_t count = sdbs__mock_param_list(numbered, MOST_NUMBERED, call->params, "Expected.");

    out->name = sdbs__mock_param(call->params, "Expected.Name");
    out->value = sdbs__mock_param(call->params, "Expected.Value");
    out->exists = sdbs__mock_param(call->params, "Expected.Exists");
    for (size_t i = 0; i < SDBS__MIN(count, MOST_NUMBERED); i++) {
        if (!take_once(&out->name, &numbered[i], ".Name"))
            return REFUSE(call->reply, MultipleExpectedNames, "Only one name may be expected.");
        if (!take_once(&out->value, &numbered[i], ".Value"))
            return REFUSE(call->reply, MultipleExpectedValues, "Only one value may be expected.");
        if (!take_once(&out->exists, &numbered[i], ".Exists"))
            return REFUSE(call->reply, MultipleExistsConditions, "Only one Exists may be given.");
    }
    return true;
}

static bool validate(const condition *expected, mock_reply *reply)
{
    bool wants_absent = text_is(expected->exists, "false");

    if (!expected->name.bytes)
        return REFUSE(reply, MissingParameter, "A condition must contain Expected.Name.");
    if (expected->name.length == 0 || expected->name.length > SDBS_MAX_TEXT_BYTES ||
        expected->value.length > SDBS_MAX_TEXT_BYTES)
        return REFUSE(reply, InvalidParameterValue,
                      "Expected.Name must have 1 to %d bytes, and Expected.Value no more.",
                      SDBS_MAX_TEXT_BYTES);
    if (expected->exists.bytes && !wants_absent && !text_is(expected->exists, "true"))
        return REFUSE(reply, InvalidParameterValue,
                      "Expected.Exists must be true or false, not (%s).",
                      EXCERPT(expected->exists));
    if (wants_absent && expected->value.bytes)
        return REFUSE(reply, ExistsAndExpectedValue,
                      "Expected.Value cannot be given when Expected.Exists is false.");
    if (!wants_absent && !expected->value.bytes)
        return REFUSE(reply, IncompleteExpectedValues,
                      "Expected.Value must be given unless Expected.Exists is false.");
    return true;
}

/* In a valid condition, no value means that the attribute should be absent. */
static bool evaluate(const condition *expected, const mock_call *call, const mock_item *item)
{
    mock_values values = sdbs__mock_pairs_named(&item->pairs, expected->name);

    if (values.count == 0) {
        if (expected->value.bytes)
            return REFUSE(call->reply, AttributeDoesNotExist, "Attribute (%s) does not exist.",
                          EXCERPT(expected->name));
        return true;
    }

    if (values.count > 1)
        return REFUSE(call->reply, MultiValuedAttribute,
                      "Attribute (%s) has several values, so it cannot be a condition.",
                      EXCERPT(expected->name));
    if (!expected->value.bytes)
        return REFUSE(call->reply, ConditionalCheckFailed,
                      "Conditional check failed. Attribute (%s) exists.", EXCERPT(expected->name));
    if (!text_equal(values.at->value, expected->value))
        return REFUSE(call->reply, ConditionalCheckFailed,
                      "Conditional check failed. Attribute (%s) is (%s), but (%s) was expected.",
                      EXCERPT(expected->name), EXCERPT(values.at->value), EXCERPT(expected->value));
    return true;
}

bool sdbs__mock_check_condition(const mock_call *call, const mock_item *item)
{
    condition expected;

    if (!gather(&expected, call))
        return false;
    if (!expected.name.bytes && !expected.value.bytes && !expected.exists.bytes)
        return true;
    return validate(&expected, call->reply) && evaluate(&expected, call, item);
}
