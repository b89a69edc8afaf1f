/* What the fragments of C in the documentation use without declaring. A fragment may shadow any. */
#ifndef SDBS_TESTS_DOC_CONTEXT_H
#define SDBS_TESTS_DOC_CONTEXT_H

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <sdbshard/mock.h>
#include <sdbshard/sdbshard.h>

extern sdbs_status status;
extern sdbs_error *err;
extern sdbs_client *client;
extern sdbs_table *table, *users, *posts;
extern sdbs_item *item;
extern sdbs_id id;
extern sdbs_cursor *cursor;
extern sdbs_loop *loop;
extern sdbs_bulk *bulk;

extern const char *city, *text, *ids[];
extern size_t count, text_length, body_length;

void run_my_test(const char *url);

#endif
