#include "reads.h"

#include "xml.h"

enum {
    USAGE_PER_NAME_SQUARED = 20
};

static bool is_wanted(mock_names wanted, mock_text name)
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
        sdbs__buffer_puts(xml, "<Attribute>");
        sdbs__mock_xml_element(xml, "Name", pair->name);
        sdbs__mock_xml_element(xml, "Value", pair->value);
        sdbs__buffer_puts(xml, "</Attribute>");

        written.bytes += pair->name.length + pair->value.length;
        written.distinct_names += i == 0 || !text_equal(pair->name, pair[-1].name);
    }
    return written;
}

bool sdbs__mock_check_consistent_read(const mock_call *call)
{
    bool consistent = false;

    return sdbs__mock_param_flag(&consistent, call->params, "ConsistentRead", call->reply);
}

static bool read_wanted_names(mock_names *out, mock_text *room, const mock_call *call)
{
    mock_params numbered[SDBS_MAX_PAIRS];
    size_t count = sdbs__mock_param_list(numbered, SDBS_MAX_PAIRS, call->params, "AttributeName.");
    bool has_bare =
        sdbs__mock_param(call->params, "AttributeName").length > 0; /* or an empty list */

    *out = (mock_names){room, count + has_bare};
    if (out->count > SDBS_MAX_PAIRS)
        return REFUSE(call->reply, TooManyRequestedAttributes,
                      "A get may ask for at most %d attributes.", SDBS_MAX_PAIRS);
    for (size_t i = 0; i < count; i++) {
        if (!sdbs__mock_param_name(&room[i], &numbered[i], "", call->reply))
            return false;
    }
    return !has_bare ||
           sdbs__mock_param_name(&room[count], call->params, "AttributeName", call->reply);
}

bool sdbs__mock_get_attributes(const mock_call *call)
{
    mock_reply *reply = call->reply;
    mock_text item_name;
    mock_text room[SDBS_MAX_PAIRS];
    mock_names wanted;
    mock_domain domain;
    mock_item item;

    if (!sdbs__mock_param_name(&item_name, call->params, "ItemName", reply) ||
        !read_wanted_names(&wanted, room, call) || !sdbs__mock_check_consistent_read(call) ||
        !sdbs__mock_open_domain(&domain, call))
        return false;

    sdbs__mock_item_find(&item, call->db, &domain, item_name);
    sdbs__buffer_puts(&reply->body, "<GetAttributesResult>");
    size_t names = sdbs__mock_write_attributes(&reply->body, &item, wanted).distinct_names;
    sdbs__buffer_puts(&reply->body, "</GetAttributesResult>");

    reply->item_count = names > 0;
    reply->box_usage = USAGE_GET + USAGE_PER_NAME_SQUARED * names * names;
    return true;
}
