/* The condition of a single put or delete: Expected.Name and so on, with or without a number. */
#include "server/command.h"

enum {
    MOST_NUMBERED = 4 /* of three fields, so this many must repeat one */
};

typedef struct condition {
    server_text name;
    server_text value;
    server_text exists;
} condition;

/* Takes a field if it is present. False if it had been given before. */
static bool take_once(server_text *field, const server_params *params, const char *name)
{
    server_text value = sdbs__server_param(params, name);
    bool repeated = value.bytes && field->bytes;

    if (value.bytes)
        *field = value;
    return !repeated;
}

static bool gather(condition *out, const server_params *params, server_reply *reply)
{
    server_params numbered[MOST_NUMBERED];
    size_t count = sdbs__server_param_list(numbered, MOST_NUMBERED, params, "Expected.");

    out->name = sdbs__server_param(params, "Expected.Name");
    out->value = sdbs__server_param(params, "Expected.Value");
    out->exists = sdbs__server_param(params, "Expected.Exists");
    for (size_t i = 0; i < SDBS__MIN(count, MOST_NUMBERED); i++) {
        if (!take_once(&out->name, &numbered[i], ".Name"))
            return REFUSE(reply, MultipleExpectedNames, "Only one name may be expected.");
        if (!take_once(&out->value, &numbered[i], ".Value"))
            return REFUSE(reply, MultipleExpectedValues, "Only one value may be expected.");
        if (!take_once(&out->exists, &numbered[i], ".Exists"))
            return REFUSE(reply, MultipleExistsConditions, "Only one Exists may be given.");
    }
    return true;
}

static bool validate(const condition *expected, server_reply *reply)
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

bool sdbs__server_read_condition(sdbs_attr *out, const server_params *params, server_reply *reply)
{
    condition expected;

    if (!gather(&expected, params, reply))
        return false;
    if (!expected.name.bytes && !expected.value.bytes && !expected.exists.bytes)
        return true;
    *out = (sdbs_attr){expected.name.bytes, expected.name.length, expected.value.bytes,
                       expected.value.length};
    return validate(&expected, reply);
}
