#include "faults.h"

#include <stdlib.h>

#include "actions.h"
#include "base/options.h"

typedef struct scripted {
    sdbs__link link;
    sdbs_mock_fault fault;
    char text[]; /* of the fault's strings */
} scripted;

static const char *const kind_names[] = {
    [SDBS_MOCK_FAULT_NONE] = "",
    [SDBS_MOCK_FAULT_500] = "500",
    [SDBS_MOCK_FAULT_503] = "503",
    [SDBS_MOCK_FAULT_DROP_REQUEST] = "drop-request",
    [SDBS_MOCK_FAULT_DROP_REPLY] = "drop-reply",
    [SDBS_MOCK_FAULT_TRUNCATE] = "truncate",
    [SDBS_MOCK_FAULT_LATE] = "late",
    [SDBS_MOCK_FAULT_REPLY] = "reply",
    [SDBS_MOCK_FAULT_DELAY] = "delay",
    [SDBS_MOCK_FAULT_SLOW] = "slow",
    [SDBS_MOCK_FAULT_THROTTLING] = "throttling",
    [SDBS_MOCK_FAULT_EXPIRED_TOKEN] = "expired-token",
};

const char *sdbs__mock_fault_name(sdbs_mock_fault_kind kind)
{
    return kind_names[kind];
}

sdbs_mock_fault_kind sdbs__mock_fault_named(server_text name)
{
    for (size_t kind = 0; kind < SDBS__COUNT(kind_names); kind++) {
        if (text_is(name, kind_names[kind]))
            return (sdbs_mock_fault_kind)kind;
    }
    return SDBS_MOCK_FAULT_NONE;
}

static bool check_fault(const sdbs_mock_fault *fault, sdbs_mock_error *error)
{
    if (fault->kind < SDBS_MOCK_FAULT_500 || (int)fault->kind > LAST_FAULT)
        return BAD_ARGUMENT(error, "the fault's kind is missing or unknown");
    if (fault->kind == SDBS_MOCK_FAULT_REPLY &&
        (fault->http_status < 200 || fault->http_status > 599))
        return BAD_ARGUMENT(error, "the fault's http_status must be from 200 to 599");
    if (fault->delay_ms > LONGEST_DELAY_MS)
        return BAD_ARGUMENT(error, "the fault's delay_ms must be at most %d", LONGEST_DELAY_MS);
    if (fault->action && !sdbs__server_action_named(&(server_action){0}, text_of(fault->action)))
        return BAD_ARGUMENT(error, "there is no action '%s'", EXCERPT(text_of(fault->action)));
    return true;
}

bool sdbs__mock_script_add(sdbs__link *script, const sdbs_mock_fault *given, sdbs_mock_error *error)
{
    sdbs_mock_fault fault;
    sdbs_error copy_error;

    if (sdbs__options_copy(&fault, sizeof(fault), given, &copy_error) != SDBS_OK)
        return BAD_ARGUMENT(error, "%s", copy_error.message);
    if (!check_fault(&fault, error))
        return false;

    const char **strings[] = {&fault.body, &fault.action, &fault.domain};
    scripted *added = malloc(sizeof(*added) + strings_size(strings, SDBS__COUNT(strings)));
    if (!added)
        return NO_MEMORY(error);
    strings_move(added->text, strings, SDBS__COUNT(strings));
    fault.times = SDBS__MAX(fault.times, 1);
    added->fault = fault;
    sdbs__list_append(script, &added->link);
    return true;
}

void sdbs__mock_script_clear(sdbs__link *script)
{
    while (!sdbs__list_is_empty(script))
        free(SDBS__OWNER(sdbs__list_shift(script), scripted, link));
}

static scripted *oldest_match(sdbs__link *script, const sdbs_mock_request *request)
{
    for (sdbs__link *link = script->next; link != script; link = link->next) {
        scripted *entry = SDBS__OWNER(link, scripted, link);

        if ((!entry->fault.action || strcmp(entry->fault.action, request->action) == 0) &&
            (!entry->fault.domain || strcmp(entry->fault.domain, request->domain) == 0))
            return entry;
    }
    return NULL;
}

static int64_t follow_script(mock_answer *answer, scripted *entry)
{
    sdbs_mock_fault *fault = &entry->fault;
    int64_t delay_ms = (int64_t)fault->delay_ms;

    if (fault->skip > 0) {
        fault->skip--;
        return 0;
    }
    answer->fault = fault->kind;
    if (fault->kind == SDBS_MOCK_FAULT_REPLY) {
        answer->reply.http_status = fault->http_status;
        sdbs__buffer_puts(&answer->reply.body, fault->body ? fault->body : "");
    }
    if (--fault->times == 0) {
        sdbs__list_remove(&entry->link);
        free(entry);
    }
    return delay_ms;
}

/* A number in [0, 1) from SplitMix64, which unlike libc's generators takes any 64-bit seed well. */
static double draw(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9E3779B97F4A7C15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (double)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

static int64_t follow_chance(mock_answer *answer, mock_settings *settings)
{
    double roll = draw(&settings->random.state);

    for (int kind = SDBS_MOCK_FAULT_500; kind <= LAST_FAULT; kind++) {
        roll -= settings->fault_chances[kind];
        if (roll < 0) {
            double delay_ms = draw(&settings->random.state) * (double)(settings->late_ms + 1);

            answer->fault = (sdbs_mock_fault_kind)kind;
            return kind == SDBS_MOCK_FAULT_LATE ? (int64_t)delay_ms : 0;
        }
    }
    return 0;
}

int64_t sdbs__mock_choose_fault(mock_answer *answer, sdbs__link *script, mock_settings *settings,
                                const sdbs_mock_request *request)
{
    scripted *entry = oldest_match(script, request);
    int64_t delay_ms = entry ? follow_script(answer, entry) : follow_chance(answer, settings);

    return delay_ms + (answer->fault == SDBS_MOCK_FAULT_SLOW ? settings->slow_ms : 0);
}
