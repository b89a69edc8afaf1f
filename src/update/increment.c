#include "update/increment.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "sdbshard/codec.h"
#include "update/changes.h"

typedef struct number {
    int64_t value;
    bool is_encoded;
} number;

static sdbs_encoded format(number from)
{
    sdbs_encoded out;

    if (from.is_encoded)
        sdbs_encode_int64(&out, from.value);
    else
        snprintf(out.text, sizeof(out.text), "%" PRId64, from.value);
    return out;
}

/* Takes only what format() writes, since a sum would drop any padding and so sort elsewhere. */
static bool parse_plain(int64_t *out, const char *text, size_t length)
{
    size_t sign = length > 0 && text[0] == '-';
    uint64_t digits = 0;

    if (!sdbs__parse_u64(&digits, text + sign, length - sign) ||
        digits > (uint64_t)INT64_MAX + sign || (text[sign] == '0' && length > 1))
        return false;
    *out = sign ? -1 - (int64_t)(digits - 1) : (int64_t)digits;
    return true;
}

/* A minus and 19 digits can be either form, and is plain unless the caller says otherwise. */
static bool parse(number *out, const char *text, size_t length, bool must_be_encoded)
{
    out->is_encoded = must_be_encoded || !parse_plain(&out->value, text, length);
    return !out->is_encoded || sdbs_decode_int64(&out->value, text, length, NULL) == SDBS_OK;
}

static sdbs_status read_number(number *out, const sdbs__increment *self, const sdbs_item *item,
                               sdbs_error *error)
{
    const sdbs_attr *attr = item ? sdbs_item_find(item, self->name, NULL) : NULL;

    *out = (number){0, self->encoded};
    if (!attr)
        return SDBS_OK;
    if (sdbs_item_find(item, self->name, attr))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "\"%s\" has several values, so it cannot be incremented; put just one",
                          sdbs__excerpt(attr->name, attr->name_length).text);
    if (parse(out, attr->value, attr->value_length, self->encoded))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is \"%s\", so it cannot be incremented; it must be a 64-bit integer "
                      "such as %s00000000000000000042",
                      sdbs__excerpt(attr->name, attr->name_length).text,
                      sdbs__excerpt(attr->value, attr->value_length).text,
                      self->encoded ? "" : "42, -42 or ");
}

static bool add(int64_t *value, int64_t amount)
{
    if (amount > 0 ? *value > INT64_MAX - amount : *value < INT64_MIN - amount)
        return false;
    *value += amount;
    return true;
}

sdbs_status sdbs__increment_apply(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    sdbs__increment *self = data;
    number sum;
    number read_back;

    if (read_number(&sum, self, item, changes->error) < 0)
        return changes->error->status;
    if (!add(&sum.value, self->amount))
        return SDBS__FAIL(
            changes->error, SDBS_ERR_INVALID,
            "\"%s\" is %" PRId64 ", and adding %" PRId64 " would overflow a 64-bit integer",
            sdbs__excerpt(self->name, SDBS_NUL_TERMINATED).text, sum.value, self->amount);

    const sdbs_encoded written = format(sum);
    if (!parse(&read_back, written.text, strlen(written.text), self->encoded) ||
        read_back.is_encoded != sum.is_encoded)
        return SDBS__FAIL(changes->error, SDBS_ERR_INVALID,
                          "\"%s\" would be %" PRId64 ", whose encoded form reads as a plain "
                          "decimal too; set the option `encoded`, or give the tool --encoded",
                          sdbs__excerpt(self->name, SDBS_NUL_TERMINATED).text, sum.value);
    self->sum = sum.value;
    return sdbs_changes_set(changes, self->name, written.text);
}
