#include "matching/pass.h"

#include <inttypes.h>

#include "base/text.h"

void sdbs__pass_fail(sdbs__pass *pass, const sdbs_error *error)
{
    pass->is_in_doubt = pass->is_in_doubt || error->may_have_applied;
    if (!sdbs__pass_failed(pass))
        pass->failure = *error;
}

bool sdbs__pass_check(sdbs__pass *pass, sdbs_status status, sdbs_error **err)
{
    if (status >= 0)
        return true;
    sdbs__pass_fail(pass, *err);
    sdbs_error_free(*err);
    *err = NULL;
    return false;
}

void sdbs__pass_note_written(sdbs__pass *pass, const char *id)
{
    pass->totals.written++;
    if (pass->given.on_written)
        pass->given.on_written(id, pass->given.data);
}

void sdbs__pass_note_refused(sdbs__pass *pass, const char *id, const char *reason)
{
    if (pass->totals.refused++ == 0)
        sdbs__error_set(&pass->refusal, SDBS_ERR_CONDITION, "\"%s\", as %s",
                        sdbs__excerpt(id, SDBS_NUL_TERMINATED).text, reason);
}

sdbs_status sdbs__pass_conclude(sdbs__pass *pass)
{
    const sdbs_matching_totals *totals = &pass->totals;

    if (!sdbs__pass_failed(pass) && totals->refused > 0)
        sdbs__error_set(&pass->failure, SDBS_ERR_CONDITION,
                        "%" PRIu64 " of the matching items cannot be written safely, such as %s",
                        totals->refused, pass->refusal.message);
    pass->failure.may_have_applied =
        pass->is_in_doubt || (totals->written > 0 && !pass->given.dry_run);
    return pass->failure.status;
}
