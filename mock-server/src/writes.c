/* Puts and deletes, single and in batches. */
#include <inttypes.h>

#include "actions.h"

typedef enum write_kind {
    PUT,
    DELETE
} write_kind;

/* An item's parameters are named one way at the top level, and another after "Item.7". */
typedef struct spelling {
    const char *item_name;
    const char *attribute_list;
    const char *replace;
} spelling;

static const spelling alone = {"ItemName", "Attribute.", "Replace"};
static const spelling in_batch = {".ItemName", ".Attribute.", ".Replace"};

typedef struct pair {
    mock_text name;
    mock_text value; /* absent in a delete of every value */
    bool replace;
} pair;

/* What a request wants done to one item. */
typedef struct edit {
    write_kind kind;
    mock_text item_name;
    size_t pair_count;
    pair pairs[SDBS_MAX_PAIRS];
} edit;

static bool read_pair(pair *out, write_kind kind, const mock_params *attribute, mock_reply *reply)
{
    out->replace = false;
    if (!sdbs__mock_param_name(&out->name, attribute, ".Name", reply) ||
        !sdbs__mock_param_value(&out->value, attribute, ".Value", reply))
        return false;
    if (kind == PUT && !sdbs__mock_param_require(&out->value, attribute, ".Value", reply))
        return false;
    /* Some clients send Replace in a delete too, where it means nothing. */
    return sdbs__mock_param_flag(kind == PUT ? &out->replace : &(bool){false}, attribute,
                                 ".Replace", reply);
}

/* Refuses a repeated pair, and leaves the Replace flag only on the first value of each name. */
static bool settle_repeats(edit *put, mock_reply *reply)
{
    for (pair *later = put->pairs; later < put->pairs + put->pair_count; later++) {
        for (const pair *earlier = put->pairs; earlier < later; earlier++) {
            if (!text_equal(earlier->name, later->name))
                continue;
            if (text_equal(earlier->value, later->value))
                return REFUSE(reply, InvalidParameterValue, "The pair (%s, %s) is repeated.",
                              EXCERPT(later->name), EXCERPT(later->value));
            later->replace = false;
        }
    }
    return true;
}

static bool read_edit(edit *out, write_kind kind, const mock_params *params, const spelling *names,
                      mock_reply *reply)
{
    mock_params attributes[SDBS_MAX_PAIRS];

    out->kind = kind;
    out->pair_count =
        sdbs__mock_param_list(attributes, SDBS_MAX_PAIRS, params, names->attribute_list);
    if (!sdbs__mock_param_name(&out->item_name, params, names->item_name, reply))
        return false;
    if (kind == PUT && sdbs__mock_param(params, names->replace).bytes)
        return REFUSE(reply, FeatureDeprecated, "Replace belongs to an attribute, not an item.");
    if (kind == PUT && out->pair_count == 0)
        return REFUSE(reply, MissingParameter, "Item (%s) has no attributes.",
                      EXCERPT(out->item_name));
    if (out->pair_count > SDBS_MAX_PAIRS)
        return REFUSE(reply, NumberSubmittedAttributesExceeded,
                      "Item (%s) has %zu attributes in one call; the most is %d.",
                      EXCERPT(out->item_name), out->pair_count, SDBS_MAX_PAIRS);
    for (size_t i = 0; i < out->pair_count; i++) {
        if (!read_pair(&out->pairs[i], kind, &attributes[i], reply))
            return false;
    }
    return kind == DELETE || settle_repeats(out, reply);
}

static bool apply(const mock_call *call, const edit *change, mock_domain *domain, mock_item *item)
{
    if (change->pair_count == 0)
        item->pairs.count = 0;
    for (const pair *next = change->pairs; next < change->pairs + change->pair_count; next++) {
        if (next->replace)
            sdbs__mock_pairs_remove(&item->pairs, next->name, (mock_text){0});
        if (change->kind == PUT)
            sdbs__mock_pairs_add(&item->pairs, next->name, next->value);
        else
            sdbs__mock_pairs_remove(&item->pairs, next->name, next->value);
    }
    if (item->pairs.count > SDBS_MAX_PAIRS)
        return REFUSE(call->reply, NumberItemAttributesExceeded,
                      "Item (%s) would have more than %d name-value pairs.", EXCERPT(item->name),
                      SDBS_MAX_PAIRS);
    sdbs__mock_item_save(call->db, domain, item);
    return true;
}

/* A domain that is over its quota still takes any write that does not make it larger. */
static bool save_within_quota(const mock_call *call, const mock_domain *before,
                              const mock_domain *after)
{
    int64_t most_bytes =
        after->quota == DEFAULT_QUOTA ? call->settings->domain_bytes : after->quota;
    int64_t most_pairs = call->settings->domain_attributes;

    if (domain_bytes(after) > SDBS__MAX(most_bytes, domain_bytes(before)))
        return REFUSE(call->reply, NumberDomainBytesExceeded,
                      "The domain would hold more than %" PRId64 " bytes.", most_bytes);
    if (after->pair_count > SDBS__MAX(most_pairs, before->pair_count))
        return REFUSE(call->reply, NumberDomainAttributesExceeded,
                      "The domain would hold more than %" PRId64 " attributes.", most_pairs);
    sdbs__mock_domain_save(call->db, after);
    return true;
}

static uint64_t usage_of(const edit *change)
{
    uint64_t pairs = change->pair_count;

    return USAGE_WRITE + 2 * pairs * pairs * pairs;
}

static bool write_one(const mock_call *call, write_kind kind)
{
    mock_domain before;
    edit change;
    mock_item item;

    if (!read_edit(&change, kind, call->params, &alone, call->reply) ||
        !sdbs__mock_open_domain(&before, call))
        return false;

    mock_domain domain = before;
    sdbs__mock_item_find(&item, call->db, &domain, change.item_name);
    call->reply->box_usage = usage_of(&change);
    return sdbs__mock_check_condition(call, &item) && apply(call, &change, &domain, &item) &&
           save_within_quota(call, &before, &domain);
}

static bool check_batch(const mock_call *call, const mock_params *items, size_t count)
{
    mock_text names[SDBS_MAX_BATCH_ITEMS];

    if (count == 0)
        return REFUSE(call->reply, MissingParameter, "A batch must contain an item.");
    if (count > SDBS_MAX_BATCH_ITEMS)
        return REFUSE(call->reply, NumberSubmittedItemsExceeded,
                      "The batch has %zu items; the most is %d.", count, SDBS_MAX_BATCH_ITEMS);
    if (call->body_bytes > SDBS_MAX_BATCH_BYTES)
        return REFUSE(call->reply, InvalidParameterValue,
                      "The batch has %zu bytes; the most is %d.", call->body_bytes,
                      SDBS_MAX_BATCH_BYTES);
    for (size_t i = 0; i < count; i++) {
        if (!sdbs__mock_param_name(&names[i], &items[i], in_batch.item_name, call->reply))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equal(names[earlier], names[i]))
                return REFUSE(call->reply, DuplicateItemName, "Item (%s) is in the batch twice.",
                              EXCERPT(names[i]));
        }
    }
    return true;
}

static bool write_batch(const mock_call *call, write_kind kind)
{
    mock_params items[SDBS_MAX_BATCH_ITEMS];
    size_t count = sdbs__mock_param_list(items, SDBS_MAX_BATCH_ITEMS, call->params, "Item.");
    mock_domain before;
    uint64_t usage = 0;

    if (!check_batch(call, items, count) || !sdbs__mock_open_domain(&before, call))
        return false;

    mock_domain domain = before;
    for (size_t i = 0; i < count; i++) {
        edit change;
        mock_item item;

        if (!read_edit(&change, kind, &items[i], &in_batch, call->reply))
            return false;

        sdbs__mock_item_find(&item, call->db, &domain, change.item_name);
        if (!apply(call, &change, &domain, &item))
            return false;
        usage += usage_of(&change);
    }
    call->reply->box_usage = count == 1 ? usage : (usage * 7 + 5) / 10; /* 70%, rounded */
    return save_within_quota(call, &before, &domain);
}

bool sdbs__mock_put_attributes(const mock_call *call)
{
    return write_one(call, PUT);
}

bool sdbs__mock_delete_attributes(const mock_call *call)
{
    return write_one(call, DELETE);
}

bool sdbs__mock_batch_put_attributes(const mock_call *call)
{
    return write_batch(call, PUT);
}

bool sdbs__mock_batch_delete_attributes(const mock_call *call)
{
    return write_batch(call, DELETE);
}
