/* A reply, and what goes wrong with it on its way out. */
#ifndef SDBS_MOCK_ANSWER_H
#define SDBS_MOCK_ANSWER_H

#include "common.h"
#include "server/reply.h"

typedef struct mock_answer {
    server_reply reply;
    sdbs_mock_fault_kind fault;
    int64_t date_ms;
} mock_answer;

/* Whether the connection is cut before any of the reply is sent. */
static inline bool answer_is_cut(const mock_answer *answer)
{
    return answer->fault == SDBS_MOCK_FAULT_DROP_REQUEST ||
           answer->fault == SDBS_MOCK_FAULT_DROP_REPLY || answer->fault == SDBS_MOCK_FAULT_LATE ||
           answer->reply.body.failed;
}

/* How much of the body is sent. A truncated reply's connection is cut after that. */
static inline size_t answer_sent_bytes(const mock_answer *answer)
{
    return answer->fault == SDBS_MOCK_FAULT_TRUNCATE ? answer->reply.body.length / 2
                                                     : answer->reply.body.length;
}

#endif
