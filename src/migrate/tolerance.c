#include "migrate/tolerance.h"

#include <inttypes.h>
#include <string.h>

#include "domain/actions.h"

enum {
    SAMPLING_MS = 1000,
    SAMPLE_EVERY_MS = 20,
    REFINEMENTS = 4,
    ADVISED_SLACK_MS = 1000 /* for the service to commit */
};

typedef enum probe_result {
    TAKEN,
    REFUSED,
    FAILED
} probe_result;

/* An `expires_at` of 0 makes a plain read. */
static probe_result read_once(sdbs__task *task, const sdbs_place *place, sdbs__time expires_at,
                              bool *was_delayed)
{
    sdbs__attempts attempts = {0};
    sdbs_item *item = NULL;

    sdbs__get_attributes(&item, task, place,
                         &(sdbs__get){"clock", strlen("clock"), .fence = {expires_at, SDBS__NEVER},
                                      .attempts = &attempts},
                         SDBS__AWAITED);
    sdbs__await_unless(task, SDBS_ERR_NO_SUCH_DOMAIN);
    sdbs_item_free(item);
    *was_delayed = attempts.failed > 1;
    if (sdbs__task_catch(task, SDBS__LEASE_EXPIRED))
        return REFUSED;
    return sdbs__task_failed(task) ? FAILED : TAKEN;
}

/* A Date header has whole seconds, so the clock is known closely only once it was seen to tick. */
static sdbs_status learn_clock(sdbs__task *task, const sdbs_place *place)
{
    sdbs__time end = 0;
    bool ignored = false;

    while (read_once(task, place, 0, &ignored) != FAILED && (!end || sdbs__now() < end)) {
        end = end ? end : sdbs__now() + SDBS__MS(SAMPLING_MS);
        sdbs__task_sleep(task, sdbs__now() + SDBS__MS(SAMPLE_EVERY_MS), SDBS__AWAITED);
        if (sdbs__await(task) < 0)
            break;
    }
    return task->error.status;
}

/* A refusal counts only on the first attempt: a retry is later than it was meant to be. */
static probe_result read_late(sdbs__task *task, const sdbs_place *place, uint64_t late_ms)
{
    bool was_delayed = false;
    probe_result outcome;

    do {
        outcome = read_once(task, place, sdbs__now() - SDBS__MS(late_ms), &was_delayed);
    } while (outcome == REFUSED && was_delayed);
    return outcome;
}

/* The least lateness found to be refused, given one that is taken; 0 if there is none. */
static uint64_t measure(sdbs__task *task, const sdbs_place *place, uint64_t taken_ms)
{
    uint64_t refused_ms = 2 * taken_ms + 1;

    for (; read_late(task, place, refused_ms) == TAKEN; refused_ms *= 2) {
        taken_ms = refused_ms;
        if (taken_ms > SDBS__MAX_WAIT_MS)
            return 0;
    }
    for (int i = 0; i < REFINEMENTS && !sdbs__task_failed(task); i++) {
        uint64_t middle = (taken_ms + refused_ms) / 2;

        *(read_late(task, place, middle) == TAKEN ? &taken_ms : &refused_ms) = middle;
    }
    return refused_ms;
}

sdbs_status sdbs__tolerance_check(sdbs__task *task, const sdbs__layout *layout,
                                  const sdbs_place *place)
{
    const char *where = *place->location ? place->location : "the endpoint";
    uint64_t allowed_ms = (uint64_t)layout->margin_ms * 9 / 10;

    if (learn_clock(task, place) < 0 || read_late(task, place, allowed_ms) != TAKEN)
        return task->error.status;

    uint64_t tolerance_ms = measure(task, place, allowed_ms);
    uint64_t advised_ms = (tolerance_ms * 10 / 9 / 100 + 1) * 100 + ADVISED_SLACK_MS;
    if (sdbs__task_failed(task))
        return task->error.status;
    if (tolerance_ms == 0 || advised_ms > SDBS__MAX_WAIT_MS)
        return SDBS__FAIL(&task->error, SDBS_ERR_MARGIN,
                          "%s takes requests long after their Expires, so no margin can make a "
                          "split there safe",
                          where);
    return SDBS__FAIL(&task->error, SDBS_ERR_MARGIN,
                      "%s takes requests up to about %" PRIu64 " ms after their Expires, which the "
                      "table's margin of %" PRIu32
                      " ms does not cover; raise it with: sdbshard set "
                      "%s --margin-ms %" PRIu64,
                      where, tolerance_ms, layout->margin_ms, layout->table, advised_ms);
}
