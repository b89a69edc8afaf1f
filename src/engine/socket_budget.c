#include "engine/socket_budget.h"

#include "base/macros.h"

enum {
    LOWERED_FOR_MS = 5000
};

/* The child of a fork starts from nothing, since the loops that it inherits never give back. */
static void forget_parent(sdbs__socket_tally *tally, uint32_t *fork_count)
{
    if (*fork_count != sdbs__fork_count())
        *tally = (sdbs__socket_tally){0};
    *fork_count = sdbs__fork_count();
}

static void replace_part(sdbs__socket_claim *claim, sdbs__socket_tally part)
{
    sdbs__socket_tally *total = &claim->budget->total;

    forget_parent(total, &claim->budget->fork_count);
    forget_parent(&claim->part, &claim->fork_count);
    total->claimed += part.claimed - claim->part.claimed;
    total->open += part.open - claim->part.open;
    total->loops_in_use += part.loops_in_use - claim->part.loops_in_use;
    total->loops_short += part.loops_short - claim->part.loops_short;
    claim->part = part;
}

/* Once the process has run out of descriptors, the program needs some of ours for itself. */
static size_t ceiling(sdbs__socket_budget *budget, sdbs__socket_use use, sdbs__time now)
{
    if (use.ran_out_at > budget->ran_out_at) {
        budget->ran_out_at = use.ran_out_at;
        budget->lowered = (budget->total.open + use.open) / 4 * 3;
    }
    if (budget->ran_out_at == 0 || now >= budget->ran_out_at + SDBS__MS(LOWERED_FOR_MS))
        return budget->most;
    return SDBS__MIN(budget->lowered, budget->most);
}

static size_t connections_in(size_t sockets)
{
    return sockets - SDBS__MIN(sockets, SDBS__HTTP_OWN_SOCKETS);
}

sdbs__socket_grant sdbs__socket_claim_renew(sdbs__socket_claim *claim, sdbs__socket_need need,
                                            sdbs__time now)
{
    sdbs__socket_claim_drop(claim);

    const sdbs__socket_tally others = claim->budget->total;
    size_t most = ceiling(claim->budget, need.use, now);
    size_t spare = connections_in(most - SDBS__MIN(most, others.claimed + claim->for_wakes));
    size_t share = SDBS__MAX(connections_in(most / (others.loops_in_use + 1)), 1);
    size_t allowed = SDBS__MAX(others.loops_short > 0 ? SDBS__MIN(spare, share) : spare, 1);
    size_t wanted = need.in_flight + need.wants_another;
    sdbs__socket_grant grant = {need.wants_another && wanted <= allowed,
                                .is_short = wanted > spare && wanted <= share};

    /* A request to another endpoint cannot use an idle connection, so each might add one. */
    size_t in_flight = need.in_flight + grant.has_another;
    size_t hoped = SDBS__MIN(need.use.open + in_flight, SDBS__MIN(allowed, share));
    size_t claimed = SDBS__MAX(SDBS__MAX(need.use.open, in_flight), hoped);
    size_t own = SDBS__HTTP_OWN_SOCKETS + claim->for_wakes;

    replace_part(claim, (sdbs__socket_tally){claimed + own, need.use.open, .loops_in_use = 1,
                                             .loops_short = grant.is_short});
    grant.connections = SDBS__MAX(SDBS__MIN(claimed, allowed), 1);
    return grant;
}

void sdbs__socket_claim_rest(sdbs__socket_claim *claim)
{
    replace_part(claim, (sdbs__socket_tally){claim->part.claimed, claim->part.open});
}

void sdbs__socket_claim_drop(sdbs__socket_claim *claim)
{
    replace_part(claim, (sdbs__socket_tally){0});
}
