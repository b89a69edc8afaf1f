/* Lack of memory while roles are found and assumed. */
#include "support/fake_sts.h"
#include "sweep.h"

static void open_with_roles(sdbs_client **out)
{
    WORKS(sdbs_client_open(
        out, SDBS_CLIENT_OPTIONS(.endpoint = sdbs_mock_url(mock), .profile = "p"), &err));
}

SWEEP(a_chain_of_roles)
{
    sdbs_client *opened = NULL;

    open_with_roles(&opened);
    WORKS(sdbs_domain_create(opened, DOMAIN, NULL, &err));
    WATCHED(sdbs_client_close(opened));
}

SWEEP(a_refusal)
{
    sdbs_client *opened = NULL;

    sts.code = "AccessDenied";
    sts.refusals = 2;
    open_with_roles(&opened);
    GIVES(sdbs_domain_create(opened, DOMAIN, NULL, &err), SDBS_ERR_CONFIG);
    WATCHED(sdbs_client_close(opened));
}

int main(void)
{
    const struct CMUnitTest tests[] = {CASE(a_chain_of_roles), CASE(a_refusal)};

    return cmocka_run_group_tests(tests, fake_sts_set_up, fake_sts_tear_down);
}
