/* Lack of memory in clients, and in the actions on plain domains. */
#include "support/aws_home.h"
#include "sweep.h"

SWEEP(client_from_a_profile)
{
    const sdbs_location location = {"far", SDBS_CLIENT_OPTIONS(.profile = "p")};
    sdbs_client *opened = NULL;
    char config[256];

    snprintf(config, sizeof(config),
             "[profile p]\nendpoint_url = %s\naws_access_key_id = " KEY
             "\naws_secret_access_key = " SECRET "\naws_session_token = " TOKEN "\n",
             sdbs_mock_url(mock));
    write_aws_file("config", config);
    WORKS(sdbs_client_open(&opened,
                           SDBS_CLIENT_OPTIONS(.profile = "p", .proxy = "", .catalog = "tables",
                                               .locations = &location, .location_count = 1),
                           &err));
    assert_contains(sdbs_client_endpoint(opened), sdbs_mock_url(mock));
    OK(sdbs_domain_create(opened, DOMAIN, NULL, &err));
    WATCHED(sdbs_client_close(opened));
}

static void give_keys(sdbs_keys_reply *reply, void *data)
{
    (void)data;
    sdbs_keys_give(reply, KEY, SECRET, TOKEN, 0);
}

static void use_keys(const sdbs_client_options *options)
{
    sdbs_client *opened = NULL;

    WORKS(sdbs_client_open(&opened, options, &err));
    WORKS(sdbs_domain_create(opened, DOMAIN, NULL, &err));
    WATCHED(sdbs_client_close(opened));
}

SWEEP(keys_from_a_callback)
{
    use_keys(
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "", .get_keys = give_keys));
}

SWEEP(keys_from_a_command)
{
    write_aws_file(
        "config", "[profile p]\ncredential_process = echo '{\"Version\": 1, \"AccessKeyId\": \"" KEY
                  "\", \"SecretAccessKey\": \"" SECRET "\", \"SessionToken\": \"" TOKEN "\"}'\n");
    use_keys(SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .proxy = "", .profile = "p"));
}

SWEEP(domains_and_stats)
{
    sdbs_names *names = NULL;
    sdbs_stats *stats = NULL;
    sdbs_domain_info info;

    WORKS(sdbs_domain_create(client, DOMAIN, NULL, &err));
    OK(sdbs_domain_create(client, "other", NULL, &err));
    WORKS(sdbs_domain_list(&names, client, 1, NULL, NULL, &err));
    assert_int_equal(sdbs_names_count(names), 1);
    assert_non_null(sdbs_names_next_token(names));
    sdbs_names_free(names);
    WORKS(sdbs_domain_metadata(&info, client, DOMAIN, NULL, &err));
    WORKS(sdbs_domain_drop(client, DOMAIN, NULL, &err));
    GIVES(sdbs_domain_metadata(&info, client, DOMAIN, NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN);
    WORKS(sdbs_client_stats(&stats, client, &err));
    assert_int_equal(sdbs_stats_count(stats), 3);
    sdbs_stats_free(stats);
}

SWEEP(one_item)
{
    sdbs_item *item = NULL;

    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    WORKS(sdbs_domain_put(client, DOMAIN, "i", ATTRS(SDBS_ATTR("a", "\1"), SDBS_ATTR("b", "2")),
                          NULL, &err));
    WORKS(sdbs_domain_get(&item, client, DOMAIN, "i", NULL, &err));
    assert_pairs(item, "a=\1 b=2");
    sdbs_item_free(item);
    WORKS(sdbs_domain_delete_attrs(client, DOMAIN, "i", PAIR("a", NULL), NULL, &err));
    assert_stored(DOMAIN, "i", "b=2");
    WORKS(sdbs_domain_delete_item(client, DOMAIN, "i", NULL, &err));
    assert_stored(DOMAIN, "i", "");
}

/* Whatever else fails, an error may not deny a write that was stored. */
SWEEP(a_write_whose_reply_is_lost)
{
    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE);
    if (!RAN_OUT(sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err)))
        assert_stored(DOMAIN, "i", "a=1");
    else if (!sdbs_error_may_have_applied(err))
        assert_stored(DOMAIN, "i", "");
}

SWEEP(batches_and_pages)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    const sdbs_batch_item items[] = {SDBS_BATCH_ITEM("i", &pair, 1),
                                     SDBS_BATCH_ITEM("j", &pair, 1)};
    const sdbs_batch_item whole = SDBS_BATCH_ITEM("j", NULL, 0);
    const char *expression = "select * from " DOMAIN " limit 1";
    const sdbs_item *item = NULL;
    sdbs_cursor *cursor = NULL;
    sdbs_page *page = NULL;
    uint64_t count = 0;

    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    WORKS(sdbs_domain_batch_put(client, DOMAIN, items, 2, NULL, &err));
    WORKS(sdbs_domain_select(&page, client, expression, NULL, NULL, &err));
    assert_pairs(sdbs_page_item(page, 0), "a=1");
    assert_non_null(sdbs_page_next_token(page));
    sdbs_page_free(page);
    WORKS(sdbs_domain_query(&cursor, client, expression, NULL, &err));
    for (size_t i = 0; i < COUNT(items); i++) {
        WORKS(sdbs_cursor_next(&item, cursor, &err));
        assert_string_equal(sdbs_item_name(item), items[i].name);
    }
    GIVES(sdbs_cursor_next(&item, cursor, &err), SDBS_DONE);
    sdbs_cursor_close(cursor);
    WORKS(sdbs_domain_count(&count, client, "select count(*) from " DOMAIN " limit 1", NULL, &err));
    assert_int_equal(count, 2);
    WORKS(sdbs_domain_batch_delete_attrs(client, DOMAIN, items, 1, NULL, &err));
    WORKS(sdbs_domain_batch_delete_items(client, DOMAIN, &whole, 1, NULL, &err));
    assert_int_equal(domain_item_count(DOMAIN), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(client_from_a_profile),
        CASE(keys_from_a_callback),
        CASE(keys_from_a_command),
        CASE(domains_and_stats),
        CASE(one_item),
        CASE(a_write_whose_reply_is_lost),
        CASE(batches_and_pages),
    };

    return cmocka_run_group_tests(tests, aws_home_set_up, aws_home_tear_down);
}
