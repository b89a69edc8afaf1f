/* A mock server and a client for each test, and shorthands for what most tests do with them. */
#ifndef SDBS_TESTS_FIXTURE_H
#define SDBS_TESTS_FIXTURE_H

#include "sdbshard/mock.h"
#include "sdbshard/sdbshard.h"
#include "support/testing.h"

#define KEY "integration-key"
#define SECRET "secret/that+is=never-shown"
#define TOKEN "token/that+is=never-shown"

#define DOMAIN "abc" /* a plain domain, which exists from the start */
#define TABLE "usuarios"

enum {
    LEASE_MS = 2000,
    MARGIN_MS = 100
};

extern sdbs_mock *mock;
extern sdbs_client *client;
extern sdbs_table *table; /* NULL until create_table() */
extern sdbs_error *err;   /* pass &err to every call */

int fixture_set_up(void **state);
int fixture_tear_down(void **state);

#define TEST(name)                 \
    static void name##_body(void); \
    static void name(void **state) \
    {                              \
        (void)state;               \
        name##_body();             \
    }                              \
    static void name##_body(void)
#define CASE(name) cmocka_unit_test_setup_teardown(name, fixture_set_up, fixture_tear_down)

/* The arguments `attrs, attr_count`. */
#define ATTRS(...) (const sdbs_attr[]){__VA_ARGS__}, COUNT(((const sdbs_attr[]){__VA_ARGS__}))
#define PAIR(name, value) ATTRS(SDBS_ATTR(name, value))

/* A failure must have the status, say the phrase and hold no secret. `err` keeps it. */
void expect_status(sdbs_status status, sdbs_status wanted, const char *phrase, const char *file,
                   int line);
void forget_error(void);
#define FAILS(call, wanted, phrase) \
    (forget_error(), expect_status(call, wanted, phrase, __FILE__, __LINE__))
#define OK(call) FAILS(call, SDBS_OK, "")

/* Another client of the mock, with whatever the options leave unset filled in. */
sdbs_client *open_client(sdbs_client_options options);
void replace_client(sdbs_client_options options);

void set_mock(const char *setting);
void fill_domain(const char *domain);
#define SCRIPT(...) assert_true(sdbs_mock_script(mock, SDBS_MOCK_FAULT(__VA_ARGS__), NULL))

/* The requests logged so far, valid until the next call. */
const sdbs_mock_log *read_log(void);
size_t count_requests(const char *action, const char *domain); /* NULL matches any */
void wait_for_late_requests(void);

/* A test gets these from real_time.c or virtual_time.c, as its CMakeLists.txt chooses. */
typedef struct test_thread test_thread;
test_thread *start_thread(void (*run)(void *data), void *data);
void join_thread(test_thread *thread);
void sleep_ms(unsigned milliseconds);

/* Whether a busy machine can make any reply late. A hedge would then upset counts of requests. */
bool has_uneven_time(void);

/* Whether this thread is now doing the mock's work, and not the library's. */
bool is_serving(void);

/* These act on TABLE, which gets the shortest lease. */
void create_table(size_t domains);
void create_table_with(sdbs_table_options options);
sdbs_table *open_table(void);
sdbs_id insert(sdbs_table *into, const char *value); /* as the attribute "a" */
void assert_active(const char *tags);
uint64_t table_item_count(void);

/* An item's pairs as sorted text, such as "a=1 a=2 b=". An absent item is "". */
void assert_pairs(const sdbs_item *item, const char *wanted);
void assert_stored(const char *domain, const char *item, const char *wanted);
void assert_in_table(const char *id, const char *wanted);

/* A query's answer as words: the items' IDs or, if an attribute is named, its values. */
void append_item(char *text, size_t size, const sdbs_item *item, const char *attribute);
void assert_answer(const sdbs_query *query, const char *attribute, const char *wanted);

uint64_t domain_item_count(const char *domain);
bool domain_exists(const char *domain);

#endif
