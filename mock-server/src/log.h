/* The request log, which forgets its oldest entries to stay within its bounds. */
#ifndef SDBS_MOCK_LOG_H
#define SDBS_MOCK_LOG_H

#include "base/list.h"
#include "common.h"
#include "server/reply.h"

typedef struct mock_log {
    sdbs__link entries; /* oldest first */
    size_t count;
    size_t bytes;
} mock_log;

void sdbs__mock_log_init(mock_log *log);
void sdbs__mock_log_clear(mock_log *log);

/* Adds a copy, or nothing for lack of memory. */
void sdbs__mock_log_add(mock_log *log, uint64_t request_id, const sdbs_mock_request *request);

/* Records how a late request ended, if its entry is still there. */
void sdbs__mock_log_late_outcome(mock_log *log, const server_reply *reply);

/* NULL for lack of memory. */
sdbs_mock_log *sdbs__mock_log_copy(const mock_log *log);

#endif
