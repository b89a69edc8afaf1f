/* Tests accounts.c against the mock server. Build it as mock_test.c says. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>
#include <sdbshard/mock.h>

#include "accounts.h"

#define assert_ok(call) assert_int_equal(call, SDBS_OK)

/* The tests share these, since making an index waits for a lease. */
static sdbs_mock *mock;
static sdbs_client *client;
static accounts service;

static int setup(void **state)
{
    const sdbs_table_options *short_lease =
        SDBS_TABLE_OPTIONS(.create = true, .domains = 4, .lease_ms = 2000, .margin_ms = 500);
    sdbs_table *users = NULL;

    (void)state;
    assert_true(sdbs_mock_start(&mock, NULL, NULL));

    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .access_key_id = "test",
                            .secret_access_key = "test", .proxy = "");
    assert_ok(sdbs_client_open(&client, options, NULL));
    assert_ok(sdbs_table_open(&users, client, "users", short_lease, NULL));
    sdbs_table_close(users);
    assert_ok(accounts_open(&service, client, NULL));
    assert_ok(accounts_install(&service, NULL));
    return 0;
}

static int teardown(void **state)
{
    (void)state;
    accounts_close(&service);
    sdbs_client_close(client);
    sdbs_mock_stop(mock);
    return 0;
}

static sdbs_id sign_up(const char *email)
{
    sdbs_id user;

    assert_ok(accounts_sign_up(&user, &service, email, "a hash", NULL));
    return user;
}

/* Its URL is the second at which it was taken. */
static sdbs_id add_photo(const char *user, int second)
{
    char url[16];
    sdbs_id photo;

    snprintf(url, sizeof(url), "%d", second);
    assert_ok(accounts_add_photo(&photo, &service, user, url, second * INT64_C(1000000), NULL));
    return photo;
}

static void assert_logs_in(const char *email, const char *user)
{
    sdbs_item *item = NULL;

    assert_int_equal(accounts_log_in(&item, &service, email, NULL),
                     user ? SDBS_OK : SDBS_ERR_NOT_FOUND);
    if (user) {
        assert_string_equal(sdbs_item_name(item), user);
        assert_string_equal(sdbs_item_value(item, "password_hash"), "a hash");
    }
    sdbs_item_free(item);
}

static size_t count_first_page(const char *user)
{
    sdbs_page *page = NULL;

    assert_ok(accounts_list_photos(&page, &service, user, NULL, NULL));

    size_t count = sdbs_page_count(page);
    sdbs_page_free(page);
    return count;
}

static void an_address_has_one_account(void **state)
{
    const sdbs_id ana = sign_up("ana@example.com");
    sdbs_error *err = NULL;

    (void)state;
    assert_int_equal(accounts_sign_up(NULL, &service, "ana@example.com", "another", &err),
                     SDBS_ERR_DUPLICATE);
    assert_string_equal(sdbs_error_holder(err), ana.text);
    sdbs_error_free(err);
    assert_logs_in("ana@example.com", ana.text);
    assert_logs_in("nobody@example.com", NULL);
}

static void an_address_can_change_to_one_that_is_free(void **state)
{
    const sdbs_id rui = sign_up("rui@example.com");

    (void)state;
    sign_up("eva@example.com");
    assert_int_equal(accounts_change_email(&service, rui.text, "eva@example.com", NULL),
                     SDBS_ERR_DUPLICATE);
    assert_logs_in("rui@example.com", rui.text);
    assert_ok(accounts_change_email(&service, rui.text, "rui@example.org", NULL));
    assert_logs_in("rui@example.org", rui.text);
    assert_logs_in("rui@example.com", NULL);
}

static void a_view_counts_once_though_its_reply_is_lost(void **state)
{
    const sdbs_id user = sign_up("leo@example.com");
    const sdbs_id photo = add_photo(user.text, 1);
    const sdbs_mock_fault *lost_reply =
        SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_DROP_REPLY, .action = "PutAttributes");

    (void)state;
    for (int64_t expected = 1; expected <= 3; expected++) {
        int64_t views = 0;

        assert_true(sdbs_mock_script(mock, lost_reply, NULL));
        assert_ok(accounts_count_view(&views, &service, photo.text, NULL));
        assert_int_equal(views, expected);
    }
}

static void photos_come_in_pages_with_the_newest_first(void **state)
{
    const sdbs_id user = sign_up("mia@example.com");
    sdbs_page *pages[2] = {NULL};

    (void)state;
    for (int i = 0; i < 25; i++)
        add_photo(user.text, i * 7 % 25);
    assert_ok(accounts_list_photos(&pages[0], &service, user.text, NULL, NULL));
    assert_ok(
        accounts_list_photos(&pages[1], &service, user.text, sdbs_page_next_token(pages[0]), NULL));
    assert_int_equal(sdbs_page_count(pages[0]), 20);
    assert_int_equal(sdbs_page_count(pages[1]), 5);
    assert_null(sdbs_page_next_token(pages[1]));
    for (size_t i = 0; i < 25; i++) {
        char url[16];

        snprintf(url, sizeof(url), "%zu", 24 - i);
        assert_string_equal(sdbs_item_value(sdbs_page_item(pages[i / 20], i % 20), "url"), url);
    }
    sdbs_page_free(pages[0]);
    sdbs_page_free(pages[1]);
}

static void a_deleted_account_stays_deleted_and_frees_its_address(void **state)
{
    const sdbs_id gone = sign_up("tom@example.com");
    const sdbs_id other = sign_up("zoe@example.com");
    const sdbs_id photo = add_photo(gone.text, 1);

    (void)state;
    add_photo(other.text, 1);
    assert_ok(accounts_delete(&service, gone.text, NULL));
    assert_logs_in("tom@example.com", NULL);
    assert_int_equal(accounts_change_email(&service, gone.text, "tom@example.org", NULL),
                     SDBS_ERR_NOT_FOUND);
    assert_int_equal(accounts_count_view(NULL, &service, photo.text, NULL), SDBS_ERR_NOT_FOUND);
    assert_int_equal(count_first_page(gone.text), 0);
    assert_int_equal(count_first_page(other.text), 1);

    /* This waits a few seconds, until the first sign-up can no longer arrive late. */
    const sdbs_id successor = sign_up("tom@example.com");
    assert_logs_in("tom@example.com", successor.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_has_one_account),
        cmocka_unit_test(an_address_can_change_to_one_that_is_free),
        cmocka_unit_test(a_view_counts_once_though_its_reply_is_lost),
        cmocka_unit_test(photos_come_in_pages_with_the_newest_first),
        cmocka_unit_test(a_deleted_account_stays_deleted_and_frees_its_address),
    };

    return cmocka_run_group_tests(tests, setup, teardown);
}
