#include "client/noise.h"

#include "base/macros.h"

/*
 * A client that shares a limit cannot tell its rivals from noise, since its own rate changes
 * little. So this is also about the share of 503s that such clients settle at.
 */
static const double least_when_paced = 0.075;
/* Pacing costs a caller more than retrying so few would. */
static const double least_when_unpaced = 0.15;
static const double margin = 1.5;
static const double memory = 0.9; /* what a round with no 503 leaves of the learned share */
static const double least_burst = 3;

bool sdbs__noise_excuses(sdbs__noise *noise, unsigned answers, unsigned throttled, bool is_paced)
{
    double least = is_paced ? least_when_paced : least_when_unpaced;
    double share = SDBS__MIN(SDBS__MAX(noise->share * margin, least), SDBS__MOST_NOISE);
    double allowance = share * answers;

    if (throttled == 0)
        noise->share *= memory;
    noise->excess = SDBS__MAX(noise->excess + throttled - allowance, 0);
    if (noise->excess < least_burst + allowance / 2)
        return true;
    noise->excess = 0;
    return false;
}
