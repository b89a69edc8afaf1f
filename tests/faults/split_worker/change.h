/*
 * Choosing writes.
 *
 * An item has a rank and two fields, which are written apart so that one write does not hide the
 * loss of another. Field "a" holds the token of the write that set it, and conditions test it.
 * Field "b" holds two values made from the token.
 */
#ifndef SPLIT_WORKER_CHANGE_H
#define SPLIT_WORKER_CHANGE_H

#include "lane.h"

/* Its pairs and options point into it, so it is never copied. */
typedef struct change {
    lane *lane;
    sdbs_op_kind kind;
    target target; /* an insert's has no ID */
    bool is_new;
    char token[TEXT_SIZE];
    char second_value[TEXT_SIZE + 1];
    char owner[TEXT_SIZE];
    char expected[TEXT_SIZE];
    sdbs_attr attrs[4];
    size_t attr_count;
    sdbs_attr condition;
    sdbs_call_options options;
} change;

/* An insert, a put, or a delete of a field or an item. Most are to the given item. */
change *change_at_random(lane *owner, const target *item);

/* A put or delete on condition that field "a" is still as in `seen`, which is NULL if absent. */
change *change_if_unchanged(lane *owner, const target *item, const sdbs_item *seen);

/* Makes some calls wait out their lost attempts, and some give up in mid-flight. */
void change_vary_patience(change *self);

/* Records the outcome, and frees the change. */
void change_finish(change *self, sdbs_status status, const sdbs_id *id, const sdbs_error *error);

#endif
