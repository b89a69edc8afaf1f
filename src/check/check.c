/* Running the probes of a check, and judging how each one ended. */
#include <stdio.h>

#include "base/options.h"
#include "check/scratch.h"
#include "client/client.h"

enum {
    MAX_DISTURBED_RUNS = 5,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_FIRST_SERVER_ERROR = 500
};

typedef struct check {
    sdbs__checker checker;
    size_t runs;
    uint64_t faults;
} check;

const char *sdbs_verdict_name(sdbs_verdict verdict)
{
    if (verdict == SDBS_VERDICT_HOLDS)
        return "holds";
    return verdict == SDBS_VERDICT_FAILS ? "fails" : "unknown";
}

/* After one of these, each further probe would only take as long to end the same way. */
static bool ends_the_check(const sdbs__checker *checker)
{
    const sdbs_error *error = &checker->task.error;

    switch (error->status) {
    case SDBS_ERR_AUTH:
        return !sdbs__is_denial(error);
    case SDBS_ERR_BAD_REPLY:
        return !checker->exists; /* or else the endpoint has shown that it is SimpleDB */
    case SDBS_ERR_NO_MEMORY:
    case SDBS_ERR_CONFIG:
    case SDBS_ERR_EXISTS:
    case SDBS_ERR_NETWORK:
    case SDBS_ERR_TLS:
    case SDBS_ERR_THROTTLED:
    case SDBS_ERR_TIMEOUT:
        return true;
    default:
        return error->http_status >= HTTP_FIRST_SERVER_ERROR;
    }
}

/* Whether the service refused the very thing that was tried, and not the keys or the account. */
static bool is_refusal(const sdbs_error *error)
{
    return (error->status == SDBS_ERR_INVALID || error->status == SDBS_ERR_SERVICE) &&
           *error->code && error->http_status != HTTP_REQUEST_TIMEOUT &&
           error->http_status < HTTP_FIRST_SERVER_ERROR;
}

static sdbs_status run_once(check *self, const sdbs__probe *probe)
{
    sdbs__checker *checker = &self->checker;

    snprintf(checker->item, sizeof(checker->item), "probe-%zu", ++self->runs);
    checker->uncertainty = (sdbs__uncertainty){0};
    checker->refuted = false;
    checker->detail[0] = '\0';
    checker->consequence = "";
    sdbs__task_clear_error(&checker->task);
    sdbs__task_renew(&checker->task, checker->options.timeout_ms);
    return probe->run(checker, probe->data);
}

/* A lost write can apply late, or fail its own retry's condition, so such a run refutes nothing. */
static sdbs_verdict run(check *self, const sdbs__probe *probe)
{
    sdbs__checker *checker = &self->checker;
    sdbs__task *task = &checker->task;
    size_t disturbed_runs = 0;

    for (size_t tries = 1; run_once(self, probe) < 0; tries++) {
        if (task->error.status == SDBS_ERR_NO_SUCH_DOMAIN && sdbs__now() < checker->appears_by) {
            sdbs__task_renew(task, checker->options.timeout_ms);
            sdbs__task_back_off(task, tries, SDBS__AWAITED);
            sdbs__await(task); /* the next run says more than a deadline would */
        } else if (!checker->refuted) {
            return is_refusal(&task->error) ? SDBS_VERDICT_FAILS : SDBS_VERDICT_UNKNOWN;
        } else if (!checker->uncertainty.may_have_applied) {
            return SDBS_VERDICT_FAILS;
        } else if (++disturbed_runs == MAX_DISTURBED_RUNS) {
            sdbs__error_reword(&task->error, SDBS_ERR_UNCERTAIN,
                               "each try lost the reply to a write, which may be why %s",
                               task->error.message);
            return SDBS_VERDICT_UNKNOWN;
        }
    }
    return SDBS_VERDICT_HOLDS;
}

/* The strings are the checker's, and last until the next probe. */
static sdbs_probe judge(check *self, const sdbs__probe *probe, bool needs_domain)
{
    sdbs__checker *checker = &self->checker;
    sdbs_probe result = {probe->name, SDBS_VERDICT_UNKNOWN, probe->assumption,
                         checker->task.error.message, ""};

    if (needs_domain && !checker->exists)
        sdbs__checker_skip(checker, "there is no scratch domain");
    else
        result.verdict = run(self, probe);

    if (result.verdict == SDBS_VERDICT_HOLDS) {
        result.detail = checker->detail;
        result.consequence = checker->consequence;
    } else if (result.verdict == SDBS_VERDICT_FAILS) {
        result.consequence = probe->consequence;
    }
    return result;
}

static sdbs_status run_all(check *self, const sdbs__probe *probes, bool need_domain)
{
    const sdbs_check_options *options = &self->checker.options;
    sdbs_error *error = &self->checker.task.error;

    for (const sdbs__probe *probe = probes; probe->name; probe++) {
        const sdbs_probe result = judge(self, probe, need_domain);

        if (result.verdict == SDBS_VERDICT_UNKNOWN && ends_the_check(&self->checker)) {
            sdbs__error_reword(error, error->status, "the check ended at probe %s: %s", probe->name,
                               error->message);
            return error->status;
        }
        self->faults += result.verdict != SDBS_VERDICT_HOLDS;
        if (options->on_probe && !options->on_probe(&result, options->data))
            return SDBS__FAIL(error, SDBS_ERR_CANCELLED, "the check was stopped");
    }
    sdbs__task_clear_error(&self->checker.task);
    return SDBS_OK;
}

static sdbs_status probe_and_tidy_up(check *self)
{
    sdbs_error *error = &self->checker.task.error;

    if (run_all(self, sdbs__action_probes, false) == SDBS_OK &&
        run_all(self, sdbs__select_probes, true) == SDBS_OK &&
        run_all(self, sdbs__item_probes, true) == SDBS_OK)
        run_all(self, sdbs__expiry_probes, true);

    /* A domain that is left behind matters more than why the check ended. */
    const sdbs_error outcome = *error;
    if (sdbs__scratch_delete(&self->checker) == SDBS_OK)
        *error = outcome;
    return error->status;
}

sdbs_status sdbs_client_check(uint64_t *fault_count, sdbs_client *client,
                              const sdbs_check_options *options, sdbs_error **err)
{
    check self = {0};
    sdbs__checker *checker = &self.checker;
    sdbs__task *task = &checker->task;

    if (!fault_count || !client)
        return sdbs__report_null_argument(err);

    sdbs_status status =
        sdbs__options_copy(&checker->options, sizeof(checker->options), options, &task->error);
    if (status == SDBS_OK)
        status = sdbs__blocking_begin(task, client, checker->options.timeout_ms);
    if (status == SDBS_OK)
        status = sdbs__scratch_name(checker);
    if (status == SDBS_OK)
        status = probe_and_tidy_up(&self);
    *fault_count = self.faults;
    return sdbs__blocking_end(task, status, err);
}
