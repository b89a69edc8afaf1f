/* Users' operations on plain domains. */
#ifndef SDBS_DOMAIN_DOMAIN_OP_H
#define SDBS_DOMAIN_DOMAIN_OP_H

#include "client/request.h"
#include "engine/operation.h"

/* What a guard sees of an operation. */
typedef struct sdbs__passage {
    sdbs__action action;
    sdbs_place place; /* for a select, the domain that it names */
    sdbs__time began_at;
    sdbs_names **names; /* where a listing's answer is */

    /* The guard sets these. */
    sdbs__fence fence; /* for a write */
    sdbs__time good_until;
} sdbs__passage;

/* How a higher layer, which knows of tables, carries out the option `outside_tables`. */
typedef struct sdbs__guard {
    /* Whether the request may be sent now. If it never may, `retry` finds the task failed. */
    bool (*admit)(sdbs__passage *passage, sdbs__task *task, sdbs__step *retry);
    /* Whether the task's outcome stands. If not, it starts a wait, and `next` finds the true one.
     */
    bool (*accept)(sdbs__passage *passage, sdbs__task *task, sdbs__step *next);
} sdbs__guard;

/* An sdbs__submit_fn for any of the SDBS_OP_DOMAIN_ kinds. The guard serves if the options ask. */
sdbs_status sdbs__domain_submit(sdbs_loop *loop, const sdbs_op *op, const sdbs__guard *guard,
                                sdbs__completion completion, sdbs_error *error);

sdbs_status sdbs__expression_check(const char *expression, sdbs_error *error);

#endif
