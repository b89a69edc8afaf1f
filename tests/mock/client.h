/* A server and a bare-bones client of it, sharing no code with the library or the mock. */
#ifndef SDBS_TESTS_MOCK_CLIENT_H
#define SDBS_TESTS_MOCK_CLIENT_H

#include <time.h>

#include <curl/curl.h>

#include "sdbshard/mock.h"

enum {
    CUT = -1,      /* no reply */
    TRUNCATED = -2 /* part of a reply */
};

typedef struct client {
    sdbs_mock *mock;
    CURL *curl;
    bool keep_alive;      /* off by default, since libcurl resends on a reused connection */
    bool expect_continue; /* send "Expect: 100-continue" */
    time_t expires;       /* 0 for an hour from now */
    char body[2048];      /* the start of the last reply */
    sdbs_mock_log *log;
} client;

/* cmocka fixtures: a fresh server with an empty domain "abc" and an empty log. */
int client_setup(void **state);
int client_teardown(void **state);

#define CLIENT_TEST(test) cmocka_unit_test_setup_teardown(test, client_setup, client_teardown)

/* Posts a form as it is. Returns the HTTP status, CUT or TRUNCATED. Any thread may call it. */
long post(client *c, const char *form);

/* Signs and posts a request. `params` are escaped "name=value" joined by "&", in any order. */
long call(client *c, const char *action, const char *params);

/* Sets attribute "a" of an item in "abc". */
long put(client *c, const char *item, const char *value);

bool has_item(client *c, const char *item);

/* A fresh copy of the log, valid until the next one. */
const sdbs_mock_log *read_log(client *c);

#endif
