/* The passes over whole sources: checking their names, copying them, and deleting old copies. */
#include "base/text.h"
#include "migrate/batch_writer.h"
#include "migrate/scan.h"

static sdbs_status refuse_strays(sdbs__migrator *self, const sdbs__scan *scan)
{
    const char *domain = scan->origin->place.domain;
    const sdbs_item *stray = sdbs__scan_find_stray(scan);
    sdbs_id id;

    if (!stray)
        return SDBS_OK;

    const sdbs__shard *owner =
        sdbs__shard_of_name(&id, self->plan, stray->name, stray->name_length);
    if (!owner)
        return SDBS__FAIL(
            &self->task.error, SDBS_ERR_BAD_ID,
            "domain %s holds \"%s\", which is no ID of the table and would be "
            "left behind; store it elsewhere and delete it first, with \"sdbshard domain get\" and "
            "\"sdbshard domain delete DOMAIN --item NAME --yes --force\"",
            domain, sdbs__excerpt(stray->name, stray->name_length).text);
    return SDBS__FAIL(&self->task.error, SDBS_ERR_BAD_ID,
                      "domain %s holds \"%s\", which belongs in %s and would be left "
                      "behind; first run: sdbshard verify %s --repair",
                      domain, sdbs__excerpt(stray->name, stray->name_length).text,
                      owner->place.domain, self->plan->table);
}

sdbs_status sdbs__check_names(sdbs__migrator *self)
{
    sdbs__scan scan = {self};
    sdbs_status status = SDBS_OK;

    sdbs__migrator_announce(self, "checking the items' names", self->source_items);
    for (size_t i = 0; i < sdbs__map_shard_count(&self->plan->migration.sources); i++) {
        const sdbs__shard *source = sdbs__migrator_source(self, i);

        if (sdbs__migrator_empties(self, source))
            sdbs__scan_add(&scan, &source->place, source);
    }
    while (status == SDBS_OK && (status = sdbs__scan_next(&scan)) == SDBS_OK)
        status = refuse_strays(self, &scan);
    return sdbs__scan_end(&scan, status);
}

/* Hands the page's moving items to the writer, for their destinations or else for their source. */
static sdbs_status write_moving_items(sdbs__batch_writer *writer, sdbs__scan *scan)
{
    const sdbs__layout *plan = writer->migrator->plan;
    const sdbs__map *destinations = &plan->migration.destinations;
    sdbs_item **items = (sdbs_item **)(void *)scan->page.items.data;
    sdbs_status status = SDBS_OK;

    for (size_t i = 0; i < sdbs_page_count(&scan->page) && status == SDBS_OK; i++) {
        const sdbs__map_entry *entry =
            sdbs__map_find_item(destinations, plan, scan->origin, items[i]);

        if (!entry)
            continue;
        status = sdbs__batch_writer_add(
            writer, writer->domains == destinations ? entry->shard : scan->origin->index, items[i]);
        items[i] = NULL;
    }
    return status;
}

static sdbs_status write_all(sdbs__batch_writer *writer, sdbs__scan *scan)
{
    sdbs_status status = SDBS_OK;

    while (status == SDBS_OK && (status = sdbs__scan_next(scan)) == SDBS_OK &&
           (status = refuse_strays(writer->migrator, scan)) == SDBS_OK)
        status = write_moving_items(writer, scan);
    if (sdbs__scan_end(scan, status) == SDBS_OK)
        status = sdbs__batch_writer_flush(writer);
    sdbs__batch_writer_close(writer);
    return status;
}

sdbs_status sdbs__copy(sdbs__migrator *self)
{
    const sdbs__migration *migration = &self->plan->migration;
    sdbs__batch_writer writer = {self, &migration->destinations, SDBS__BATCH_PUT_ATTRIBUTES};
    sdbs__scan scan = {self, .reads_pairs = true};

    sdbs__migrator_announce(self, "copying items", self->source_items);
    sdbs__scan_add_sources(&scan);
    return write_all(&writer, &scan);
}

sdbs_status sdbs__purge(sdbs__migrator *self, const sdbs__shard *source)
{
    sdbs__batch_writer writer = {self, &self->plan->map, SDBS__BATCH_DELETE_ATTRIBUTES,
                                 .is_gentle = true};
    sdbs__scan scan = {self};
    sdbs_domain_info size = {0};

    sdbs__domain_metadata(&size, &self->task, &source->place, SDBS__AWAITED);
    if (sdbs__await(&self->task) < 0)
        return self->task.error.status;
    sdbs__migrator_announce(self, "deleting the old copies", size.item_count);
    sdbs__scan_add(&scan, &source->place, source);
    return write_all(&writer, &scan);
}
