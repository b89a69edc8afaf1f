/* What GetAttributes and Select share. */
#ifndef SDBS_MOCK_READS_H
#define SDBS_MOCK_READS_H

#include "actions.h"

/* The attributes that a read asks for. None means all. */
typedef struct mock_names {
    const server_text *at;
    size_t count;
} mock_names;

/* The size of the attributes written for one item. */
typedef struct mock_tally {
    size_t distinct_names;
    size_t bytes;
} mock_tally;

mock_tally sdbs__mock_write_attributes(sdbs__buffer *xml, const mock_item *item, mock_names wanted);

#endif
