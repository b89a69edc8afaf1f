#include "table/pulse.h"

#include "table/lease.h"

bool sdbs__pulse_note(sdbs__pulse *pulse, const sdbs__layout *layout,
                      const sdbs__catalog_call *call)
{
    uint64_t born = layout->split.branch.born;
    uint64_t beat = sdbs__catalog_take_beat(call);

    if (pulse->born != born || pulse->beat != beat)
        *pulse =
            (sdbs__pulse){born, beat, pulse->born == born ? pulse->changes + 1 : 0, sdbs__now()};
    pulse->read_at = call->request.sent_at;
    return pulse->read_at - pulse->unchanged_since >= 2 * sdbs__publish_time(layout);
}
