/* The ten actions on plain domains. */
#include <stdio.h>

#include "fixture.h"

TEST(domains_are_created_listed_in_pages_and_dropped)
{
    sdbs_names *first = NULL;
    sdbs_names *second = NULL;

    OK(sdbs_domain_create(client, "two", NULL, &err));
    OK(sdbs_domain_create(client, "t.h-r_ee", NULL, &err));
    OK(sdbs_domain_list(&first, client, 2, NULL, NULL, &err));
    OK(sdbs_domain_list(&second, client, 2, sdbs_names_next_token(first), NULL, &err));
    assert_int_equal(sdbs_names_count(first), 2);
    assert_int_equal(sdbs_names_count(second), 1);
    assert_null(sdbs_names_next_token(second));
    sdbs_names_free(first);
    sdbs_names_free(second);

    OK(sdbs_domain_drop(client, "two", NULL, &err));
    OK(sdbs_domain_drop(client, "two", NULL, &err));
    assert_false(domain_exists("two"));
    FAILS(sdbs_domain_create(client, "a b", NULL, &err), SDBS_ERR_INVALID, "not a domain name");
}

/* The service's own message does not say which domain is missing. */
TEST(every_action_names_an_absent_domain)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    const sdbs_batch_item with_pair = SDBS_BATCH_ITEM("i", &pair, 1);
    const sdbs_batch_item whole = SDBS_BATCH_ITEM("i", NULL, 0);
    sdbs_domain_info info;
    sdbs_item *item = NULL;
    sdbs_page *page = NULL;

#define NAMES_IT(call) FAILS(call, SDBS_ERR_NO_SUCH_DOMAIN, "nowhere")
    NAMES_IT(sdbs_domain_metadata(&info, client, "nowhere", NULL, &err));
    NAMES_IT(sdbs_domain_put(client, "nowhere", "i", &pair, 1, NULL, &err));
    NAMES_IT(sdbs_domain_get(&item, client, "nowhere", "i", NULL, &err));
    NAMES_IT(sdbs_domain_delete_attrs(client, "nowhere", "i", &pair, 1, NULL, &err));
    NAMES_IT(sdbs_domain_delete_item(client, "nowhere", "i", NULL, &err));
    NAMES_IT(sdbs_domain_batch_put(client, "nowhere", &with_pair, 1, NULL, &err));
    NAMES_IT(sdbs_domain_batch_delete_attrs(client, "nowhere", &with_pair, 1, NULL, &err));
    NAMES_IT(sdbs_domain_batch_delete_items(client, "nowhere", &whole, 1, NULL, &err));
    NAMES_IT(sdbs_domain_select(&page, client, "select * from nowhere", NULL, NULL, &err));
#undef NAMES_IT
    assert_string_equal(sdbs_error_service_message(err), "The specified domain does not exist.");
}

TEST(metadata_counts_what_is_stored)
{
    sdbs_domain_info info;

    OK(sdbs_domain_put(client, DOMAIN, "item",
                       ATTRS(SDBS_ATTR("key", "12"), SDBS_ATTR("key", "345")), NULL, &err));
    OK(sdbs_domain_metadata(&info, client, DOMAIN, NULL, &err));
    assert_int_equal(info.item_count, 1);
    assert_int_equal(info.item_name_bytes, 4);
    assert_int_equal(info.attr_name_count, 1);
    assert_int_equal(info.attr_name_bytes, 3);
    assert_int_equal(info.value_count, 2);
    assert_int_equal(info.value_bytes, 5);
    assert_true(info.timestamp > 0);
}

TEST(a_put_adds_unless_asked_to_replace)
{
    OK(sdbs_domain_put(client, DOMAIN, "i", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "1")), NULL,
                       &err));
    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "2"), NULL, &err));
    assert_stored(DOMAIN, "i", "a=1 a=2 b=1");
    OK(sdbs_domain_put(client, DOMAIN, "i",
                       ATTRS(SDBS_ATTR("a", "3"), SDBS_ATTR("a", "4"), SDBS_ATTR("a", "3")),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
    assert_stored(DOMAIN, "i", "a=3 a=4 b=1");
}

TEST(a_get_can_ask_for_some_names_and_for_consistency)
{
    const char *const names[] = {"b", "z"};
    sdbs_item *item = NULL;

    OK(sdbs_domain_put(client, DOMAIN, "i", ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2")), NULL,
                       &err));
    OK(sdbs_domain_get(&item, client, DOMAIN, "i",
                       SDBS_CALL_OPTIONS(.names = names, .name_count = 2), &err));
    assert_string_equal(sdbs_item_name(item), "i");
    assert_pairs(item, "b=2");
    sdbs_item_free(item);
    assert_stored(DOMAIN, "i", "a=1 b=2");
    assert_false(read_log()->requests[1]->consistent);
    assert_true(read_log()->requests[2]->consistent);
}

TEST(deleting_a_value_never_deletes_the_item)
{
    OK(sdbs_domain_put(client, DOMAIN, "i",
                       ATTRS(SDBS_ATTR("a", "1"), SDBS_ATTR("a", "2"), SDBS_ATTR("b", "1")), NULL,
                       &err));
    OK(sdbs_domain_delete_attrs(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err));
    FAILS(sdbs_domain_delete_attrs(client, DOMAIN, "i", NULL, 0, NULL, &err), SDBS_ERR_INVALID,
          "is empty");
    FAILS(sdbs_domain_delete_attrs(client, DOMAIN, "i", PAIR("a", ""), NULL, &err),
          SDBS_ERR_INVALID, "empty value");
    assert_stored(DOMAIN, "i", "a=2 b=1");
    OK(sdbs_domain_delete_attrs(client, DOMAIN, "i", PAIR("a", NULL), NULL, &err));
    assert_stored(DOMAIN, "i", "b=1");
    OK(sdbs_domain_delete_item(client, DOMAIN, "i", NULL, &err));
    assert_stored(DOMAIN, "i", "");
}

TEST(a_failed_condition_has_its_own_status_and_is_not_retried)
{
    const sdbs_call_options *if_absent = SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"));

    OK(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), if_absent, &err));
    FAILS(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "2"), if_absent, &err), SDBS_ERR_CONDITION,
          "condition");
    assert_string_equal(sdbs_error_code(err), "ConditionalCheckFailed");
    assert_int_equal(sdbs_error_http_status(err), 409);
    assert_string_not_equal(sdbs_error_request_id(err), "");
    assert_false(sdbs_error_may_have_applied(err));
    assert_int_equal(count_requests("PutAttributes", NULL), 2);

    FAILS(sdbs_domain_delete_item(client, DOMAIN, "i",
                                  SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("z", "1")), &err),
          SDBS_ERR_CONDITION, "AttributeDoesNotExist");
    assert_stored(DOMAIN, "i", "a=1");
    OK(sdbs_domain_delete_item(client, DOMAIN, "i",
                               SDBS_CALL_OPTIONS(.condition = SDBS_IF_EQUAL("a", "1")), &err));
    assert_stored(DOMAIN, "i", "");
}

TEST(batches_put_and_delete)
{
    const sdbs_attr attrs[] = {SDBS_ATTR("a", "1"), SDBS_ATTR("b", "2")};
    const sdbs_batch_item both[] = {SDBS_BATCH_ITEM("x", attrs, 2), SDBS_BATCH_ITEM("y", attrs, 2)};
    const sdbs_batch_item one_pair = SDBS_BATCH_ITEM("x", attrs, 1);
    const sdbs_batch_item whole = SDBS_BATCH_ITEM("y", NULL, 0);

    OK(sdbs_domain_batch_put(client, DOMAIN, both, 2, NULL, &err));
    OK(sdbs_domain_batch_delete_attrs(client, DOMAIN, &one_pair, 1, NULL, &err));
    FAILS(sdbs_domain_batch_delete_attrs(client, DOMAIN, &whole, 1, NULL, &err), SDBS_ERR_INVALID,
          "is empty");
    FAILS(sdbs_domain_batch_put(client, DOMAIN, both, 2,
                                SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a")), &err),
          SDBS_ERR_INVALID, "condition");
    assert_stored(DOMAIN, "y", "a=1 b=2");
    OK(sdbs_domain_batch_delete_items(client, DOMAIN, &whole, 1, NULL, &err));
    assert_stored(DOMAIN, "x", "b=2");
    assert_stored(DOMAIN, "y", "");
}

TEST(a_batch_past_a_limit_is_refused_before_it_is_sent)
{
    static char values[50][SDBS_MAX_TEXT_BYTES];
    char names[26][8];
    sdbs_attr attrs[COUNT(values)];
    sdbs_batch_item items[26];

    for (size_t i = 0; i < COUNT(attrs); i++) {
        snprintf(values[i], sizeof(values[i]), "%01000zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    for (size_t i = 0; i < COUNT(items); i++) {
        snprintf(names[i], sizeof(names[i]), "%zu", i);
        items[i] = (sdbs_batch_item)SDBS_BATCH_ITEM(names[i], attrs, COUNT(attrs));
    }
    FAILS(sdbs_domain_batch_put(client, DOMAIN, items, 26, NULL, &err), SDBS_ERR_TOO_LONG,
          "26 items");
    FAILS(sdbs_domain_batch_put(client, DOMAIN, items, 25, NULL, &err), SDBS_ERR_TOO_LONG,
          "1000000");
    items[15].name = "0";
    FAILS(sdbs_domain_batch_put(client, DOMAIN, items, 16, NULL, &err), SDBS_ERR_INVALID, "twice");
    assert_int_equal(read_log()->count, 0);

    OK(sdbs_domain_batch_put(client, DOMAIN, items, 15, NULL, &err));
    assert_false(read_log()->requests[0]->expected_continue);
    assert_int_equal(domain_item_count(DOMAIN), 15);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(domains_are_created_listed_in_pages_and_dropped),
        CASE(every_action_names_an_absent_domain),
        CASE(metadata_counts_what_is_stored),
        CASE(a_put_adds_unless_asked_to_replace),
        CASE(a_get_can_ask_for_some_names_and_for_consistency),
        CASE(deleting_a_value_never_deletes_the_item),
        CASE(a_failed_condition_has_its_own_status_and_is_not_retried),
        CASE(batches_put_and_delete),
        CASE(a_batch_past_a_limit_is_refused_before_it_is_sent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
