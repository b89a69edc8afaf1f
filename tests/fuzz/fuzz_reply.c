/* The input is a reply's body. Its root element says which action it answers. */
#include "fuzz.h"
#include "wire/reply.h"

static sdbs__action action_named_in(const uint8_t *data, size_t size)
{
    for (sdbs__action action = SDBS__CREATE_DOMAIN; action < SDBS__SELECT; action++) {
        char root[32];

        snprintf(root, sizeof(root), "<%s", sdbs__action_name(action));
        if (memmem(data, size, root, strlen(root)))
            return action;
    }
    return SDBS__SELECT;
}

static void check_item(const sdbs_item *item)
{
    const sdbs_attr *attrs = sdbs_item_attrs(item);

    REQUIRE(sdbs_item_name(item)[sdbs_item_name_length(item)] == '\0');
    for (size_t i = 0; i < sdbs_item_attr_count(item); i++)
        REQUIRE(attrs[i].name[attrs[i].name_length] == '\0' &&
                attrs[i].value[attrs[i].value_length] == '\0');
}

static void check_result(const sdbs__reply *reply, sdbs__action action)
{
    if (reply->code.length > 0)
        return;
    REQUIRE((action == SDBS__SELECT) == (reply->page != NULL));
    REQUIRE((action == SDBS__LIST_DOMAINS) == (reply->names != NULL));
    if (reply->item)
        check_item(reply->item);
    for (size_t i = 0; reply->page && i < sdbs_page_count(reply->page); i++)
        check_item(sdbs_page_item(reply->page, i));
    for (size_t i = 0; reply->names && i < sdbs_names_count(reply->names); i++)
        REQUIRE(sdbs_names_at(reply->names, i));
}

/* A loop keeps its parser, so no document may leave anything behind for the next. */
static void check_next_reply(sdbs__xml_parser *parser)
{
    static const char body[] = "<GetAttributesResponse><GetAttributesResult><Attribute><Name>a"
                               "</Name><Value>é&lt;</Value></Attribute></GetAttributesResult>"
                               "</GetAttributesResponse>";
    sdbs__reply reply = {0};

    REQUIRE(sdbs__reply_parse(&reply, parser, SDBS__GET_ATTRIBUTES, "6D", 2, body, strlen(body)) ==
            SDBS__XML_OK);
    REQUIRE(strcmp(sdbs_item_value(reply.item, "a"), "é<") == 0);
    sdbs__reply_clear(&reply);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sdbs__action action = action_named_in(data, size);
    char *body = terminated_copy(data, size);
    sdbs__xml_parser parser = {0};
    sdbs__reply reply = {0};

    sdbs__xml_init();
    if (sdbs__reply_parse(&reply, &parser, action, "6D", 2, body, size) == SDBS__XML_OK)
        check_result(&reply, action);
    sdbs__reply_clear(&reply);
    check_next_reply(&parser);
    sdbs__xml_parser_dispose(&parser);
    free(body);
    return 0;
}
