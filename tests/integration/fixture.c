#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

sdbs_mock *mock;
sdbs_client *client;
sdbs_table *table;
sdbs_error *err;

static sdbs_mock_log *last_log;

int fixture_set_up(void **state)
{
    static const char credentials[] = "credentials=" KEY ":" SECRET ":" TOKEN;

    (void)state;
    assert_true(sdbs_mock_start(&mock, SDBS_MOCK_SETTINGS(credentials), NULL));
    client = open_client((sdbs_client_options){0});
    OK(sdbs_domain_create(client, DOMAIN, NULL, &err));
    sdbs_mock_clear_log(mock);
    return 0;
}

int fixture_tear_down(void **state)
{
    (void)state;
    forget_error();
    sdbs_mock_log_free(last_log);
    sdbs_table_close(table);
    sdbs_client_close(client);
    sdbs_mock_stop(mock);
    last_log = NULL;
    table = NULL;
    return 0;
}

void forget_error(void)
{
    sdbs_error_free(err);
    err = NULL;
}

void expect_status(sdbs_status status, sdbs_status wanted, const char *phrase, const char *file,
                   int line)
{
    const char *message = sdbs_error_message(err);

    if (status == wanted && strstr(message, phrase) && !strstr(message, "never-shown") &&
        sdbs_error_status(err) == (wanted < 0 ? wanted : SDBS_OK))
        return;
    print_error("wanted %s with \"%s\", got %s: %s\n", sdbs_status_name(wanted), phrase,
                sdbs_status_name(status), message);
    _fail(file, line);
}

sdbs_client *open_client(sdbs_client_options options)
{
    sdbs_client *opened = NULL;

    options.size = sizeof(options);
    options.endpoint = options.endpoint ? options.endpoint : sdbs_mock_url(mock);
    options.access_key_id = options.access_key_id ? options.access_key_id : KEY;
    options.secret_access_key = options.secret_access_key ? options.secret_access_key : SECRET;
    options.session_token = TOKEN;
    options.proxy = "";
    options.no_hedging = options.no_hedging || has_uneven_time();
    OK(sdbs_client_open(&opened, &options, &err));
    return opened;
}

void replace_client(sdbs_client_options options)
{
    sdbs_client_close(client);
    client = open_client(options);
}

void set_mock(const char *setting)
{
    assert_true(sdbs_mock_set(mock, setting, NULL));
}

void fill_domain(const char *domain)
{
    assert_true(sdbs_mock_fill_domain(mock, domain, NULL));
}

const sdbs_mock_log *read_log(void)
{
    sdbs_mock_log_free(last_log);
    last_log = sdbs_mock_read_log(mock);
    assert_non_null(last_log);
    return last_log;
}

size_t count_requests(const char *action, const char *domain)
{
    const sdbs_mock_log *log = read_log();
    size_t count = 0;

    for (size_t i = 0; i < log->count; i++)
        count += (!action || strcmp(log->requests[i]->action, action) == 0) &&
                 (!domain || strcmp(log->requests[i]->domain, domain) == 0);
    return count;
}

static bool has_late_request_waiting(void)
{
    const sdbs_mock_log *log = read_log();

    for (size_t i = 0; i < log->count; i++) {
        if (log->requests[i]->fault == SDBS_MOCK_FAULT_LATE && log->requests[i]->late_status == 0)
            return true;
    }
    return false;
}

void wait_for_late_requests(void)
{
    for (int tries = 0; tries < 3000 && has_late_request_waiting(); tries++)
        sleep_ms(20);
    assert_false(has_late_request_waiting());
}

void create_table_with(sdbs_table_options options)
{
    options.size = sizeof(options);
    options.create = true;
    options.lease_ms = LEASE_MS;
    options.margin_ms = MARGIN_MS;
    OK(sdbs_table_open(&table, client, TABLE, &options, &err));
    sdbs_mock_clear_log(mock);
}

void create_table(size_t domains)
{
    create_table_with((sdbs_table_options){.domains = domains});
}

void append_item(char *text, size_t size, const sdbs_item *item, const char *attribute)
{
    const char *word = attribute ? sdbs_item_value(item, attribute) : sdbs_item_name(item);

    snprintf(text + strlen(text), size - strlen(text), "%s%s", *text ? " " : "", word ? word : "-");
}

void assert_answer(const sdbs_query *query, const char *attribute, const char *wanted)
{
    sdbs_cursor *cursor = NULL;
    const sdbs_item *item = NULL;
    char text[1024] = "";
    sdbs_status status;

    OK(sdbs_table_query(&cursor, table, query, NULL, &err));
    while ((status = sdbs_cursor_next(&item, cursor, &err)) == SDBS_OK)
        append_item(text, sizeof(text), item, attribute);
    sdbs_cursor_close(cursor);
    expect_status(status, SDBS_DONE, "", __FILE__, __LINE__);
    assert_string_equal(text, wanted);
}

sdbs_table *open_table(void)
{
    sdbs_table *opened = NULL;

    OK(sdbs_table_open(&opened, client, TABLE, NULL, &err));
    return opened;
}

sdbs_id insert(sdbs_table *into, const char *value)
{
    sdbs_id id;

    OK(sdbs_table_insert(&id, into, PAIR("a", value), NULL, &err));
    return id;
}

void assert_active(const char *tags)
{
    sdbs_table_info *info = NULL;
    char text[256] = "";

    OK(sdbs_table_status(&info, table, NULL, &err));
    for (size_t i = 0; i < sdbs_active_list_count(info->active); i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i > 0 ? "," : "",
                 sdbs_active_list_tag(info->active, i));
    sdbs_table_info_free(info);
    assert_string_equal(text, tags);
}

uint64_t table_item_count(void)
{
    sdbs_table_info *info = NULL;
    uint64_t count = 0;

    OK(sdbs_table_status(&info, table, NULL, &err));
    for (size_t i = 0; i < info->shard_count; i++)
        count += info->shards[i]->items;
    sdbs_table_info_free(info);
    return count;
}

static int compare_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

void assert_pairs(const sdbs_item *item, const char *wanted)
{
    char pairs[16][128];
    char text[sizeof(pairs)] = "";
    size_t count = item ? sdbs_item_attr_count(item) : 0;

    assert_in_range(count, 0, COUNT(pairs));
    for (size_t i = 0; i < count; i++)
        snprintf(pairs[i], sizeof(pairs[i]), "%s=%s", sdbs_item_attrs(item)[i].name,
                 sdbs_item_attrs(item)[i].value);
    qsort(pairs, count, sizeof(pairs[0]), compare_text);
    for (size_t i = 0; i < count; i++)
        snprintf(text + strlen(text), sizeof(text) - strlen(text), "%s%s", i > 0 ? " " : "",
                 pairs[i]);
    assert_string_equal(text, wanted);
}

void assert_stored(const char *domain, const char *item, const char *wanted)
{
    sdbs_item *found = NULL;

    FAILS(sdbs_domain_get(&found, client, domain, item,
                          SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), &err),
          *wanted ? SDBS_OK : SDBS_ERR_NOT_FOUND, "");
    assert_pairs(found, wanted);
    sdbs_item_free(found);
}

void assert_in_table(const char *id, const char *wanted)
{
    sdbs_item *found = NULL;

    FAILS(sdbs_table_get(&found, table, id, NULL, &err), *wanted ? SDBS_OK : SDBS_ERR_NOT_FOUND,
          "");
    assert_pairs(found, wanted);
    sdbs_item_free(found);
}

uint64_t domain_item_count(const char *domain)
{
    sdbs_domain_info info;

    OK(sdbs_domain_metadata(&info, client, domain, NULL, &err));
    return info.item_count;
}

bool domain_exists(const char *domain)
{
    sdbs_domain_info info;
    sdbs_status status = sdbs_domain_metadata(&info, client, domain, NULL, NULL);

    assert_true(status == SDBS_OK || status == SDBS_ERR_NO_SUCH_DOMAIN);
    return status == SDBS_OK;
}
