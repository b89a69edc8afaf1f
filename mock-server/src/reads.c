#include "reads.h"

#include "server/xml.h"

enum {
    USAGE_PER_NAME_SQUARED = 20
};

static bool is_wanted(mock_names wanted, server_text name)
{
    for (size_t i = 0; i < wanted.count; i++) {
        if (text_equal(wanted.at[i], name))
            return true;
    }
    return wanted.count == 0;
}

mock_tally sdbs__mock_write_attributes(sdbs__buffer *xml, const mock_item *item, mock_names wanted)
{
    mock_tally written = {0};

    for (size_t i = 0; i < item->pairs.count; i++) {
        const mock_pair *pair = &item->pairs.at[i];

        if (!is_wanted(wanted, pair->name))
            continue;
        sdbs__server_xml_pair(xml, pair->name, pair->value);
        written.bytes += pair->name.length + pair->value.length;
        written.distinct_names += i == 0 || !text_equal(pair->name, pair[-1].name);
    }
    return written;
}

bool sdbs__mock_get_attributes(const mock_call *call)
{
    const sdbs_batch_item *asked = call->command->items;
    server_reply *reply = call->reply;
    server_text room[SDBS_MAX_PAIRS];
    const mock_names wanted = {room, asked->attr_count};
    mock_domain domain;
    mock_item item;

    if (!sdbs__mock_open_domain(&domain, call, call->command->domain))
        return false;
    for (size_t i = 0; i < asked->attr_count; i++)
        room[i] = name_of(&asked->attrs[i]);

    sdbs__mock_item_find(&item, call->db, &domain, item_name_of(asked));
    sdbs__buffer_puts(&reply->body, "<GetAttributesResult>");
    size_t names = sdbs__mock_write_attributes(&reply->body, &item, wanted).distinct_names;
    sdbs__buffer_puts(&reply->body, "</GetAttributesResult>");

    reply->item_count = names > 0;
    reply->box_usage = USAGE_GET + USAGE_PER_NAME_SQUARED * names * names;
    return true;
}
