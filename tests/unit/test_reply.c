/* What each action's reply means. For text and the form of a document, see test_xml.c. */
#include "support/testing.h"
#include "wire/reply.h"

#define RESPONSE(action, inside)                                           \
    "<?xml version=\"1.0\"?>\n<" action                                    \
    "Response xmlns=\"http://sdb.amazonaws.com/doc/2009-04-15/\">" inside  \
    "<ResponseMetadata><RequestId>r</RequestId><BoxUsage>0.1</BoxUsage></" \
    "ResponseMetadata></" action "Response>"
#define RESULT(action, inside) RESPONSE(action, "<" action "Result>" inside "</" action "Result>")
#define PAIR(name, value) "<Attribute><Name>" name "</Name><Value>" value "</Value></Attribute>"
#define FAULT(code, message) "<Error><Code>" code "</Code><Message>" message "</Message></Error>"
#define FAILURE(errors) "<Response><Errors>" errors "</Errors><RequestID>r-1</RequestID></Response>"

#define GET_REPLY RESULT("GetAttributes", PAIR("b", "é\r") PAIR("a", "") PAIR("b", "&lt;"))
#define SELECT_REPLY                     \
    RESULT("Select",                     \
           "<Item><Name>2C</Name>" PAIR( \
               "a", "1") "</Item><Item><Name>1B</Name></Item><NextToken>t\nu</NextToken>")
#define LIST_REPLY        \
    RESULT("ListDomains", \
           "<DomainName>b</DomainName><DomainName>a</DomainName><NextToken>t</NextToken>")
#define ERROR_REPLY FAILURE(FAULT("NoSuchDomain", "No &quot;x&quot;."))

/* All the tests share it, so whatever one document leaves behind meets the next. */
static sdbs__xml_parser parser;

static sdbs__reply parse(sdbs__action action, const char *body)
{
    sdbs__reply reply = {0};

    assert_int_equal(sdbs__reply_parse(&reply, &parser, action, "6D", 2, body, strlen(body)),
                     SDBS__XML_OK);
    return reply;
}

static void assert_refused(sdbs__action action, const char *body)
{
    sdbs__reply reply = {0};

    assert_int_equal(sdbs__reply_parse(&reply, &parser, action, "6D", 2, body, strlen(body)),
                     SDBS__XML_REFUSED);
}

static void a_write_accepts_only_its_own_response(void **state)
{
    static const struct {
        sdbs__action action;
        const char *body;
    } writes[] = {
        {SDBS__CREATE_DOMAIN, RESPONSE("CreateDomain", "")},
        {SDBS__DELETE_DOMAIN, RESPONSE("DeleteDomain", "")},
        {SDBS__PUT_ATTRIBUTES, RESPONSE("PutAttributes", "")},
        {SDBS__DELETE_ATTRIBUTES, RESPONSE("DeleteAttributes", "")},
        {SDBS__BATCH_PUT_ATTRIBUTES, RESPONSE("BatchPutAttributes", "")},
        {SDBS__BATCH_DELETE_ATTRIBUTES, RESPONSE("BatchDeleteAttributes", "")},
    };

    (void)state;
    for (size_t i = 0; i < COUNT(writes); i++) {
        assert_int_equal(parse(writes[i].action, writes[i].body).code.length, 0);
        assert_refused(writes[i].action, writes[(i + 1) % COUNT(writes)].body);
        assert_refused(writes[i].action, "<html><body>OK</body></html>");
    }
}

static void a_get_gives_the_pairs_in_order(void **state)
{
    sdbs__reply reply = parse(SDBS__GET_ATTRIBUTES, GET_REPLY);
    const sdbs_attr *attrs = sdbs_item_attrs(reply.item);

    (void)state;
    assert_string_equal(sdbs_item_name(reply.item), "6D");
    assert_int_equal(sdbs_item_attr_count(reply.item), 3);
    assert_string_equal(attrs[0].value, "é\r");
    assert_string_equal(attrs[1].name, "a");
    assert_string_equal(attrs[1].value, "");
    assert_string_equal(sdbs_item_find(reply.item, "b", &attrs[0])->value, "<");
    sdbs__reply_clear(&reply);
    assert_null(parse(SDBS__GET_ATTRIBUTES, RESULT("GetAttributes", "")).item);
}

static void a_select_gives_items_in_order_and_a_token(void **state)
{
    sdbs__reply reply = parse(SDBS__SELECT, SELECT_REPLY);

    (void)state;
    assert_int_equal(sdbs_page_count(reply.page), 2);
    assert_string_equal(sdbs_item_name(sdbs_page_item(reply.page, 0)), "2C");
    assert_string_equal(sdbs_item_value(sdbs_page_item(reply.page, 0), "a"), "1");
    assert_string_equal(sdbs_item_name(sdbs_page_item(reply.page, 1)), "1B");
    assert_int_equal(sdbs_item_attr_count(sdbs_page_item(reply.page, 1)), 0);
    assert_string_equal(sdbs_page_next_token(reply.page), "t\nu");
    sdbs__reply_clear(&reply);
}

static void an_empty_token_ends_a_select(void **state)
{
    sdbs__reply reply = parse(SDBS__SELECT, RESULT("Select", "<NextToken/>"));

    (void)state;
    assert_int_equal(sdbs_page_count(reply.page), 0);
    assert_null(sdbs_page_next_token(reply.page));
    sdbs__reply_clear(&reply);
}

static void a_list_gives_names_and_a_token(void **state)
{
    sdbs__reply reply = parse(SDBS__LIST_DOMAINS, LIST_REPLY);

    (void)state;
    assert_int_equal(sdbs_names_count(reply.names), 2);
    assert_string_equal(sdbs_names_at(reply.names, 0), "b");
    assert_string_equal(sdbs_names_at(reply.names, 1), "a");
    assert_string_equal(sdbs_names_next_token(reply.names), "t");
    sdbs__reply_clear(&reply);
}

static void metadata_gives_each_figure_and_skips_new_ones(void **state)
{
    const sdbs_domain_info expected = {1, 2, 3, 4, 5, 10000000000, 7};
    sdbs__reply reply =
        parse(SDBS__DOMAIN_METADATA,
              RESULT("DomainMetadata",
                     "<ItemCount>1</ItemCount><ItemNamesSizeBytes>2</ItemNamesSizeBytes>"
                     "<AttributeNameCount>3</AttributeNameCount>"
                     "<AttributeNamesSizeBytes>4</AttributeNamesSizeBytes>"
                     "<AttributeValueCount>5</AttributeValueCount>"
                     "<AttributeValuesSizeBytes>10000000000</AttributeValuesSizeBytes>"
                     "<Timestamp>7</Timestamp><New><ItemCount>9</ItemCount></New>"));

    (void)state;
    assert_memory_equal(&reply.info, &expected, sizeof(expected));
}

static void an_error_gives_its_code_message_and_request(void **state)
{
    sdbs__reply reply = parse(SDBS__SELECT, ERROR_REPLY);

    (void)state;
    assert_string_equal(sdbs__buffer_text(&reply.code), "NoSuchDomain");
    assert_string_equal(sdbs__buffer_text(&reply.message), "No \"x\".");
    assert_string_equal(sdbs__buffer_text(&reply.request_id), "r-1");
    assert_null(reply.page);
    sdbs__reply_clear(&reply);
}

static void of_several_errors_the_first_counts(void **state)
{
    sdbs__reply reply = parse(SDBS__PUT_ATTRIBUTES, FAILURE(FAULT("A", "one") FAULT("B", "two")));

    (void)state;
    assert_string_equal(sdbs__buffer_text(&reply.code), "A");
    assert_string_equal(sdbs__buffer_text(&reply.message), "one");
    sdbs__reply_clear(&reply);
}

static void a_reply_that_lacks_a_part_is_refused(void **state)
{
    (void)state;
    assert_refused(SDBS__PUT_ATTRIBUTES, FAILURE(""));
    assert_refused(SDBS__GET_ATTRIBUTES, RESPONSE("GetAttributes", ""));
    assert_refused(SDBS__GET_ATTRIBUTES, RESPONSE("GetAttributes", "<SelectResult/>"));
    assert_refused(SDBS__GET_ATTRIBUTES,
                   RESULT("GetAttributes", "<Attribute><Name>a</Name></Attribute>"));
    assert_refused(SDBS__SELECT, RESULT("Select", "<Item>" PAIR("a", "1") "</Item>"));
    assert_refused(SDBS__SELECT, RESPONSE("Select", "<SelectResult/><SelectResult/>"));
    assert_refused(SDBS__DOMAIN_METADATA, RESULT("DomainMetadata", "<ItemCount/>"));
}

static void an_item_has_at_most_256_pairs(void **state)
{
    (void)state;
    for (size_t count = SDBS_MAX_PAIRS; count <= SDBS_MAX_PAIRS + 1; count++) {
        sdbs__buffer body = {0};

        sdbs__buffer_puts(&body, "<GetAttributesResponse><GetAttributesResult>");
        for (size_t i = 0; i < count; i++)
            sdbs__buffer_printf(&body, PAIR("a", "%zu"), i);
        sdbs__buffer_puts(&body, "</GetAttributesResult></GetAttributesResponse>");
        if (count > SDBS_MAX_PAIRS) {
            assert_refused(SDBS__GET_ATTRIBUTES, body.data);
        } else {
            sdbs__reply reply = parse(SDBS__GET_ATTRIBUTES, body.data);

            assert_int_equal(sdbs_item_attr_count(reply.item), count);
            sdbs__reply_clear(&reply);
        }
        sdbs__buffer_dispose(&body);
    }
}

static void assert_needs_every_byte(sdbs__action action, const char *body)
{
    for (size_t length = 0; length < strlen(body); length++) {
        sdbs__reply reply = {0};

        if (sdbs__reply_parse(&reply, &parser, action, "6D", 2, body, length) == SDBS__XML_OK)
            fail_msg("accepted %.*s", (int)length, body);
        assert_false(reply.item || reply.page || reply.names || reply.code.length);
    }
}

static void no_truncation_passes_or_leaves_a_partial_result(void **state)
{
    (void)state;
    assert_needs_every_byte(SDBS__PUT_ATTRIBUTES, RESPONSE("PutAttributes", ""));
    assert_needs_every_byte(SDBS__GET_ATTRIBUTES, GET_REPLY);
    assert_needs_every_byte(SDBS__SELECT, SELECT_REPLY);
    assert_needs_every_byte(SDBS__LIST_DOMAINS, LIST_REPLY);
    assert_needs_every_byte(SDBS__SELECT, ERROR_REPLY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_accepts_only_its_own_response),
        cmocka_unit_test(a_get_gives_the_pairs_in_order),
        cmocka_unit_test(a_select_gives_items_in_order_and_a_token),
        cmocka_unit_test(an_empty_token_ends_a_select),
        cmocka_unit_test(a_list_gives_names_and_a_token),
        cmocka_unit_test(metadata_gives_each_figure_and_skips_new_ones),
        cmocka_unit_test(an_error_gives_its_code_message_and_request),
        cmocka_unit_test(of_several_errors_the_first_counts),
        cmocka_unit_test(a_reply_that_lacks_a_part_is_refused),
        cmocka_unit_test(an_item_has_at_most_256_pairs),
        cmocka_unit_test(no_truncation_passes_or_leaves_a_partial_result),
    };

    sdbs__xml_init();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
