/* Puts and deletes, single and in batches. */
#include <inttypes.h>

#include "actions.h"

/* With no name, there is no condition. With no value, the attribute should be absent. */
static bool check_condition(const mock_call *call, const mock_item *item)
{
    server_text name = name_of(&call->command->condition);
    server_text expected = value_of(&call->command->condition);

    if (!name.bytes)
        return true;

    mock_values values = sdbs__mock_pairs_named(&item->pairs, name);
    if (values.count == 0)
        return !expected.bytes || REFUSE(call->reply, AttributeDoesNotExist,
                                         "Attribute (%s) does not exist.", EXCERPT(name));
    if (values.count > 1)
        return REFUSE(call->reply, MultiValuedAttribute,
                      "Attribute (%s) has several values, so it cannot be a condition.",
                      EXCERPT(name));
    if (!expected.bytes)
        return REFUSE(call->reply, ConditionalCheckFailed,
                      "Conditional check failed. Attribute (%s) exists.", EXCERPT(name));
    if (!text_equal(values.at->value, expected))
        return REFUSE(call->reply, ConditionalCheckFailed,
                      "Conditional check failed. Attribute (%s) is (%s), but (%s) was expected.",
                      EXCERPT(name), EXCERPT(values.at->value), EXCERPT(expected));
    return true;
}

static bool apply(const mock_call *call, const sdbs_batch_item *change, mock_domain *domain,
                  mock_item *item)
{
    if (change->attr_count == 0)
        item->pairs.count = 0;
    for (const sdbs_attr *next = change->attrs; next < change->attrs + change->attr_count; next++) {
        if (next->mode == SDBS_PUT_REPLACE)
            sdbs__mock_pairs_remove(&item->pairs, name_of(next), (server_text){0});
        if (command_is_put(call->command))
            sdbs__mock_pairs_add(&item->pairs, name_of(next), value_of(next));
        else
            sdbs__mock_pairs_remove(&item->pairs, name_of(next), value_of(next));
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

static uint64_t usage_of(const sdbs_batch_item *change)
{
    uint64_t pairs = change->attr_count;

    return USAGE_WRITE + 2 * pairs * pairs * pairs;
}

bool sdbs__mock_write(const mock_call *call)
{
    const server_command *command = call->command;
    mock_domain before;
    uint64_t usage = 0;

    if (!sdbs__mock_open_domain(&before, call, command->domain))
        return false;

    mock_domain domain = before;
    for (size_t i = 0; i < command->item_count; i++) {
        const sdbs_batch_item *change = &command->items[i];
        mock_item item;

        sdbs__mock_item_find(&item, call->db, &domain, item_name_of(change));
        if (!check_condition(call, &item) || !apply(call, change, &domain, &item))
            return false;
        usage += usage_of(change);
    }
    /* A batch costs 70%, rounded. */
    call->reply->box_usage = command->item_count == 1 ? usage : (usage * 7 + 5) / 10;
    return save_within_quota(call, &before, &domain);
}
