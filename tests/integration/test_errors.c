/* Each mistake gets an error of its own, and loses nothing. FAILS() also looks for secrets. */
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "fixture.h"

static sdbs_status put(void)
{
    return sdbs_domain_put(client, DOMAIN, "i", PAIR("a", "1"), NULL, &err);
}

TEST(wrong_keys)
{
    replace_client((sdbs_client_options){.secret_access_key = "wrong-and-never-shown"});
    FAILS(put(), SDBS_ERR_AUTH, "check the secret access key");
    replace_client((sdbs_client_options){.access_key_id = "nobody"});
    FAILS(put(), SDBS_ERR_AUTH, "check the access key ID");
    assert_int_equal(read_log()->count, 2);
}

TEST(a_server_that_quotes_a_secret)
{
    static const char *const echoes[] = {SECRET, TOKEN, "token%2Fthat%2Bis%3Dnever-shown"};

    for (size_t i = 0; i < COUNT(echoes); i++) {
        char body[256];

        snprintf(body, sizeof(body),
                 "<Response><Errors><Error><Code>SignatureDoesNotMatch</Code><Message>got %s"
                 "</Message></Error></Errors></Response>",
                 echoes[i]);
        SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 403, .body = body);
        FAILS(put(), SDBS_ERR_AUTH, "withheld");
    }
}

/* A port that is bound but not listening refuses connections, and nobody else can take it. */
TEST(an_unreachable_endpoint)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof(address);
    int holder = socket(AF_INET, SOCK_STREAM, 0);
    char url[32];

    assert_int_equal(bind(holder, (struct sockaddr *)&address, length), 0);
    assert_int_equal(getsockname(holder, (struct sockaddr *)&address, &length), 0);
    snprintf(url, sizeof(url), "http://127.0.0.1:%d", ntohs(address.sin_port));
    replace_client((sdbs_client_options){.endpoint = url, .max_attempts = 2});
    FAILS(put(), SDBS_ERR_NETWORK, "cannot reach http://127.0.0.1:");
    assert_false(sdbs_error_may_have_applied(err));
    close(holder);
}

TEST(a_truncated_or_foreign_reply)
{
    sdbs_item *item = NULL;

    replace_client((sdbs_client_options){.max_attempts = 2});
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE, .times = 4);
    FAILS(put(), SDBS_ERR_BAD_REPLY, "truncated");
    assert_true(sdbs_error_may_have_applied(err));
    FAILS(sdbs_domain_get(&item, client, DOMAIN, "i", NULL, &err), SDBS_ERR_BAD_REPLY, "truncated");
    assert_null(item);

    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .body = "It works! " TOKEN,
           .times = 2);
    FAILS(put(), SDBS_ERR_BAD_REPLY, "not SimpleDB's XML");
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .body = "<html/>", .times = 2);
    FAILS(put(), SDBS_ERR_BAD_REPLY, "not SimpleDB's XML");
}

TEST(an_absent_item_tag_table_and_domain_differ)
{
    sdbs_table *other = NULL;
    sdbs_item *item = NULL;

    FAILS(sdbs_table_open(&other, client, TABLE, NULL, &err), SDBS_ERR_NO_SUCH_TABLE, TABLE);
    create_table(3);
    FAILS(sdbs_table_open(&other, client, "nadie", NULL, &err), SDBS_ERR_NO_SUCH_TABLE, "nadie");
    FAILS(sdbs_table_get(&item, table, "1B", NULL, &err), SDBS_ERR_NOT_FOUND, "no item 1B");
    FAILS(sdbs_table_get(&item, table, "1Q", NULL, &err), SDBS_ERR_NO_SUCH_TAG, "no tag Q");
    FAILS(sdbs_table_put(table, "1Q", PAIR("a", "1"), NULL, &err), SDBS_ERR_NO_SUCH_TAG,
          "no tag Q");
    OK(sdbs_domain_drop(client, TABLE "_B", NULL, &err));
    FAILS(sdbs_table_get(&item, table, "1B", NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN,
          "has been deleted");
}

TEST(bad_input_is_refused_before_it_is_sent)
{
    static const char long_value[SDBS_MAX_TEXT_BYTES + 1];
    sdbs_id id;

    create_table(1);
    FAILS(sdbs_table_put(table, "06D", PAIR("a", "1"), NULL, &err), SDBS_ERR_BAD_ID,
          "leading zero");
    FAILS(sdbs_table_insert(&id, table,
                            ATTRS(SDBS_ATTR_BYTES("bio", long_value, sizeof(long_value))), NULL,
                            &err),
          SDBS_ERR_TOO_LONG, "\"bio\" is 1025 bytes");
    FAILS(sdbs_table_insert(&id, table, PAIR("city", "Le\xF3n"), NULL, &err), SDBS_ERR_BAD_UTF8,
          "0xF3");
    FAILS(sdbs_table_insert(&id, table, NULL, 0, NULL, &err), SDBS_ERR_INVALID, "nothing to store");
    FAILS(sdbs_table_insert(&id, NULL, PAIR("a", "1"), NULL, &err), SDBS_ERR_INVALID, "NULL");
    assert_string_equal(id.text, "");
    assert_int_equal(read_log()->count, 0);
}

TEST(a_257th_pair)
{
    char values[SDBS_MAX_PAIRS + 1][8];
    sdbs_attr attrs[COUNT(values)];
    sdbs_item *item = NULL;
    sdbs_id id;

    for (size_t i = 0; i < COUNT(attrs); i++) {
        snprintf(values[i], sizeof(values[i]), "%zu", i);
        attrs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    create_table(1);
    FAILS(sdbs_table_insert(&id, table, attrs, COUNT(attrs), NULL, &err), SDBS_ERR_TOO_MANY_PAIRS,
          "257");
    OK(sdbs_table_insert(&id, table, attrs, SDBS_MAX_PAIRS, NULL, &err));
    FAILS(sdbs_table_put(table, id.text, PAIR("b", "1"), NULL, &err), SDBS_ERR_TOO_MANY_PAIRS,
          "at most 256");
    OK(sdbs_table_get(&item, table, id.text, NULL, &err));
    assert_int_equal(sdbs_item_attr_count(item), SDBS_MAX_PAIRS);
    sdbs_item_free(item);
    assert_active("A");
}

TEST(a_layout_from_a_later_release)
{
    sdbs_table *other = NULL;

    create_table(1);
    OK(sdbs_domain_put(client, "sdbshard", "table:" TABLE, PAIR("format", "2"),
                       SDBS_CALL_OPTIONS(.mode = SDBS_PUT_REPLACE), &err));
    FAILS(sdbs_table_open(&other, client, TABLE, SDBS_TABLE_OPTIONS(.create = true), &err),
          SDBS_ERR_BAD_LAYOUT, "upgrade");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(wrong_keys),
        CASE(a_server_that_quotes_a_secret),
        CASE(an_unreachable_endpoint),
        CASE(a_truncated_or_foreign_reply),
        CASE(an_absent_item_tag_table_and_domain_differ),
        CASE(bad_input_is_refused_before_it_is_sent),
        CASE(a_257th_pair),
        CASE(a_layout_from_a_later_release),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
