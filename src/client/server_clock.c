#include "client/server_clock.h"

/* Two clocks drift apart, so even the best sample is kept only this long. */
#define SAMPLE_LIFE SDBS__MS(60000)
#define SECOND SDBS__MS(1000)

void sdbs__server_clock_observe(sdbs__server_clock *clock, int64_t date, sdbs__time sent_at,
                                sdbs__time arrived_at)
{
    /* The date was cut to a second, at some moment between the sending and the arrival. */
    int64_t least = date * SECOND - arrived_at;
    int64_t most = (date + 1) * SECOND - sent_at;

    bool better = least >= clock->offset;
    bool clock_went_back = most < clock->offset;
    bool outdated = arrived_at - clock->sampled_at > SAMPLE_LIFE;
    bool starts_over = !clock->known || clock_went_back || outdated;
    bool clock_went_ahead = least > clock->most_offset;

    if (starts_over || clock_went_ahead || most < clock->most_offset)
        clock->most_offset = most;
    if (starts_over || better) {
        clock->known = true;
        clock->offset = least;
        clock->sampled_at = arrived_at;
    }
}

sdbs__time sdbs__server_clock_error(const sdbs__server_clock *clock)
{
    return clock->known ? clock->most_offset - clock->offset : SDBS__NEVER;
}

bool sdbs__server_clock_is_fresh(const sdbs__server_clock *clock, sdbs__time now)
{
    return clock->known && now - clock->sampled_at < 5 * SAMPLE_LIFE;
}
