/* A long value as pairs of one name, each "<i>/<n>:<digest>:<part>". This is a stored format. */
#include <stdio.h>
#include <string.h>

#include <openssl/sha.h>

#include "base/attrs.h"
#include "base/item.h"
#include "base/text.h"
#include "sdbshard/codec.h"

enum {
    NUMBER_WIDTH = 3,
    COUNT_AT = NUMBER_WIDTH + 1,
    DIGEST_AT = COUNT_AT + NUMBER_WIDTH + 1,
    DIGEST_WIDTH = 16,
    LABEL_BYTES = DIGEST_AT + DIGEST_WIDTH + 1,
    PART_BYTES = SDBS_MAX_TEXT_BYTES - LABEL_BYTES,
    SHORTEST_FULL_PART = PART_BYTES - 3 /* when a four-byte character just fails to fit */
};

_Static_assert(SDBS_MAX_LONG_VALUE_BYTES / SHORTEST_FULL_PART < SDBS_MAX_PAIRS,
               "the longest value must fit an item");

/* How one value is cut. Joining makes one too, to check the pieces against. */
typedef struct cut_plan {
    size_t count;
    size_t starts[SDBS_MAX_PAIRS + 1]; /* the last is the value's end */
    char digest[DIGEST_WIDTH + 1];
} cut_plan;

typedef struct label {
    char text[LABEL_BYTES + 1];
} label;

static size_t part_end(const char *value, size_t length, size_t start)
{
    size_t end = start + PART_BYTES;

    if (end >= length)
        return length;
    while (end > start + SHORTEST_FULL_PART && ((unsigned char)value[end] & 0xC0) == 0x80)
        end--;
    return end;
}

/* The length must be within the limit. */
static sdbs_status plan_cut(cut_plan *plan, const char *value, size_t length, sdbs_error *error)
{
    unsigned char sum[SHA256_DIGEST_LENGTH];

    *plan = (cut_plan){0};
    do {
        plan->starts[plan->count + 1] = part_end(value, length, plan->starts[plan->count]);
    } while (plan->starts[++plan->count] < length);

    if (!SHA256((const unsigned char *)value, length, sum))
        return SDBS__NO_MEMORY(error);
    for (size_t i = 0; i < DIGEST_WIDTH / 2; i++)
        snprintf(plan->digest + 2 * i, 3, "%02x", sum[i]);
    return SDBS_OK;
}

static label label_of(const cut_plan *plan, size_t index)
{
    label result;

    snprintf(result.text, sizeof(result.text), "%0*zu/%0*zu:%s:", NUMBER_WIDTH, index + 1,
             NUMBER_WIDTH, plan->count, plan->digest);
    return result;
}

static size_t part_length(const cut_plan *plan, size_t index)
{
    return plan->starts[index + 1] - plan->starts[index];
}

static sdbs_status check_whole(const sdbs_attr *whole, sdbs_error *error)
{
    sdbs_status status =
        sdbs__name_check("an attribute name", whole->name, whole->name_length, error);

    if (status < 0)
        return status;
    if (whole->value_length > SDBS_MAX_LONG_VALUE_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_TOO_LONG,
                          "the value of \"%s\" is %zu bytes, over the limit of %d for a value in "
                          "pieces; spread it over several items, or keep it elsewhere",
                          sdbs__excerpt(whole->name, whole->name_length).text, whole->value_length,
                          SDBS_MAX_LONG_VALUE_BYTES);

    size_t valid = sdbs__utf8_valid_prefix(whole->value, whole->value_length);
    if (valid < whole->value_length)
        return SDBS__FAIL(error, SDBS_ERR_BAD_UTF8,
                          "the value of \"%s\" is not valid UTF-8 (byte 0x%02X at offset %zu); "
                          "convert text to UTF-8, and binary data to base64",
                          sdbs__excerpt(whole->name, whole->name_length).text,
                          (unsigned char)whole->value[valid], valid);
    return SDBS_OK;
}

/* Copies the other pairs, with exact lengths, to follow the pieces. */
static sdbs_status place_others(sdbs_attr pairs[SDBS_MAX_PAIRS], size_t piece_count,
                                const sdbs_attr *whole, const sdbs_attr *others, size_t other_count,
                                sdbs_error *error)
{
    if (other_count > SDBS_MAX_PAIRS - piece_count)
        return SDBS__FAIL(error, SDBS_ERR_TOO_MANY_PAIRS,
                          "%zu pieces of \"%s\" and %zu other pairs are over SimpleDB's limit of "
                          "%d for an item; spread them over several items",
                          piece_count, sdbs__excerpt(whole->name, whole->name_length).text,
                          other_count, SDBS_MAX_PAIRS);
    for (size_t i = 0; i < other_count; i++) {
        sdbs_attr *copy = &pairs[piece_count + i];
        sdbs_status status = sdbs__attr_check(copy, &others[i], error);

        if (status < 0)
            return status;
        if (sdbs__text_equal(copy->name, copy->name_length, whole->name, whole->name_length))
            return SDBS__FAIL(error, SDBS_ERR_INVALID,
                              "\"%s\" cannot hold both pieces and another value; use two names",
                              sdbs__excerpt(whole->name, whole->name_length).text);
    }
    return SDBS_OK;
}

static sdbs_status cut(sdbs_item **out, const sdbs_attr *whole, const sdbs_attr *others,
                       size_t other_count, sdbs_error *error)
{
    sdbs_attr pairs[SDBS_MAX_PAIRS];
    sdbs__buffer text = {0};
    cut_plan plan;
    sdbs_status status = check_whole(whole, error);

    if (status < 0 || (status = plan_cut(&plan, whole->value, whole->value_length, error)) < 0 ||
        (status = place_others(pairs, plan.count, whole, others, other_count, error)) < 0)
        return status;
    for (size_t i = 0; i < plan.count; i++) {
        sdbs__buffer_puts(&text, label_of(&plan, i).text);
        sdbs__buffer_append(&text, whole->value + plan.starts[i], part_length(&plan, i));
    }
    if (!text.failed) {
        for (size_t i = 0; i < plan.count; i++)
            pairs[i] = (sdbs_attr){whole->name, whole->name_length,
                                   text.data + i * LABEL_BYTES + plan.starts[i],
                                   LABEL_BYTES + part_length(&plan, i), SDBS_PUT_REPLACE};
        *out = sdbs__item_new("", 0, pairs, plan.count + other_count);
    }
    sdbs__buffer_dispose(&text);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs_pieces_cut(sdbs_item **out, const char *name, const char *value, size_t length,
                            const sdbs_attr *others, size_t other_count, sdbs_error **err)
{
    const sdbs_attr whole = {name, sdbs__text_length(name, SDBS_NUL_TERMINATED), value,
                             sdbs__text_length(value, length)};
    sdbs_error error;

    if (out)
        *out = NULL;
    if (!out || !value || (!others && other_count > 0))
        return sdbs__report_null_argument(err);
    return sdbs__report(cut(out, &whole, others, other_count, &error), &error, err);
}

/* The pieces that an item holds, in their order. */
typedef struct piece_set {
    size_t count;
    const sdbs_attr *pieces[SDBS_MAX_PAIRS];
} piece_set;

static bool read_label(uint64_t *number, uint64_t *count, const sdbs_attr *piece)
{
    return piece->value_length >= LABEL_BYTES && piece->value[COUNT_AT - 1] == '/' &&
           sdbs__parse_u64(number, piece->value, NUMBER_WIDTH) &&
           sdbs__parse_u64(count, piece->value + COUNT_AT, NUMBER_WIDTH) && *number >= 1 &&
           *number <= *count && *count <= SDBS_MAX_PAIRS;
}

static sdbs_status gather(piece_set *set, const sdbs_item *item, const char *name,
                          sdbs_error *error)
{
    const sdbs_attr *first = sdbs_item_find(item, name, NULL);

    for (const sdbs_attr *piece = first; piece; piece = sdbs_item_find(item, name, piece)) {
        uint64_t number = 0;
        uint64_t count = 0;

        if (!read_label(&number, &count, piece))
            return SDBS__FAIL(error, SDBS_ERR_INVALID, "\"%s\" is not a piece",
                              sdbs__excerpt(piece->value, piece->value_length).text);
        if (memcmp(piece->value + COUNT_AT, first->value + COUNT_AT, LABEL_BYTES - COUNT_AT) != 0)
            return SDBS__FAIL(error, SDBS_ERR_INVALID, "they come from more than one write");
        if (set->pieces[number - 1])
            return SDBS__FAIL(error, SDBS_ERR_INVALID, "piece %zu is there twice", (size_t)number);
        set->pieces[number - 1] = piece;
        set->count = (size_t)count;
    }
    return SDBS_OK;
}

static bool follows_plan(const piece_set *set, const cut_plan *plan)
{
    bool same = set->count == plan->count;

    for (size_t i = 0; same && i < set->count; i++)
        same = set->pieces[i]->value_length == LABEL_BYTES + part_length(plan, i) &&
               memcmp(set->pieces[i]->value, label_of(plan, i).text, LABEL_BYTES) == 0;
    return same;
}

static sdbs_status join(sdbs__buffer *value, const piece_set *set, sdbs_error *error)
{
    cut_plan plan;

    for (size_t i = 0; i < set->count; i++) {
        const sdbs_attr *piece = set->pieces[i];

        if (!piece)
            return SDBS__FAIL(error, SDBS_ERR_INVALID, "piece %zu of %zu is missing", i + 1,
                              set->count);
        sdbs__buffer_append(value, piece->value + LABEL_BYTES, piece->value_length - LABEL_BYTES);
    }
    if (value->failed)
        return SDBS__NO_MEMORY(error);
    if (value->length > SDBS_MAX_LONG_VALUE_BYTES)
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "they are over the limit of %d bytes",
                          SDBS_MAX_LONG_VALUE_BYTES);

    sdbs_status status = plan_cut(&plan, value->data, value->length, error);
    if (status == SDBS_OK && !follows_plan(set, &plan))
        return SDBS__FAIL(error, SDBS_ERR_INVALID, "a piece was altered, or cut in another place");
    return status;
}

static sdbs_status read_value(sdbs__buffer *value, const sdbs_item *item, const char *name,
                              sdbs_error *error)
{
    piece_set set = {0};
    sdbs_status status = gather(&set, item, name, error);

    if (status == SDBS_OK && set.count == 0)
        return SDBS__FAIL(error, SDBS_ERR_NOT_FOUND,
                          "the item has no attribute \"%s\"; check that the read asked for it",
                          sdbs__excerpt(name, SDBS_NUL_TERMINATED).text);
    if (status == SDBS_OK)
        status = join(value, &set, error);
    if (status == SDBS_ERR_INVALID)
        sdbs__error_reword(error, status,
                           "cannot join the pieces of \"%s\": %s; write the value again with "
                           "the codec for long text",
                           sdbs__excerpt(name, SDBS_NUL_TERMINATED).text, error->message);
    return status;
}

sdbs_status sdbs_pieces_join(char **out, size_t *out_length, const sdbs_item *item,
                             const char *name, sdbs_error **err)
{
    sdbs__buffer value = {0};
    sdbs_error error;
    sdbs_status status =
        out && item && name ? read_value(&value, item, name, &error) : SDBS__NULL_ARGUMENT(&error);

    if (status < 0)
        sdbs__buffer_dispose(&value);
    if (out)
        *out = value.data;
    if (out_length)
        *out_length = value.length;
    return sdbs__report(status, &error, err);
}
