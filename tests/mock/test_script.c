/* Scripted faults: what each kind does, and which requests meet it. */
#include <unistd.h>

#include "client.h"
#include "support/testing.h"

#define SCRIPT(c, ...) assert_true(sdbs_mock_script((c)->mock, SDBS_MOCK_FAULT(__VA_ARGS__), NULL))

static void each_kind_applies_or_not(void **state)
{
    static const struct {
        const char *item;
        long outcome;
        sdbs_mock_fault_kind kind;
        int logged_status;
        bool applied;
    } cases[] = {
        {"a", 500, SDBS_MOCK_FAULT_500, 500, false},
        {"b", 503, SDBS_MOCK_FAULT_503, 503, false},
        {"c", CUT, SDBS_MOCK_FAULT_DROP_REQUEST, 0, false},
        {"d", CUT, SDBS_MOCK_FAULT_DROP_REPLY, 200, true},
        {"e", TRUNCATED, SDBS_MOCK_FAULT_TRUNCATE, 200, true},
        {"f", 502, SDBS_MOCK_FAULT_REPLY, 502, false},
        {"g", 400, SDBS_MOCK_FAULT_THROTTLING, 400, false},
        {"h", 400, SDBS_MOCK_FAULT_EXPIRED_TOKEN, 400, false},
    };
    client *c = *state;

    for (size_t i = 0; i < COUNT(cases); i++) {
        sdbs_mock_clear_log(c->mock);
        SCRIPT(c, .kind = cases[i].kind, .http_status = 502);
        assert_int_equal(put(c, cases[i].item, "1"), cases[i].outcome);
        assert_int_equal(has_item(c, cases[i].item), cases[i].applied);

        const sdbs_mock_request *logged = read_log(c)->requests[0];
        assert_int_equal(logged->fault, cases[i].kind);
        assert_int_equal(logged->http_status, cases[i].logged_status);
    }
}

static void a_canned_reply_is_a_copy(void **state)
{
    client *c = *state;
    char body[] = "<html>busy</html>";

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_REPLY, .http_status = 503, .body = body);
    body[0] = '\0';
    assert_int_equal(put(c, "i", "1"), 503);
    assert_string_equal(c->body, "<html>busy</html>");
}

static void a_truncated_reply_has_its_start(void **state)
{
    client *c = *state;

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_TRUNCATE);
    assert_int_equal(put(c, "i", "1"), TRUNCATED);
    assert_contains(c->body, "<PutAttributesResponse");
    assert_null(strstr(c->body, "</PutAttributesResponse>"));
}

static void faults_wait_their_turn(void **state)
{
    static const long outcomes[] = {200, 503, 503, 500, 200};
    client *c = *state;

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_503, .skip = 1, .times = 2);
    SCRIPT(c, .kind = SDBS_MOCK_FAULT_500);
    for (size_t i = 0; i < COUNT(outcomes); i++)
        assert_int_equal(put(c, "i", "1"), outcomes[i]);
}

static void faults_match_by_action_and_domain(void **state)
{
    client *c = *state;

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_503, .action = "Select", .domain = "abc");
    assert_int_equal(put(c, "i", "1"), 200);
    assert_int_equal(call(c, "Select", "SelectExpression=select%20a%20from%20other"), 400);
    assert_int_equal(call(c, "Select", "SelectExpression=select%20a%20from%20%60abc%60"), 503);
}

static const sdbs_mock_request *wait_until_run(client *c, size_t index)
{
    for (int tries = 0; tries < 6000 && !read_log(c)->requests[index]->late_status; tries++)
        usleep(10000);
    return c->log->requests[index];
}

static void late_requests_run_when_due(void **state)
{
    client *c = *state;

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_LATE, .delay_ms = 3600000);
    SCRIPT(c, .kind = SDBS_MOCK_FAULT_LATE, .delay_ms = 20);
    assert_int_equal(put(c, "never", "1"), CUT);
    assert_int_equal(put(c, "soon", "1"), CUT);

    const sdbs_mock_request *soon = wait_until_run(c, 1);
    assert_int_equal(soon->late_status, 200);
    assert_int_equal(soon->http_status, 0);
    assert_true(has_item(c, "soon"));
    assert_false(has_item(c, "never"));
}

static void a_late_request_may_expire_on_the_way(void **state)
{
    client *c = *state;

    SCRIPT(c, .kind = SDBS_MOCK_FAULT_LATE, .delay_ms = 1100);
    c->expires = time(NULL) + 1;
    assert_int_equal(put(c, "i", "1"), CUT);
    c->expires = 0;

    const sdbs_mock_request *late = wait_until_run(c, 0);
    assert_int_equal(late->late_status, 400);
    assert_string_equal(late->code, "RequestExpired");
    assert_false(has_item(c, "i"));
}

static void random_late_requests_run_too(void **state)
{
    client *c = *state;

    assert_true(sdbs_mock_set(c->mock, "late-ms=10", NULL));
    assert_true(sdbs_mock_set(c->mock, "fault=late=1", NULL));
    assert_int_equal(put(c, "i", "1"), CUT);
    assert_true(sdbs_mock_set(c->mock, "fault=late=0", NULL));
    assert_int_equal(wait_until_run(c, 0)->late_status, 200);
    assert_true(has_item(c, "i"));
}

static void bad_faults_are_refused(void **state)
{
    const struct {
        const sdbs_mock_fault *fault;
        const char *complaint;
    } cases[] = {
        {NULL, "NULL"},
        {&(sdbs_mock_fault){.kind = SDBS_MOCK_FAULT_500}, "size"},
        {SDBS_MOCK_FAULT(.times = 1), "kind"},
        {SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_REPLY), "http_status"},
        {SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_LATE, .delay_ms = UINT64_MAX), "delay_ms"},
        {SDBS_MOCK_FAULT(.kind = SDBS_MOCK_FAULT_500, .action = "Put"), "no action 'Put'"},
    };
    client *c = *state;
    sdbs_mock_error error;

    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_false(sdbs_mock_script(c->mock, cases[i].fault, &error));
        assert_contains(error.message, cases[i].complaint);
    }
    assert_int_equal(put(c, "i", "1"), 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CLIENT_TEST(each_kind_applies_or_not),
        CLIENT_TEST(a_canned_reply_is_a_copy),
        CLIENT_TEST(a_truncated_reply_has_its_start),
        CLIENT_TEST(faults_wait_their_turn),
        CLIENT_TEST(faults_match_by_action_and_domain),
        CLIENT_TEST(late_requests_run_when_due),
        CLIENT_TEST(a_late_request_may_expire_on_the_way),
        CLIENT_TEST(random_late_requests_run_too),
        CLIENT_TEST(bad_faults_are_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
