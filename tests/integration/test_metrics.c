/* The text for Prometheus, against known traffic. */
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

#define OF(name, action) "{table=\"" name "\",action=\"" action "\""
#define PUTS OF(TABLE, "PutAttributes")
#define GETS OF(TABLE, "GetAttributes")
#define AT(domain) "{table=\"" TABLE "\",domain=\"" domain "\",location=\"\"}"

#define ABSENT (-1.0)

/* The value of the sample "sdbshard_<sample>", as it is now. */
static double value_of(const char *sample)
{
    char start[512];
    char *text = NULL;

    OK(sdbs_client_metrics(&text, client, &err));
    snprintf(start, sizeof(start), "\nsdbshard_%s ", sample);

    const char *line = strstr(text, start);
    double value = line ? strtod(line + strlen(start), NULL) : ABSENT;
    assert_true(!line || !strstr(line + 1, start));
    assert_null(strstr(text, "never-shown"));
    free(text);
    return value;
}

#define assert_sample(sample, wanted) assert_int_equal((int64_t)value_of(sample), (int64_t)(wanted))

static size_t count_lines_with(const char *part)
{
    char *text = NULL;
    size_t count = 0;

    OK(sdbs_client_metrics(&text, client, &err));
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    free(text);
    return count;
}

static void survey(sdbs_status wanted)
{
    sdbs_table_info *info = NULL;

    FAILS(sdbs_table_survey(&info, table, SDBS_CALL_OPTIONS(.timeout_ms = 2000), &err), wanted, "");
    sdbs_table_info_free(info);
}

static void create_hashed(size_t domains)
{
    create_table_with((sdbs_table_options){.domains = domains, .kind = SDBS_TABLE_HASHED});
}

static void put(const char *id)
{
    OK(sdbs_table_put(table, id, PAIR("a", "1"), NULL, &err));
}

TEST(a_new_client_has_no_samples_and_asks_nothing)
{
    char *text = NULL;

    replace_client((sdbs_client_options){0});
    sdbs_mock_clear_log(mock);
    assert_int_equal(count_lines_with("\nsdbshard_"), 0);
    assert_int_equal(count_lines_with("# TYPE sdbshard_operations_total counter\n"), 1);
    assert_int_equal(count_requests(NULL, NULL), 0);
    FAILS(sdbs_client_metrics(NULL, client, &err), SDBS_ERR_INVALID, "");
    FAILS(sdbs_client_metrics(&text, NULL, &err), SDBS_ERR_INVALID, "");
    assert_null(text);
}

TEST(operations_count_by_table_and_action)
{
    sdbs_page *page = NULL;

    create_table(2);
    const sdbs_id id = insert(table, "1");
    put(id.text);
    assert_in_table(id.text, "a=1");
    OK(sdbs_table_select(&page, table, SDBS_QUERY("select * from " TABLE), NULL, &err));
    sdbs_page_free(page);
    OK(sdbs_table_delete_item(table, id.text, NULL, &err));
    OK(sdbs_domain_put(client, DOMAIN, "x", PAIR("a", "1"), NULL, &err));

    assert_sample("operations_total" PUTS "}", 2);
    assert_sample("operations_total" GETS "}", 1);
    assert_sample("operations_total" OF(TABLE, "Select") "}", 1);
    assert_sample("requests_total" OF(TABLE, "Select") "}", 2);
    assert_sample("operations_total" OF(TABLE, "DeleteAttributes") "}", 1);
    assert_sample("operations_total" OF(DOMAIN, "PutAttributes") "}", 1);
    assert_sample("operations_total" OF(DOMAIN, "GetAttributes") "}", ABSENT);
    assert_int_equal(count_lines_with("\nsdbshard_errors_total"), 0);
}

TEST(a_bulk_writers_batches_and_a_cursors_fetches_are_operations)
{
    const sdbs_item *item = NULL;
    sdbs_cursor *cursor = NULL;
    sdbs_bulk *bulk = NULL;
    uint64_t count = 0;

    create_table(1);
    OK(sdbs_bulk_open(&bulk, table, NULL, &err));
    for (size_t i = 0; i < 2 * (size_t)SDBS_MAX_BATCH_ITEMS; i++)
        OK(sdbs_bulk_insert(bulk, PAIR("a", "1"), &err));
    OK(sdbs_bulk_flush(bulk, &err));
    sdbs_bulk_close(bulk);
    assert_sample("operations_total" OF(TABLE, "BatchPutAttributes") "}", 2);
    assert_sample("requests_total" OF(TABLE, "BatchPutAttributes") "}", 2);

    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "Select");
    OK(sdbs_table_scan(&cursor, table, NULL, &err));
    OK(sdbs_cursor_next(&item, cursor, &err));
    sdbs_cursor_close(cursor);
    assert_sample("operations_total" OF(TABLE, "Select") "}", 1);
    assert_sample("throttles_total" OF(TABLE, "Select") "}", 1);

    OK(sdbs_domain_count(&count, client, "select count(*) from " DOMAIN, NULL, &err));
    assert_sample("requests_total" OF(DOMAIN, "Select") "}", 1);
}

TEST(a_plain_select_counts_under_its_domain)
{
    static const char *const good[] = {"select * from abc", "SELECT count(*)FROM`abc`",
                                       "select `from`, `a`` from x`, fromage from abc limit 1"};
    static const char *const bad[] = {"select *", "select * from", "select * from `abc",
                                      "select * from `a\"b`"};
    sdbs_page *page = NULL;

    for (size_t i = 0; i < COUNT(good); i++) {
        OK(sdbs_domain_select(&page, client, good[i], NULL, NULL, &err));
        sdbs_page_free(page);
    }
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_true(sdbs_domain_select(&page, client, bad[i], NULL, NULL, NULL) < 0);
    assert_sample("operations_total" OF(DOMAIN, "Select") "}", COUNT(good));
    assert_sample("operations_total" OF("", "Select") "}", COUNT(bad));
}

TEST(finding_that_a_domain_is_a_table_is_not_counted)
{
    const sdbs_call_options *outside = SDBS_CALL_OPTIONS(.outside_tables = true);

    create_hashed(1);
    FAILS(sdbs_domain_put(client, TABLE, "x", PAIR("a", "1"), outside, &err), SDBS_ERR_IS_TABLE,
          "");
    put("x");
    OK(sdbs_domain_put(client, DOMAIN, "x", PAIR("a", "1"), outside, &err));
    assert_sample("operations_total" PUTS "}", 1);
    assert_sample("operations_total" OF(DOMAIN, "PutAttributes") "}", 1);
    assert_int_equal(count_lines_with("\nsdbshard_errors_total"), 0);
}

TEST(retries_are_requests_and_only_the_outcome_is_an_error)
{
    create_hashed(1);
    put("x");
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .action = "PutAttributes", .times = 2);
    SCRIPT(.kind = SDBS_MOCK_FAULT_TRUNCATE, .action = "PutAttributes");
    put("x");
    FAILS(sdbs_table_put(table, "x", PAIR("a", "2"),
                         SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a")), &err),
          SDBS_ERR_CONDITION, "");
    assert_in_table("absent", "");

    assert_sample("operations_total" PUTS "}", 3);
    assert_sample("requests_total" PUTS "}", count_requests("PutAttributes", NULL));
    assert_sample("throttles_total" PUTS "}", 2);
    assert_sample("errors_total" PUTS ",status=\"SDBS_ERR_CONDITION\"}", 1);
    assert_sample("operations_total" GETS "}", 1);
    assert_int_equal(count_lines_with("\nsdbshard_errors_total"), 1);
}

TEST(the_histogram_is_cumulative)
{
    create_hashed(1);
    put("x");
    SCRIPT(.kind = SDBS_MOCK_FAULT_DELAY, .action = "PutAttributes", .delay_ms = 700);
    put("x");

    assert_sample("operation_duration_seconds_bucket" PUTS ",le=\"0.5\"}", 1);
    assert_sample("operation_duration_seconds_bucket" PUTS ",le=\"1\"}", 2);
    assert_sample("operation_duration_seconds_bucket" PUTS ",le=\"+Inf\"}", 2);
    assert_sample("operation_duration_seconds_count" PUTS "}", 2);
    assert_in_range(1000 * value_of("operation_duration_seconds_sum" PUTS "}"), 700, 800);
}

TEST(box_usage_is_what_the_replies_said_in_seconds)
{
    SCRIPT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 200, .times = 2,
           .body = "<PutAttributesResponse><ResponseMetadata><RequestId>1</RequestId>"
                   "<BoxUsage>0.0000219907</BoxUsage></ResponseMetadata></PutAttributesResponse>");
    for (int i = 0; i < 2; i++)
        OK(sdbs_domain_put(client, DOMAIN, "x", PAIR("a", "1"), NULL, &err));
    assert_int_equal(
        count_lines_with("box_usage_seconds_total" OF(DOMAIN, "PutAttributes") "} 0.15833304\n"),
        1);
}

static void ignore(sdbs_result *result, void *data)
{
    (void)result;
    (void)data;
}

TEST(each_combined_or_cancelled_write_counts_once)
{
    sdbs_loop *loop = NULL;
    char id[16];

    replace_client((sdbs_client_options){.combine_writes = true});
    create_hashed(1);
    set_mock("write-rate=5");
    OK(sdbs_loop_open(&loop, client, &err));
    for (int i = 0; i < 103; i++) {
        if (i == 100)
            OK(sdbs_loop_run(loop, &err));
        snprintf(id, sizeof(id), "%d", i % 80);
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_PUT, table, .item = id,
                                    .attrs = &(sdbs_attr)SDBS_ATTR("a", "1"), .attr_count = 1),
                            ignore, NULL, &err));
    }
    sdbs_loop_close(loop);

    assert_true(count_requests("BatchPutAttributes", NULL) > 0);
    assert_sample("operations_total" PUTS "}", 103);
    assert_sample("errors_total" PUTS ",status=\"SDBS_ERR_CANCELLED\"}", 3);
    assert_true(value_of("throttles_total" PUTS "}") > 0);
    assert_true(value_of("box_usage_seconds_total" PUTS "}") > 0);
}

TEST(absent_domains_share_one_name_and_crowd_out_no_other)
{
    sdbs_domain_info info;
    char name[32];

    replace_client((sdbs_client_options){0});
    FAILS(sdbs_domain_metadata(&info, client, "a\"}\nb", NULL, &err), SDBS_ERR_INVALID, "");
    for (int i = 0; i < 260; i++) {
        snprintf(name, sizeof(name), "stray%d", i);
        FAILS(sdbs_domain_metadata(&info, client, name, NULL, &err), SDBS_ERR_NO_SUCH_DOMAIN, "");
    }
    create_hashed(1);
    put("x");
    for (int i = 0; i < 3; i++)
        OK(sdbs_domain_metadata(&info, client, DOMAIN, NULL, &err));

    assert_int_equal(count_lines_with("\nsdbshard_operations_total{table=\"stray"), 25);
    assert_sample("operations_total" OF("", "DomainMetadata") "}", 260 - 25 + 1);
    assert_sample("operations_total" OF(DOMAIN, "DomainMetadata") "}", 2);
    assert_sample("operations_total" PUTS "}", 1);
}

TEST(fill_is_as_last_measured)
{
    sdbs_table_info *info = NULL;

    create_table_with((sdbs_table_options){.domains = 2, .capacity = 5000});
    for (int i = 0; i < 4; i++)
        insert(table, "1");
    assert_sample("domain_items" AT(TABLE "_A"), ABSENT);

    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_sample("domain_bytes" AT(TABLE "_A"), info->shards[0]->bytes);
    sdbs_table_info_free(info);
    assert_sample("domain_capacity_bytes" AT(TABLE "_A"), 5000);

    double requests = value_of("domain_requests_total" AT(TABLE "_A"));
    for (int i = 0; i < 2; i++)
        insert(table, "1");
    assert_sample("domain_requests_total" AT(TABLE "_A"), requests + 1);
    assert_sample("domain_items" AT(TABLE "_A"), 2);

    double measured_at = value_of("domain_measured_timestamp_seconds" AT(TABLE "_A"));
    sleep_ms(5000);
    SCRIPT(.kind = SDBS_MOCK_FAULT_503, .domain = TABLE "_A", .times = SIZE_MAX);
    survey(SDBS_OK);
    assert_sample("domain_items" AT(TABLE "_A"), 2);
    assert_sample("domain_items" AT(TABLE "_B"), 3);
    assert_sample("domain_measured_timestamp_seconds" AT(TABLE "_A"), measured_at);
    assert_true(value_of("domain_measured_timestamp_seconds" AT(TABLE "_B")) >= measured_at + 5);
    assert_true(value_of("domain_throttles_total" AT(TABLE "_A")) > 0);
}

TEST(domains_that_have_left_are_forgotten)
{
    create_hashed(4);
    survey(SDBS_OK);
    assert_int_equal(count_lines_with("\nsdbshard_domain_bytes{"), 4);
    OK(sdbs_table_reshard(table, 2, NULL, &err));
    survey(SDBS_OK);
    assert_int_equal(count_lines_with("\nsdbshard_domain_bytes{"), 2);
    OK(sdbs_table_drop(client, TABLE, NULL, &err));
    survey(SDBS_ERR_NO_SUCH_TABLE);
    assert_int_equal(count_lines_with("\nsdbshard_domain_bytes{"), 0);
}

TEST(a_domains_writes_leave_out_reads_and_throttled_attempts)
{
    sdbs_stats *stats = NULL;

    replace_client((sdbs_client_options){0});
    SCRIPT(.kind = SDBS_MOCK_FAULT_503);
    OK(sdbs_domain_put(client, DOMAIN, "x", PAIR("a", "1"), NULL, &err));
    assert_stored(DOMAIN, "x", "a=1");
    OK(sdbs_domain_delete_item(client, DOMAIN, "x", NULL, &err));
    OK(sdbs_client_stats(&stats, client, &err));
    assert_int_equal(sdbs_stats_at(stats, 0)->requests, 4);
    assert_int_equal(sdbs_stats_at(stats, 0)->writes, 2);
    sdbs_stats_free(stats);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_new_client_has_no_samples_and_asks_nothing),
        CASE(operations_count_by_table_and_action),
        CASE(a_bulk_writers_batches_and_a_cursors_fetches_are_operations),
        CASE(a_plain_select_counts_under_its_domain),
        CASE(finding_that_a_domain_is_a_table_is_not_counted),
        CASE(retries_are_requests_and_only_the_outcome_is_an_error),
        CASE(the_histogram_is_cumulative),
        CASE(box_usage_is_what_the_replies_said_in_seconds),
        CASE(each_combined_or_cancelled_write_counts_once),
        CASE(absent_domains_share_one_name_and_crowd_out_no_other),
        CASE(fill_is_as_last_measured),
        CASE(domains_that_have_left_are_forgotten),
        CASE(a_domains_writes_leave_out_reads_and_throttled_attempts),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
