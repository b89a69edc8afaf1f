/* A user's write to a table, or batch of writes, from its start to its callback. */
#ifndef SDBS_TABLE_WRITE_OP_H
#define SDBS_TABLE_WRITE_OP_H

#include "engine/operation.h"
#include "table/write.h"

typedef struct sdbs__write_op {
    sdbs__operation operation;
    sdbs_table *table;
    size_t settled;     /* how many of the writes it has waited for */
    sdbs_error outcome; /* kept while settling */
    size_t count;
    sdbs__write writes[];
} sdbs__write_op;

/* Its writes are zeroed, for the caller to fill in. NULL for lack of memory. */
sdbs__write_op *sdbs__write_op_new(sdbs_table *table, size_t count);

/* For one that has not been started. */
void sdbs__write_op_free(sdbs__write_op *self);

/* It frees itself after the callback. */
void sdbs__write_op_start(sdbs__write_op *self, sdbs_loop *loop, uint32_t timeout_ms,
                          sdbs__completion completion);

#endif
