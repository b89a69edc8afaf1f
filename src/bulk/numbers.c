/* Numbering inserts as they come, and not as they leave, keeps the numbers in the caller's order.
 */
#include "bulk/bulk.h"

#define LEASE_CHECK_EVERY SDBS__MS(1)

static bool check_lease(sdbs_bulk *bulk, sdbs__task *task, sdbs__step *retry)
{
    sdbs__lease lease = {0};

    if (bulk->clock < bulk->lease_check_due)
        return true;
    if (!sdbs__lease_take(&lease, task, bulk->table, 0, retry))
        return false;
    sdbs__lease_release(&lease);
    bulk->lease_check_due = bulk->clock + LEASE_CHECK_EVERY;
    return true;
}

/* An insert may take any number, so it need not wait for a slow domain while others have room. */
sdbs__numbering sdbs__number_insert(sdbs__entry *insert, sdbs__task *task, sdbs__step *retry)
{
    sdbs_bulk *bulk = insert->bulk;
    sdbs__write *write = &insert->write;

    for (;;) {
        if (write->needs_number &&
            !(check_lease(bulk, task, retry) &&
              sdbs__write_take_number(write, task, bulk->table, SDBS__BULK_BLOCK, retry)))
            return SDBS__WAITS_FOR_CATALOG;

        sdbs__room room = bulk->table->opened->kind == SDBS_TABLE_TAGGED
                              ? sdbs__queues_room_for(insert, bulk->skips)
                              : SDBS__ROOM_HERE;
        if (room != SDBS__ROOM_ELSEWHERE) {
            bulk->skips = 0;
            return room == SDBS__ROOM_HERE ? SDBS__NUMBERED : SDBS__WAITS_FOR_ROOM;
        }
        bulk->skips++;
        write->needs_number = true;
    }
}
