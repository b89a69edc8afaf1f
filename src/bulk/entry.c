/* The writer's copy of one write. */
#include <stdlib.h>

#include "bulk/bulk.h"

enum {
    MAX_TAGGED_ID = 20 + SDBS_MAX_TAG_LETTERS
};

sdbs_status sdbs__entry_new(sdbs__entry **out, sdbs_bulk *bulk, const sdbs_op *op,
                            sdbs_error *error)
{
    sdbs__entry *entry = sdbs__list_is_empty(&bulk->spare_entries)
                             ? malloc(sizeof(*entry))
                             : sdbs__entry_at(sdbs__list_shift(&bulk->spare_entries));

    if (!entry)
        return SDBS__NO_MEMORY(error);
    *entry = (sdbs__entry){.bulk = bulk};

    sdbs_status status = sdbs__write_init(&entry->write, op,
                                          &(sdbs_call_options){.mode = bulk->options.mode}, error);
    if (status < 0) {
        sdbs__entry_free(entry);
        return status;
    }
    entry->takes_number = entry->write.needs_number;
    entry->bytes = sdbs__params_batch_item_bound(
        bulk->table->opened->kind == SDBS_TABLE_TAGGED ? MAX_TAGGED_ID : SDBS_MAX_TEXT_BYTES,
        entry->write.pairs);
    *out = entry;
    return SDBS_OK;
}

void sdbs__entry_accept(sdbs__entry *entry)
{
    sdbs_bulk *bulk = entry->bulk;
    bool waits_for_flush = bulk->options.linger_ms == 0 && !sdbs__bulk_is_on_loop(bulk);

    entry->index = bulk->accepted++;
    entry->lingers_until =
        waits_for_flush ? SDBS__NEVER : bulk->clock + SDBS__MS(bulk->options.linger_ms);
    bulk->loop->pending++;
    bulk->pending++;
    bulk->pending_bytes += entry->bytes;
}

void sdbs__entry_free(sdbs__entry *entry)
{
    sdbs__write_dispose(&entry->write);
    free(entry);
}
