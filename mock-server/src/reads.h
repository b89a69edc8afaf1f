/* What GetAttributes and Select share. */
#ifndef SDBS_MOCK_READS_H
#define SDBS_MOCK_READS_H

#include "actions.h"

/* The attributes that a read asks for. None means all. */
typedef struct mock_names {
    const mock_text *at;
    size_t count;
} mock_names;

/* The size of the attributes written for one item. */
typedef struct mock_tally {
    size_t distinct_names;
    size_t bytes;
} mock_tally;

mock_tally sdbs__mock_write_attributes(sdbs__buffer *xml, const mock_item *item, mock_names wanted);

/* The flag has already chosen the store, so here it needs only to be well formed. */
bool sdbs__mock_check_consistent_read(const mock_call *call);

#endif
