/* Lack of memory in a check, which must neither blame the service nor leave its domain unsaid. */
#include <stdlib.h>

#include "sweep.h"

/* Sweeping all the probes takes some 20 s, so it is left to a long run. */
static bool is_long;

static bool insist(const sdbs_probe *probe, void *data)
{
    (void)data;
    if (probe->verdict != SDBS_VERDICT_HOLDS)
        fail_msg("%s: %s", probe->name, probe->detail);
    return is_long || strcmp(probe->name, "select-all") != 0;
}

SWEEP(check)
{
    uint64_t fault_count = 0;
    sdbs_names *names = NULL;

    RAN_OUT_OR(
        sdbs_client_check(&fault_count, client, SDBS_CHECK_OPTIONS(.on_probe = insist), &err),
        is_long ? SDBS_OK : SDBS_ERR_CANCELLED);
    assert_int_equal(fault_count, 0);

    /* With no memory at all, there is neither a delete nor a message to name the domain in. */
    const char *message = sdbs_error_message(err);
    bool may_be_left = strstr(message, "may be left") || strcmp(message, "out of memory") == 0;
    OK(sdbs_domain_list(&names, client, 0, NULL, NULL, &err));
    assert_true(sdbs_names_count(names) == 0 || may_be_left);
    sdbs_names_free(names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(check)};

    is_long = getenv("SDBS_LONG") != NULL;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
