/* Exact updates and increments (V1-V3). */
#include <stdio.h>

#include "fixture.h"

#define SHARD TABLE "_A"
#define FULL                                                                       \
    "<Response><Errors><Error><Code>NumberDomainBytesExceeded</Code><Message>full" \
    "</Message></Error></Errors></Response>"
#define ON_PUT(...) SCRIPT(.action = "PutAttributes", .domain = SHARD, __VA_ARGS__)
#define ON_GET(...) SCRIPT(.action = "GetAttributes", .domain = SHARD, __VA_ARGS__)

enum {
    PAUSE_MS = 600, /* of a reply, while a rival acts */
    TOKEN_LENGTH = 10,
    LISTED_TOKENS = 100
};

/* A table with the item 1A, which holds a=1. Its numbers are the caller's, so all may be put to. */
static void prepare(sdbs_client_options options)
{
    options.no_hedging = true;
    replace_client(options);
    create_table_with((sdbs_table_options){.own_ids = true});
    OK(sdbs_table_put(table, "1A", PAIR("a", "1"), NULL, &err));
    sdbs_mock_clear_log(mock);
}

static sdbs_status add(int64_t amount, const sdbs_call_options *options)
{
    return sdbs_table_increment(NULL, table, "1A", "n", amount, options, &err);
}

static void assert_sum(const char *id, int64_t amount, int64_t wanted)
{
    int64_t sum = 0;

    OK(sdbs_table_increment(&sum, table, id, "n", amount, NULL, &err));
    assert_int_equal(sum, wanted);
}

/* The same, but 1A also holds n=1, and so has a version. */
static void prepare_updated(sdbs_client_options options)
{
    prepare(options);
    assert_sum("1A", 1, 1);
    sdbs_mock_clear_log(mock);
}

static size_t version_length(const char *domain, const char *id)
{
    sdbs_item *item = NULL;

    OK(sdbs_domain_get(&item, client, domain, id,
                       SDBS_CALL_OPTIONS(.consistency = SDBS_READ_CONSISTENT), &err));

    const sdbs_attr *version = sdbs_item_find(item, SDBS_VERSION_ATTR, NULL);
    size_t length = version ? version->value_length : 0;
    sdbs_item_free(item);
    return length;
}

/* What another thread does once the mock has seen some requests of ours. */
typedef struct rival {
    size_t after_requests;
    int increments; /* with none, it deletes the item */
    sdbs_status status;
    test_thread *thread;
} rival;

static size_t requests_to_shard(void)
{
    sdbs_mock_log *log = sdbs_mock_read_log(mock);
    size_t count = 0;

    for (size_t i = 0; log && i < log->count; i++)
        count += strcmp(log->requests[i]->domain, SHARD) == 0;
    sdbs_mock_log_free(log);
    return count;
}

static void act_as_rival(void *data)
{
    rival *self = data;

    for (int tries = 0; tries < 1000 && requests_to_shard() < self->after_requests; tries++)
        sleep_ms(2);
    if (self->increments == 0)
        self->status = sdbs_table_delete_item(table, "1A", NULL, NULL);
    for (int i = 0; i < self->increments && self->status == SDBS_OK; i++)
        self->status = sdbs_table_increment(NULL, table, "1A", "n", 10, NULL, NULL);
}

static void start_rival(rival *self)
{
    self->thread = start_thread(act_as_rival, self);
}

static void join_rival(const rival *self)
{
    join_thread(self->thread);
    assert_int_equal(self->status, SDBS_OK);
}

/* A callback that sets b to a copy of a, or to "none". */
typedef struct script {
    sdbs_status returns;
    const sdbs_attr *puts; /* in place of that */
    size_t count;
    int calls;
} script;

static sdbs_status follow_script(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    script *self = data;

    self->calls++;
    if (item && sdbs_item_value(item, SDBS_VERSION_ATTR))
        return SDBS_ERR_MISUSE;
    if (self->puts)
        sdbs_changes_put(changes, self->puts, self->count);
    else
        sdbs_changes_set(changes, "b", item ? sdbs_item_value(item, "a") : "none");
    return self->returns;
}

static sdbs_status update(const char *id, script *with)
{
    return sdbs_table_update(table, id, follow_script, with, NULL, &err);
}

TEST(an_update_takes_four_requests_at_first_and_then_two)
{
    prepare((sdbs_client_options){0});
    OK(update("1A", &(script){0}));
    assert_int_equal(count_requests(NULL, SHARD), 4);
    OK(update("1A", &(script){0}));
    assert_int_equal(count_requests(NULL, SHARD), 6);
    assert_in_table("1A", "a=1 b=1");
    OK(update("2A", &(script){0}));
    assert_in_table("2A", "b=none");
}

TEST(a_callback_that_declines_or_fails_writes_nothing)
{
    const sdbs_attr null_value = SDBS_ATTR("b", NULL);
    const sdbs_attr version = SDBS_ATTR(SDBS_VERSION_ATTR, "x");

    prepare((sdbs_client_options){0});
    FAILS(update("1A", &(script){SDBS_DONE}), SDBS_DONE, "");
    FAILS(update("2A", &(script){SDBS_DONE}), SDBS_DONE, "");
    FAILS(update("1A", &(script){SDBS_OK, &version, 0}), SDBS_DONE, "");
    FAILS(update("1A", &(script){SDBS_ERR_CONDITION}), SDBS_ERR_CONDITION, "callback returned");
    FAILS(update("1A", &(script){(sdbs_status)-999}), SDBS_ERR_INVALID, "not a status");
    FAILS(update("1A", &(script){SDBS_OK, &null_value, 1}), SDBS_ERR_INVALID, "is NULL");
    FAILS(update("1A", &(script){SDBS_OK, &version, 1}), SDBS_ERR_INVALID, "reserved");
    assert_int_equal(count_requests("PutAttributes", NULL), 0);
}

static sdbs_status add_two_tags(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    (void)item, (void)data;
    sdbs_changes_set(changes, "a", "x");
    return sdbs_changes_set(changes, "a", "y");
}

TEST(changes_replace_unless_they_are_to_add)
{
    prepare((sdbs_client_options){0});
    OK(sdbs_table_update(table, "1A", add_two_tags, NULL, SDBS_CALL_OPTIONS(.mode = SDBS_PUT_ADD),
                         &err));
    assert_in_table("1A", "a=1 a=x a=y");
    OK(sdbs_table_update(table, "1A", add_two_tags, NULL, NULL, &err));
    assert_in_table("1A", "a=x a=y");
}

static sdbs_status use_the_client(sdbs_changes *changes, const sdbs_item *item, void *data)
{
    (void)changes, (void)item, (void)data;
    return sdbs_table_delete_item(table, "1A", NULL, NULL);
}

TEST(bad_calls_are_refused)
{
    prepare((sdbs_client_options){0});
    FAILS(sdbs_table_update(table, "1A", NULL, NULL, NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_table_increment(NULL, NULL, "1A", "n", 1, NULL, &err), SDBS_ERR_INVALID, "NULL");
    FAILS(sdbs_table_increment(NULL, table, "x", "n", 1, NULL, &err), SDBS_ERR_BAD_ID, "");
    FAILS(sdbs_table_increment(NULL, table, "1A", NULL, 1, NULL, &err), SDBS_ERR_INVALID, "name");
    FAILS(sdbs_table_increment(NULL, table, "1A", SDBS_VERSION_ATTR, 1, NULL, &err),
          SDBS_ERR_INVALID, "reserved");
    FAILS(add(1, SDBS_CALL_OPTIONS(.condition = SDBS_IF_ABSENT("a"))), SDBS_ERR_INVALID,
          "condition");
    FAILS(add(1, SDBS_CALL_OPTIONS(.confirm_full = true)), SDBS_ERR_INVALID, "confirm_full");
    assert_int_equal(count_requests(NULL, NULL), 0);
    FAILS(sdbs_table_update(table, "1A", use_the_client, NULL, NULL, &err), SDBS_ERR_MISUSE, "");
    FAILS(sdbs_table_increment(NULL, table, "2A", "n", 1, SDBS_CALL_OPTIONS(.must_exist = true),
                               &err),
          SDBS_ERR_NOT_FOUND, "no item 2A");
    assert_int_equal(count_requests("PutAttributes", NULL), 0);
}

TEST(an_increment_keeps_the_form_of_its_number)
{
    static const struct {
        const char *before;
        int64_t amount;
        bool encoded;
        const char *after; /* or NULL, and the phrase of the refusal */
        const char *phrase;
    } cases[] = {
        {"41", 1, false, "42"},
        {"0", -7, false, "-7"},
        {"-1", 1, false, "0"},
        {"5", 0, false, "5"},
        {"9223372036854775806", 1, false, "9223372036854775807"},
        {"-9223372036854775808", INT64_MAX, false, "-1"},
        {"0", INT64_MIN, false, "-9223372036854775808"},
        {"00000000000000000041", 1, false, "00000000000000000042"},
        {"00000000000000000000", -42, false, "-9999999999999999958"},
        {"-9999999999999999958", 43, false, "00000000000000000001"},
        {"-2000000000000000000", 1, false, "-1999999999999999999"},
        {"-2000000000000000000", 1, true, "-2000000000000000001"},
        {"00000000000000000000", -8000000000000000000, false, NULL, "set the option"},
        {"9223372036854775807", 1, false, NULL, "overflow"},
        {"-9223372036854775808", -1, false, NULL, "overflow"},
        {"09223372036854775807", 1, false, NULL, "overflow"},
        {"9223372036854775808", -1, false, NULL, "64-bit integer"},
        {"42", 1, true, NULL, "such as 000"},
        {"007", 1, false, NULL, "\"007\""},
        {"-0", 1, false, NULL, "64-bit integer"},
        {"+1", 1, false, NULL, "64-bit integer"},
        {"1.5", 1, false, NULL, "64-bit integer"},
        {"-", 1, false, NULL, "64-bit integer"},
        {"", 1, false, NULL, "64-bit integer"},
    };
    char wanted[64];

    prepare((sdbs_client_options){0});
    for (size_t i = 0; i < COUNT(cases); i++) {
        OK(sdbs_table_put(table, "1A", PAIR("n", cases[i].before), NULL, &err));
        FAILS(add(cases[i].amount, SDBS_CALL_OPTIONS(.encoded = cases[i].encoded)),
              cases[i].after ? SDBS_OK : SDBS_ERR_INVALID, cases[i].after ? "" : cases[i].phrase);
        snprintf(wanted, sizeof(wanted), "a=1 n=%s",
                 cases[i].after ? cases[i].after : cases[i].before);
        assert_in_table("1A", wanted);
    }
    OK(sdbs_table_put(table, "1A", ATTRS(SDBS_ATTR("n", "1"), SDBS_ATTR("n", "2")), NULL, &err));
    FAILS(add(1, NULL), SDBS_ERR_INVALID, "several values");
    OK(sdbs_table_increment(NULL, table, "2A", "n", 3, SDBS_CALL_OPTIONS(.encoded = true), &err));
    assert_sum("2A", 1, 4);
    assert_in_table("2A", "n=00000000000000000004");
}

TEST(an_increment_applies_once_whichever_request_meets_a_fault)
{
    static const sdbs_mock_fault_kind kinds[] = {
        SDBS_MOCK_FAULT_500,        SDBS_MOCK_FAULT_503,      SDBS_MOCK_FAULT_DROP_REQUEST,
        SDBS_MOCK_FAULT_DROP_REPLY, SDBS_MOCK_FAULT_TRUNCATE, SDBS_MOCK_FAULT_LATE};

    prepare((sdbs_client_options){0});
    for (size_t kind = 0; kind < COUNT(kinds); kind++) {
        for (size_t plan = 0; plan < 12; plan++) {
            SCRIPT(.kind = kinds[kind], .domain = SHARD, .skip = plan % 4, .times = 1 + plan / 4,
                   .delay_ms = kinds[kind] == SDBS_MOCK_FAULT_LATE ? 30 : 0);
            assert_sum("1A", 5, 5);
            sdbs_mock_clear_script(mock);
            wait_for_late_requests();
            assert_in_table("1A", kind + plan == 0 ? "a=1 n=5" : "n=5");
            OK(sdbs_table_delete_item(table, "1A", NULL, &err));
        }
    }
}

TEST(a_first_version_is_never_sent_twice)
{
    prepare((sdbs_client_options){0});
    ON_PUT(.kind = SDBS_MOCK_FAULT_DROP_REPLY);
    assert_sum("1A", 1, 1);
    assert_int_equal(count_requests("PutAttributes", SHARD), 2);
    assert_int_equal(version_length(SHARD, "1A"), 2 * TOKEN_LENGTH);
}

TEST(a_late_attempt_does_not_apply_after_a_delete)
{
    prepare((sdbs_client_options){0});
    ON_PUT(.kind = SDBS_MOCK_FAULT_LATE, .skip = 1, .delay_ms = PAUSE_MS);
    assert_sum("1A", 1, 1);
    OK(sdbs_table_delete_item(table, "1A", NULL, &err));
    assert_sum("1A", 100, 100);
    wait_for_late_requests();
    assert_in_table("1A", "n=100");
}

TEST(an_update_that_loses_starts_over)
{
    rival other = {.after_requests = 1, .increments = 1};

    prepare_updated((sdbs_client_options){0});
    ON_GET(.kind = SDBS_MOCK_FAULT_DELAY, .delay_ms = PAUSE_MS);
    start_rival(&other);
    assert_sum("1A", 1, 12);
    join_rival(&other);
}

/* Our put meets the fault, and the rival acts before we hear of that. */
static sdbs_status add_behind(sdbs_mock_fault_kind kind, int increments)
{
    rival other = {.after_requests = 2, .increments = increments};

    prepare_updated((sdbs_client_options){0});
    ON_PUT(.kind = kind, .delay_ms = 5000);
    start_rival(&other);

    sdbs_status status = add(1, NULL);
    join_rival(&other);
    return status;
}

TEST(a_lost_reply_is_resolved_while_its_token_is_listed)
{
    OK(add_behind(SDBS_MOCK_FAULT_TRUNCATE, LISTED_TOKENS - 1));
    assert_in_table("1A", "a=1 n=992");
    assert_int_equal(version_length(SHARD, "1A"), LISTED_TOKENS * TOKEN_LENGTH);
}

TEST(a_lost_request_is_resolved_while_its_base_is_listed)
{
    OK(add_behind(SDBS_MOCK_FAULT_500, LISTED_TOKENS - 1));
    assert_in_table("1A", "a=1 n=992");
}

TEST(a_token_that_has_left_the_list_is_uncertain)
{
    FAILS(add_behind(SDBS_MOCK_FAULT_TRUNCATE, LISTED_TOKENS), SDBS_ERR_UNCERTAIN, "100 times");
    assert_true(sdbs_error_may_have_applied(err));
    assert_in_table("1A", "a=1 n=1002");
}

TEST(a_delete_after_a_lost_reply_is_uncertain)
{
    FAILS(add_behind(SDBS_MOCK_FAULT_TRUNCATE, 0), SDBS_ERR_UNCERTAIN, "deleted");
    assert_stored(SHARD, "1A", "");
}

TEST(an_item_that_is_deleted_before_the_put_starts_from_nothing)
{
    rival other = {.after_requests = 1};

    prepare_updated((sdbs_client_options){0});
    ON_GET(.kind = SDBS_MOCK_FAULT_DELAY, .delay_ms = PAUSE_MS);
    start_rival(&other);
    assert_sum("1A", 5, 5);
    join_rival(&other);
    assert_in_table("1A", "n=5");
}

TEST(giving_up_is_uncertain_only_after_a_lost_attempt)
{
    prepare_updated((sdbs_client_options){.max_attempts = 3});
    ON_PUT(.kind = SDBS_MOCK_FAULT_503, .times = 3);
    FAILS(add(1, NULL), SDBS_ERR_THROTTLED, "");
    assert_false(sdbs_error_may_have_applied(err));
    ON_PUT(.kind = SDBS_MOCK_FAULT_500, .times = 3);
    FAILS(add(1, NULL), SDBS_ERR_UNCERTAIN, "InternalError");
    assert_true(sdbs_error_may_have_applied(err));
    assert_int_equal(count_requests("PutAttributes", SHARD), 6);

    ON_PUT(.kind = SDBS_MOCK_FAULT_500, .times = 3);
    FAILS(add(1, SDBS_CALL_OPTIONS(.settle = true)), SDBS_ERR_SERVICE, "InternalError");
    assert_false(sdbs_error_may_have_applied(err));
    assert_in_table("1A", "a=1 n=1");

    ON_PUT(.kind = SDBS_MOCK_FAULT_500, .times = 3);
    FAILS(sdbs_table_increment(NULL, table, "2A", "n", 1, NULL, &err), SDBS_ERR_SERVICE, "");
    assert_false(sdbs_error_may_have_applied(err)); /* only first versions were lost */
}

TEST(a_deadline_names_what_used_it_up)
{
    prepare_updated((sdbs_client_options){0});
    ON_PUT(.kind = SDBS_MOCK_FAULT_500, .times = 100);
    FAILS(add(1, SDBS_CALL_OPTIONS(.timeout_ms = 1000)), SDBS_ERR_UNCERTAIN, "InternalError");
    sdbs_mock_clear_script(mock);
    ON_PUT(.kind = SDBS_MOCK_FAULT_REPLY, .http_status = 409, .times = 100,
           .body = "<Response><Errors><Error><Code>ConditionalCheckFailed</Code></Error></Errors>"
                   "</Response>");
    FAILS(add(1, SDBS_CALL_OPTIONS(.timeout_ms = 1000)), SDBS_ERR_TIMEOUT, "conflicts");
    assert_false(sdbs_error_may_have_applied(err));
}

TEST(a_full_domain_is_a_clean_failure_unless_an_attempt_was_lost)
{
    prepare_updated((sdbs_client_options){0});
    fill_domain(SHARD);
    FAILS(add(1, NULL), SDBS_ERR_DOMAIN_FULL, "split");
    assert_false(sdbs_error_may_have_applied(err));
    assert_active("B");
    ON_PUT(.kind = SDBS_MOCK_FAULT_500);
    FAILS(add(1, NULL), SDBS_ERR_UNCERTAIN, "is full");
    assert_in_table("1A", "a=1 n=1");
}

TEST(a_failed_update_of_an_absent_item_leaves_no_version)
{
    prepare((sdbs_client_options){0});
    ON_PUT(.kind = SDBS_MOCK_FAULT_REPLY, .skip = 1, .http_status = 409, .body = FULL);
    FAILS(update("2A", &(script){0}), SDBS_ERR_DOMAIN_FULL, "full");
    assert_stored(SHARD, "2A", "");
}

TEST(the_version_takes_one_of_the_pairs)
{
    char values[SDBS_MAX_PAIRS][4];
    sdbs_attr pairs[SDBS_MAX_PAIRS];

    for (size_t i = 0; i < SDBS_MAX_PAIRS; i++) {
        snprintf(values[i], sizeof(values[i]), "%zu", i);
        pairs[i] = (sdbs_attr)SDBS_ATTR("a", values[i]);
    }
    prepare((sdbs_client_options){0});
    FAILS(update("2A", &(script){SDBS_OK, pairs, SDBS_MAX_PAIRS}), SDBS_ERR_TOO_MANY_PAIRS,
          "version");
    assert_stored(SHARD, "2A", "");
    OK(update("2A", &(script){SDBS_OK, pairs, SDBS_MAX_PAIRS - 1}));
    FAILS(update("2A", &(script){0}), SDBS_ERR_TOO_MANY_PAIRS, "version");
    OK(sdbs_table_put(table, "3A", pairs, SDBS_MAX_PAIRS, NULL, &err));
    FAILS(update("3A", &(script){SDBS_OK, pairs, 1}), SDBS_ERR_TOO_MANY_PAIRS, "version");
}

TEST(an_update_keeps_the_key_and_the_counter)
{
    const sdbs_attr other_key = SDBS_ATTR("user", "bob");
    sdbs_id id;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED_BY, .key = "user"});
    OK(sdbs_table_insert(&id, table, PAIR("user", "7"), NULL, &err));
    FAILS(update(id.text, &(script){SDBS_OK, &other_key, 1}), SDBS_ERR_INVALID, "key");
    FAILS(sdbs_table_increment(NULL, table, id.text, "user", 1, NULL, &err), SDBS_ERR_INVALID,
          "key");
    OK(sdbs_table_delete_item(table, id.text, NULL, &err));
    OK(update(id.text, &(script){0}));
    assert_in_table(id.text, "b=none user=7");
    FAILS(update("999999@7", &(script){0}), SDBS_ERR_BAD_ID, "collide");
    assert_int_equal(table_item_count(), 1);
}

TEST(an_update_keeps_a_unique_index)
{
    const sdbs_attr taken = SDBS_ATTR("a", "1");
    const sdbs_attr free_value = SDBS_ATTR("a", "2");
    sdbs_item *found = NULL;

    prepare((sdbs_client_options){0});
    OK(sdbs_table_create_index(table, "a", NULL, &err));
    FAILS(update("2A", &(script){SDBS_OK, &taken, 1}), SDBS_ERR_DUPLICATE, "");
    assert_string_equal(sdbs_error_holder(err), "1A");
    assert_false(sdbs_error_may_have_applied(err));
    assert_stored(SHARD, "2A", "");

    ON_PUT(.kind = SDBS_MOCK_FAULT_500, .skip = 1);
    OK(update("2A", &(script){SDBS_OK, &free_value, 1}));
    OK(sdbs_table_look_up(&found, table, "a", "2", NULL, &err));
    assert_string_equal(sdbs_item_name(found), "2A");
    assert_pairs(found, "a=2");
    sdbs_item_free(found);
    FAILS(sdbs_table_increment(NULL, table, "1A", "a", 1, NULL, &err), SDBS_ERR_DUPLICATE, "");
    assert_in_table("1A", "a=1");
}

TEST(the_version_is_hidden_and_reserved)
{
    const sdbs_attr version = SDBS_ATTR(SDBS_VERSION_ATTR, "x");
    const sdbs_batch_item batch = SDBS_BATCH_ITEM("1A", &version, 1);
    const char *const ids[] = {"1A", "2A"};
    sdbs_item *items[COUNT(ids)];

    prepare_updated((sdbs_client_options){0});
    FAILS(sdbs_table_put(table, "1A", &version, 1, NULL, &err), SDBS_ERR_INVALID, "reserved");
    FAILS(sdbs_table_insert_numbered(NULL, table, 5, &version, 1, NULL, &err), SDBS_ERR_INVALID,
          "reserved");
    FAILS(sdbs_table_delete_attrs(table, "1A", &version, 1, NULL, &err), SDBS_ERR_INVALID,
          "reserved");
    FAILS(sdbs_table_batch_put(table, &batch, 1, NULL, &err), SDBS_ERR_INVALID, "reserved");
    FAILS(sdbs_table_delete_item(table, "1A", SDBS_CALL_OPTIONS(.condition = &version), &err),
          SDBS_ERR_INVALID, "reserved");
    FAILS(sdbs_table_get(items, table, "1A",
                         SDBS_CALL_OPTIONS(.names = &version.name, .name_count = 1), &err),
          SDBS_ERR_NOT_FOUND, "");

    assert_sum("2A", 1, 1);
    OK(sdbs_table_delete_attrs(table, "2A", PAIR("n", NULL), NULL, &err));
    assert_int_equal(version_length(SHARD, "2A"), 2 * TOKEN_LENGTH);
    assert_in_table("2A", "");
    assert_answer(SDBS_QUERY("select * from " TABLE), SDBS_VERSION_ATTR, "-");
    OK(sdbs_table_get_many(items, table, ids, COUNT(ids), NULL, &err));
    assert_pairs(items[0], "a=1 n=1");
    assert_null(items[1]);
    sdbs_item_free(items[0]);
    OK(update("2A", &(script){0}));
    assert_in_table("2A", "b=none");
}

TEST(a_version_that_was_written_around_the_library_is_named)
{
    prepare_updated((sdbs_client_options){0});
    OK(sdbs_domain_put(client, SHARD, "1A", PAIR(SDBS_VERSION_ATTR, "0123456789"), NULL, &err));
    FAILS(add(1, NULL), SDBS_ERR_INVALID, "delete that attribute");
    assert_in_table("1A", "a=1 n=1");
    OK(sdbs_domain_put(client, SHARD, "2A", PAIR(SDBS_VERSION_ATTR, "7"), NULL, &err));
    FAILS(update("2A", &(script){0}), SDBS_ERR_INVALID, "delete that attribute");
    OK(sdbs_domain_delete_attrs(client, SHARD, "1A", PAIR(SDBS_VERSION_ATTR, NULL), NULL, &err));
    assert_sum("1A", 1, 2);
}

enum {
    THREADS = 8,
    EACH = 100,
    TOTAL = THREADS * EACH
};

typedef struct worker {
    unsigned pause_ms;
    int done;
    int64_t sums[EACH];
    sdbs_error *error;
} worker;

static void count_up(void *data)
{
    worker *self = data;

    while (self->done < EACH && sdbs_table_increment(&self->sums[self->done], table, "1A", "n", 1,
                                                     NULL, &self->error) == SDBS_OK) {
        self->done++;
        sleep_ms(self->pause_ms);
    }
}

/* Each increment must have given a sum of its own. */
static void count_up_in_threads(unsigned pause_ms, void (*meanwhile)(void))
{
    worker workers[THREADS] = {0};
    test_thread *threads[THREADS];
    bool seen[TOTAL + 1] = {false};

    for (size_t i = 0; i < THREADS; i++) {
        workers[i].pause_ms = pause_ms;
        threads[i] = start_thread(count_up, &workers[i]);
    }
    if (meanwhile)
        meanwhile();
    for (size_t i = 0; i < THREADS; i++)
        join_thread(threads[i]);
    for (size_t i = 0; i < THREADS; i++) {
        assert_string_equal(sdbs_error_message(workers[i].error), sdbs_error_message(NULL));
        for (size_t j = 0; j < EACH; j++) {
            assert_in_range(workers[i].sums[j], 1, TOTAL);
            assert_false(seen[workers[i].sums[j]]);
            seen[workers[i].sums[j]] = true;
        }
    }
    assert_in_table("1A", "a=1 n=800");
}

TEST(eight_hundred_increments_with_lost_replies_end_at_eight_hundred)
{
    size_t lost = 0;

    prepare((sdbs_client_options){0});
    set_mock("fault=drop-reply=0.04");
    count_up_in_threads(0, NULL);

    const sdbs_mock_log *log = read_log();
    for (size_t i = 0; i < log->count; i++)
        lost += log->requests[i]->fault == SDBS_MOCK_FAULT_DROP_REPLY &&
                log->requests[i]->http_status == 200 &&
                strcmp(log->requests[i]->action, "PutAttributes") == 0;
    assert_true(lost >= 10);
}

static void move_the_item(void)
{
    OK(sdbs_table_reshard(table, 4, NULL, &err));
}

TEST(increments_are_exact_across_a_migration_on_a_bad_day)
{
    sdbs_place before;
    sdbs_place after;

    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED});
    OK(sdbs_table_put(table, "1A", PAIR("a", "1"), NULL, &err));
    OK(sdbs_table_locate(&before, table, "1A", NULL, &err));
    set_mock("fault=drop-reply=0.02");
    set_mock("fault=503=0.02");
    set_mock("fault=500=0.01");
    set_mock("fault=late=0.01");
    count_up_in_threads(250, move_the_item);
    OK(sdbs_table_locate(&after, table, "1A", NULL, &err));
    assert_string_not_equal(before.domain, after.domain);
    assert_int_equal(version_length(after.domain, "1A"), LISTED_TOKENS * TOKEN_LENGTH);
}

static void expect_next_sum(sdbs_result *result, void *data)
{
    int64_t *last = data;

    assert_int_equal(result->status, SDBS_OK);
    assert_string_equal(result->id->text, "1A");
    assert_int_equal(result->sum, ++*last);
    assert_int_equal(result->cost.requests, 2);
}

static void keep_result(sdbs_result *result, void *data)
{
    *(sdbs_result *)data = (sdbs_result){result->status, .unsettled = result->unsettled};
}

TEST(a_loop_runs_the_updates_of_one_item_in_turn)
{
    sdbs_loop *loop = NULL;
    int64_t last = 1;
    script declines = {SDBS_DONE};
    sdbs_result declined = {0};
    char name[] = "n";

    prepare_updated((sdbs_client_options){0});
    OK(sdbs_loop_open(&loop, client, &err));
    for (int i = 0; i < 50; i++)
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_INCREMENT, .table = table, .item = "1A",
                                    .attr_name = name, .amount = 1),
                            expect_next_sum, &last, &err));
    name[0] = 'x';
    OK(sdbs_loop_submit(loop,
                        SDBS_OP(SDBS_OP_TABLE_UPDATE, .table = table, .item = "1A",
                                .update = follow_script, .update_data = &declines),
                        keep_result, &declined, &err));
    OK(sdbs_loop_run(loop, &err));
    sdbs_loop_close(loop);
    assert_int_equal(declined.status, SDBS_DONE);
    assert_int_equal(declines.calls, 1);
    assert_in_table("1A", "a=1 n=51");
}

TEST(a_cancelled_update_says_whether_it_was_sent)
{
    sdbs_loop *loop = NULL;
    sdbs_result results[2] = {0};

    prepare_updated((sdbs_client_options){0});
    ON_PUT(.kind = SDBS_MOCK_FAULT_DELAY, .delay_ms = 5000);
    OK(sdbs_loop_open(&loop, client, &err));
    for (size_t i = 0; i < COUNT(results); i++)
        OK(sdbs_loop_submit(loop,
                            SDBS_OP(SDBS_OP_TABLE_INCREMENT, .table = table, .item = "1A",
                                    .attr_name = "n", .amount = 1),
                            keep_result, &results[i], &err));
    while (count_requests("PutAttributes", SHARD) == 0 && sdbs_loop_pending(loop) > 0)
        OK(sdbs_loop_poll(loop, 10, &err));
    sdbs_loop_close(loop);
    assert_int_equal(results[0].status, SDBS_ERR_CANCELLED);
    assert_true(results[0].unsettled);
    assert_int_equal(results[1].status, SDBS_ERR_CANCELLED);
    assert_false(results[1].unsettled);
    assert_in_table("1A", "a=1 n=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(an_update_takes_four_requests_at_first_and_then_two),
        CASE(a_callback_that_declines_or_fails_writes_nothing),
        CASE(changes_replace_unless_they_are_to_add),
        CASE(bad_calls_are_refused),
        CASE(an_increment_keeps_the_form_of_its_number),
        CASE(an_increment_applies_once_whichever_request_meets_a_fault),
        CASE(a_first_version_is_never_sent_twice),
        CASE(a_late_attempt_does_not_apply_after_a_delete),
        CASE(an_update_that_loses_starts_over),
        CASE(a_lost_reply_is_resolved_while_its_token_is_listed),
        CASE(a_lost_request_is_resolved_while_its_base_is_listed),
        CASE(a_token_that_has_left_the_list_is_uncertain),
        CASE(a_delete_after_a_lost_reply_is_uncertain),
        CASE(an_item_that_is_deleted_before_the_put_starts_from_nothing),
        CASE(giving_up_is_uncertain_only_after_a_lost_attempt),
        CASE(a_deadline_names_what_used_it_up),
        CASE(a_full_domain_is_a_clean_failure_unless_an_attempt_was_lost),
        CASE(a_failed_update_of_an_absent_item_leaves_no_version),
        CASE(the_version_takes_one_of_the_pairs),
        CASE(an_update_keeps_the_key_and_the_counter),
        CASE(an_update_keeps_a_unique_index),
        CASE(the_version_is_hidden_and_reserved),
        CASE(a_version_that_was_written_around_the_library_is_named),
        CASE(eight_hundred_increments_with_lost_replies_end_at_eight_hundred),
        CASE(increments_are_exact_across_a_migration_on_a_bad_day),
        CASE(a_loop_runs_the_updates_of_one_item_in_turn),
        CASE(a_cancelled_update_says_whether_it_was_sent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
