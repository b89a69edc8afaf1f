/* The parameters of puts and deletes, single and in batches. */
#include "server/command.h"

/* An item's parameters are named one way at the top level, and another after "Item.7". */
typedef struct spelling {
    const char *item_name;
    const char *attribute_list;
    const char *replace;
} spelling;

static const spelling alone = {"ItemName", "Attribute.", "Replace"};
static const spelling in_batch = {".ItemName", ".Attribute.", ".Replace"};

static bool read_pair(sdbs_attr *out, bool is_put, const server_params *attribute,
                      server_reply *reply)
{
    server_text name;
    server_text value;
    bool replace = false;

    if (!sdbs__server_param_name(&name, attribute, ".Name", reply) ||
        !sdbs__server_param_value(&value, attribute, ".Value", reply) ||
        (is_put && !sdbs__server_param_require(&value, attribute, ".Value", reply)) ||
        !sdbs__server_param_flag(&replace, attribute, ".Replace", reply))
        return false;
    /* Some clients send Replace in a delete too, where it means nothing. */
    *out = (sdbs_attr){name.bytes, name.length, value.bytes, value.length,
                       is_put && replace ? SDBS_PUT_REPLACE : SDBS_PUT_ADD};
    return true;
}

/* Refuses a repeated pair, and leaves the Replace flag only on the first value of each name. */
static bool settle_repeats(sdbs_attr *pairs, size_t count, server_reply *reply)
{
    for (sdbs_attr *later = pairs; later < pairs + count; later++) {
        for (const sdbs_attr *earlier = pairs; earlier < later; earlier++) {
            if (!text_equal(name_of(earlier), name_of(later)))
                continue;
            if (text_equal(value_of(earlier), value_of(later)))
                return REFUSE(reply, InvalidParameterValue, "The pair (%s, %s) is repeated.",
                              EXCERPT(name_of(later)), EXCERPT(value_of(later)));
            later->mode = SDBS_PUT_ADD;
        }
    }
    return true;
}

static bool read_item(server_command *out, const server_params *params, const spelling *names,
                      server_reply *reply)
{
    server_params attributes[SDBS_MAX_PAIRS];
    size_t count =
        sdbs__server_param_list(attributes, SDBS_MAX_PAIRS, params, names->attribute_list);
    sdbs_attr *pairs = out->pairs + out->pair_count;
    bool is_put = command_is_put(out);
    server_text name;

    if (!sdbs__server_param_name(&name, params, names->item_name, reply))
        return false;
    if (is_put && sdbs__server_param(params, names->replace).bytes)
        return REFUSE(reply, FeatureDeprecated, "Replace belongs to an attribute, not an item.");
    if (is_put && count == 0)
        return REFUSE(reply, MissingParameter, "Item (%s) has no attributes.", EXCERPT(name));
    if (count > SDBS_MAX_PAIRS)
        return REFUSE(reply, NumberSubmittedAttributesExceeded,
                      "Item (%s) has %zu attributes in one call; the most is %d.", EXCERPT(name),
                      count, SDBS_MAX_PAIRS);
    for (size_t i = 0; i < count; i++) {
        if (!read_pair(&pairs[i], is_put, &attributes[i], reply))
            return false;
    }
    out->pair_count += count;
    out->items[out->item_count++] = (sdbs_batch_item){name.bytes, name.length, pairs, count};
    return !is_put || settle_repeats(pairs, count, reply);
}

bool sdbs__server_read_write(server_command *out, const server_params *params, server_reply *reply)
{
    return read_item(out, params, &alone, reply);
}

static bool check_batch(const server_params *items, size_t count, size_t body_bytes,
                        server_reply *reply)
{
    server_text names[SDBS_MAX_BATCH_ITEMS];

    if (count == 0)
        return REFUSE(reply, MissingParameter, "A batch must contain an item.");
    if (count > SDBS_MAX_BATCH_ITEMS)
        return REFUSE(reply, NumberSubmittedItemsExceeded,
                      "The batch has %zu items; the most is %d.", count, SDBS_MAX_BATCH_ITEMS);
    if (body_bytes > SDBS_MAX_BATCH_BYTES)
        return REFUSE(reply, InvalidParameterValue, "The batch has %zu bytes; the most is %d.",
                      body_bytes, SDBS_MAX_BATCH_BYTES);
    for (size_t i = 0; i < count; i++) {
        if (!sdbs__server_param_name(&names[i], &items[i], in_batch.item_name, reply))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (text_equal(names[earlier], names[i]))
                return REFUSE(reply, DuplicateItemName, "Item (%s) is in the batch twice.",
                              EXCERPT(names[i]));
        }
    }
    return true;
}

bool sdbs__server_read_batch(server_command *out, const server_params *params, size_t body_bytes,
                             server_reply *reply)
{
    server_params items[SDBS_MAX_BATCH_ITEMS];
    size_t count = sdbs__server_param_list(items, SDBS_MAX_BATCH_ITEMS, params, "Item.");

    if (!check_batch(items, count, body_bytes, reply))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!read_item(out, &items[i], &in_batch, reply))
            return false;
    }
    return true;
}
