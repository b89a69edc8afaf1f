/* Deciding what goes wrong with a request: the script first, then chance. */
#ifndef SDBS_MOCK_FAULTS_H
#define SDBS_MOCK_FAULTS_H

#include "answer.h"
#include "base/list.h"
#include "settings.h"

#define RANDOM_FAULT_NAMES \
    "500, 503, drop-request, drop-reply, truncate, late, slow, throttling or expired-token"
#define SCRIPTED_FAULT_NAMES "reply, delay, " RANDOM_FAULT_NAMES

/* The other kinds mean nothing without the fields of a script's entry. */
static inline bool fault_can_be_random(int kind)
{
    return kind != SDBS_MOCK_FAULT_NONE && kind != SDBS_MOCK_FAULT_REPLY &&
           kind != SDBS_MOCK_FAULT_DELAY;
}

/* A static string; "" for SDBS_MOCK_FAULT_NONE. */
const char *sdbs__mock_fault_name(sdbs_mock_fault_kind kind);

/* SDBS_MOCK_FAULT_NONE if no kind has that name. */
sdbs_mock_fault_kind sdbs__mock_fault_named(server_text name);

/* Checks a caller's fault and appends a copy to the script. */
bool sdbs__mock_script_add(sdbs__link *script, const sdbs_mock_fault *given,
                           sdbs_mock_error *error);
void sdbs__mock_script_clear(sdbs__link *script);

/*
 * Sets the answer's `fault`, and for SDBS_MOCK_FAULT_REPLY its status and body too. Returns the
 * delay in milliseconds: of the request for SDBS_MOCK_FAULT_LATE, and otherwise of the reply.
 */
int64_t sdbs__mock_choose_fault(mock_answer *answer, sdbs__link *script, mock_settings *settings,
                                const sdbs_mock_request *request);

#endif
