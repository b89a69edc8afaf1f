#include "table/pulse.h"

#include "table/lease.h"

bool sdbs__pulse_note(sdbs__pulse *pulse, const sdbs__layout *layout,
                      const sdbs__catalog_call *call)
{
    uint64_t split_id = layout->split.branch.split_id;
    uint64_t beat = sdbs__catalog_take_beat(call);

    if (pulse->split_id != split_id || pulse->beat != beat)
        *pulse = (sdbs__pulse){split_id, beat, pulse->split_id == split_id ? pulse->changes + 1 : 0,
                               sdbs__now()};
    pulse->read_at = call->request.sent_at;
    return pulse->read_at - pulse->unchanged_since >= 2 * sdbs__publish_time(layout);
}
