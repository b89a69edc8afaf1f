/*
 * What a client has learnt of whether one domain takes writes (H1). Requests report to it, and
 * table/failover.c acts on it. Each function takes sdbs__lock() for itself.
 */
#ifndef SDBS_CLIENT_HEALTH_H
#define SDBS_CLIENT_HEALTH_H

#include "os/os.h"

/* Zeroed is healthy. */
typedef struct sdbs__health {
    sdbs__time heard_at;      /* when its last reply came; a 503 counts, and a 500 does not */
    sdbs__time heard_sent_at; /* when the newest request that has had one was sent */
    sdbs__time latency;       /* of the last */
    sdbs__time silent_since;  /* when the first request after that reply was sent, or 0 */
    bool has_fault;           /* a later request than that has failed */

    unsigned throttles; /* in a row */
    sdbs__time throttled_since;

    sdbs__time full_until; /* it is full and could not be rotated out; 0 once it stores a put */

    sdbs__time probe_due;
    sdbs__time awaited_probe_due;
} sdbs__health;

typedef enum sdbs__answer {
    SDBS__ANSWER_STORED, /* a put succeeded */
    SDBS__ANSWER_OTHER,  /* any other success, or a refusal with a reason */
    SDBS__ANSWER_THROTTLED,
    SDBS__ANSWER_NONE /* a server fault, a stranger's reply, or no reply */
} sdbs__answer;

void sdbs__health_note_sent(sdbs__health *health, sdbs__time now);
void sdbs__health_note_answer(sdbs__health *health, sdbs__answer answer, sdbs__time sent_at,
                              sdbs__time now);

/* A copy that can be examined without the lock, by the next two functions. */
sdbs__health sdbs__health_read(const sdbs__health *health);

/* How long a reply may take before it is overdue. */
sdbs__time sdbs__health_patience(const sdbs__health *copy);

/* Whether its last request failed, a reply is long overdue, or it has given only 503s of late. */
bool sdbs__health_is_down(const sdbs__health *copy, sdbs__time now);

typedef enum sdbs__probe_turn {
    SDBS__PROBE_NOT_DUE,
    SDBS__PROBE_IN_PASSING,
    SDBS__PROBE_TO_THE_END /* a rare caller's loop would otherwise never run for long enough */
} sdbs__probe_turn;

/* Shares out the probes among the client's threads. */
sdbs__probe_turn sdbs__health_claim_probe(sdbs__health *health, sdbs__time now);

/* Inserts are to keep away until then, since the domain is full and could not be rotated out. */
void sdbs__health_note_full(sdbs__health *health, sdbs__time until);

/* Whether to try rotating it out. After a failure, one caller at a time gets `time_limit`. */
bool sdbs__health_claim_rotation(sdbs__health *health, sdbs__time now, sdbs__time time_limit);

#endif
