#include "base/attrs.h"

#include "base/item.h"
#include "base/text.h"

sdbs_status sdbs__name_check(const char *what, const char *name, size_t length, sdbs_error *error)
{
    if (!name || length == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "%s is missing or empty", what);
    if (length > SDBS_MAX_TEXT_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "%s, \"%s\", is %zu bytes, over SimpleDB's limit of %d; shorten it", what,
                          sdbs__excerpt(name, length).text, length, SDBS_MAX_TEXT_BYTES);
    if (sdbs__utf8_valid_prefix(name, length) < length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8, "%s, \"%s\", is not valid UTF-8; convert it",
                          what, sdbs__excerpt(name, length).text);
    return SDBS_OK;
}

static sdbs_status check_value(const sdbs_attr *attr, sdbs_error *error)
{
    if (attr->value_length > SDBS_MAX_TEXT_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "the value of \"%s\" is %zu bytes, over SimpleDB's limit of %d; shorten "
                          "it, or store it in pieces with the codec for long text",
                          sdbs__excerpt(attr->name, attr->name_length).text, attr->value_length,
                          SDBS_MAX_TEXT_BYTES);

    size_t valid = sdbs__utf8_valid_prefix(attr->value, attr->value_length);
    if (valid < attr->value_length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8,
                          "the value of \"%s\" is not valid UTF-8 (byte 0x%02X at offset %zu); "
                          "convert text to UTF-8, and binary data to base64",
                          sdbs__excerpt(attr->name, attr->name_length).text,
                          (unsigned char)attr->value[valid], valid);
    return SDBS_OK;
}

static inline bool is_short_ascii(const char *text, size_t length)
{
    return length <= SDBS_MAX_TEXT_BYTES && sdbs__text_is_ascii(text, length);
}

sdbs_status sdbs__attr_check(sdbs_attr *out, const sdbs_attr *attr, sdbs_error *error)
{
    *out = *attr;
    out->name_length = sdbs__text_length(attr->name, attr->name_length);
    out->value_length = sdbs__text_length(attr->value, attr->value_length);
    if (out->name_length > 0 && is_short_ascii(out->name, out->name_length) &&
        is_short_ascii(out->value, out->value_length))
        return SDBS_OK;

    sdbs_status status = sdbs__name_check("an attribute name", out->name, out->name_length, error);
    return status < 0 || !out->value ? status : check_value(out, error);
}

typedef struct pair_set {
    size_t count;
    uint64_t name_bits; /* a name whose name_bit() is not here is new, and needs no search */
    sdbs_attr pairs[SDBS_MAX_PAIRS];
} pair_set;

/* Names are never empty, and those of one length mostly differ at their ends. */
static uint64_t name_bit(const sdbs_attr *attr)
{
    size_t length = attr->name_length;

    return UINT64_C(1) << ((unsigned char)attr->name[length - 1] + 11 * length) % 64;
}

static bool same_name(const sdbs_attr *a, const sdbs_attr *b)
{
    size_t length = a->name_length;

    return length == b->name_length && a->name[length - 1] == b->name[length - 1] &&
           memcmp(a->name, b->name, length) == 0;
}

static bool same_value(const sdbs_attr *a, const sdbs_attr *b)
{
    if (!a->value || !b->value)
        return a->value == b->value;
    return sdbs__text_equal(a->value, a->value_length, b->value, b->value_length);
}

/* Counts the pair that stands after the last, unless it repeats one. */
static void admit_pair(pair_set *set)
{
    sdbs_attr *attr = &set->pairs[set->count];
    uint64_t bit = name_bit(attr);
    bool may_share_name = (set->name_bits & bit) != 0;
    bool repeated = false;

    set->name_bits |= bit;
    for (sdbs_attr *earlier = set->pairs; may_share_name && earlier < attr; earlier++) {
        if (!same_name(earlier, attr))
            continue;
        if (earlier->mode != attr->mode)
            earlier->mode = attr->mode = SDBS_PUT_REPLACE;
        repeated = repeated || same_value(earlier, attr);
    }
    set->count += !repeated;
}

static sdbs_status check_for_put(const sdbs_attr *attr, sdbs_error *error)
{
    if (!attr->value)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the value of \"%s\" is NULL; use \"\" for an empty value",
                          sdbs__excerpt(attr->name, attr->name_length).text);
    if (attr->mode != SDBS_PUT_ADD && attr->mode != SDBS_PUT_REPLACE)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "%d is not a put mode", (int)attr->mode);
    return SDBS_OK;
}

static sdbs_status check_for_delete(const sdbs_attr *attr, sdbs_error *error)
{
    if (attr->value && attr->value_length == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "cannot delete just the empty value of \"%s\", as SimpleDB may take that "
                          "for all its values; delete the name, or put the values to keep",
                          sdbs__excerpt(attr->name, attr->name_length).text);
    return SDBS_OK;
}

static inline sdbs_status collect(sdbs_item **out, const sdbs_attr *attrs, size_t count,
                                  sdbs_put_mode default_mode,
                                  sdbs_status (*check)(const sdbs_attr *, sdbs_error *),
                                  sdbs_error *error)
{
    pair_set set;

    if (count > SDBS_MAX_PAIRS)
        return SDBS__FAIL(error, SDBS_ERR_TOO_MANY_PAIRS,
                          "%zu name-value pairs are over SimpleDB's limit of %d for an item; "
                          "spread them over several items",
                          count, SDBS_MAX_PAIRS);
    set.count = 0;
    set.name_bits = 0;
    for (size_t i = 0; i < count; i++) {
        sdbs_attr *attr = &set.pairs[set.count];
        sdbs_status status = sdbs__attr_check(attr, &attrs[i], error);

        if (attr->mode == SDBS_PUT_DEFAULT)
            attr->mode = default_mode;
        if (status < 0 || (check && (status = check(attr, error)) < 0))
            return status;
        admit_pair(&set);
    }
    *out = sdbs__item_new("", 0, set.pairs, set.count);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs__attrs_for_put(sdbs_item **out, const sdbs_attr *attrs, size_t count,
                                sdbs_put_mode default_mode, sdbs_error *error)
{
    if (!attrs || count == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "there is nothing to store; give at least one attribute");
    return collect(out, attrs, count, default_mode, check_for_put, error);
}

sdbs_status sdbs__attrs_for_delete(sdbs_item **out, const sdbs_attr *attrs, size_t count,
                                   bool allow_empty_value, sdbs_error *error)
{
    if (!attrs || count == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "the list of attributes to delete is empty; deleting a whole item is a "
                          "call of its own");
    return collect(out, attrs, count, SDBS_PUT_ADD, allow_empty_value ? NULL : check_for_delete,
                   error);
}

sdbs_status sdbs__batch_check_count(const sdbs_batch_item *items, size_t count, sdbs_error *error)
{
    if (!items || count == 0)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a batch needs at least one item");
    if (count > SDBS_MAX_BATCH_ITEMS)
        return SDBS__FAIL(
            error, SDBS_ERR_TOO_LONG,
            "a batch of %zu items is over SimpleDB's limit of %d; send fewer at a time", count,
            SDBS_MAX_BATCH_ITEMS);
    return SDBS_OK;
}

sdbs_status sdbs__batch_check_distinct(const char *name, size_t length, const char *earlier,
                                       size_t earlier_length, sdbs_error *error)
{
    if (!sdbs__text_equal(name, length, earlier, earlier_length))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "\"%s\" is in the batch twice; merge the two, or send them apart",
                      sdbs__excerpt(name, length).text);
}

sdbs_status sdbs__attrs_check_none(size_t count, sdbs_error *error)
{
    if (count == 0)
        return SDBS_OK;
    return SDBS__FAIL(
        error, SDBS_ERR_INVALID,
        "deleting a whole item takes no attributes; deleting some of them is a call of its own");
}
