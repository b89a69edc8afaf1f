/* Checking an index. If each value's claim names its item, no two items can share a value. */
#include "admin/index_health.h"
#include "admin/index_table.h"
#include "admin/status.h"
#include "admin/value_scan.h"
#include "base/text.h"

typedef struct index_verifier {
    const sdbs__index_visit *visit;
    const sdbs__index *index;
    const sdbs_verify_options *options;
    sdbs__value_scan scan;
} index_verifier;

static void report(const index_verifier *self, sdbs_finding_kind kind,
                   const sdbs__item_value *value, const char *verdict, const char *subject)
{
    const sdbs__layout *layout = sdbs__status_layout(self->visit->info);
    sdbs_id ignored;
    const sdbs__shard *shard =
        sdbs__shard_of_name(&ignored, layout, value->id.text, value->id.length);

    sdbs__findings_add(self->visit->findings, kind, shard ? shard->place.domain : "",
                       "item %s has \"%s\" as its \"%s\", %s%s",
                       sdbs__excerpt(value->id.text, value->id.length).text,
                       sdbs__excerpt(value->pair->value, value->pair->value_length).text,
                       sdbs__excerpt(self->index->link.attribute, SDBS_NUL_TERMINATED).text,
                       verdict, subject);
}

static void report_duplicate(const index_verifier *self, const sdbs__item_value *value)
{
    report(self, SDBS_FINDING_DUPLICATE, value,
           "which is unique; change either it or the item that holds the value, ",
           sdbs__excerpt(value->holder.text, value->holder.length).text);
}

/* A repair claims one value at a time, in the first place of the batch, which is done with. */
static sdbs_status repair(index_verifier *self, const sdbs__item_value *value)
{
    sdbs__value_scan *scan = &self->scan;
    const sdbs__item_value repaired = *value;

    scan->values[0] = repaired;
    scan->count = 1;
    if (sdbs__value_scan_claim(scan) < 0)
        return scan->task->error.status;
    if (scan->count > 0)
        report_duplicate(self, &scan->values[0]);
    else
        report(self, SDBS_FINDING_REPAIR, &repaired, "which is now in the index", "");
    return SDBS_OK;
}

static sdbs_status handle_fault(index_verifier *self, const sdbs__item_value *value)
{
    bool is_shared = false;

    if (self->options->repair && !self->options->dry_run)
        return repair(self, value);
    if (sdbs__value_scan_is_shared(&is_shared, &self->scan, value) < 0)
        return self->scan.task->error.status;
    if (is_shared)
        report_duplicate(self, value);
    else
        report(self, SDBS_FINDING_UNCLAIMED, value,
               "which the index lacks; add it with: sdbshard verify --repair ",
               self->visit->info->name);
    return SDBS_OK;
}

/* Writers stop claiming once the index is being dropped, which is no fault. */
static sdbs_status check_values(index_verifier *self)
{
    sdbs__value_scan *scan = &self->scan;
    bool is_kept = true;

    while (is_kept && !sdbs__task_failed(scan->task) && sdbs__value_scan_next(scan) == SDBS_OK &&
           sdbs__value_scan_check(scan) == SDBS_OK) {
        size_t count = scan->count;

        if (count > 0)
            sdbs__index_is_still_kept(&is_kept, self->visit, self->index);
        for (size_t i = 0; is_kept && i < count && !sdbs__task_failed(scan->task); i++)
            handle_fault(self, &scan->values[i]);
    }
    return scan->task->error.status;
}

static sdbs_status check_table(const index_verifier *self)
{
    const sdbs__index_visit *visit = self->visit;
    sdbs_table *claims = NULL;
    sdbs_error *error = NULL;
    uint64_t fault_count = 0;

    sdbs__task_renew(visit->task, visit->timeout_ms);
    if (sdbs__index_table_open(&claims, visit->task, visit->table, self->index) < 0)
        return visit->task->error.status;
    if (!claims)
        return SDBS__FAIL(&visit->task->error, SDBS_ERR_NO_SUCH_TABLE, "its table is gone");
    sdbs_table_verify(&fault_count, claims,
                      SDBS_VERIFY_OPTIONS(.timeout_ms = visit->timeout_ms,
                                          .on_finding = self->options->on_finding,
                                          .data = self->options->data),
                      &error);
    visit->findings->fault_count += fault_count;
    sdbs_table_close(claims);
    return sdbs__take_error(visit->task, error);
}

static sdbs_status report_if_lost(const index_verifier *self)
{
    const sdbs__index_visit *visit = self->visit;
    const sdbs_error cause = visit->task->error;
    bool is_kept = false;

    sdbs__task_clear_error(visit->task);
    if (sdbs__index_is_still_kept(&is_kept, visit, self->index) == SDBS_OK && is_kept)
        sdbs__findings_add(
            visit->findings, SDBS_FINDING_MISSING, visit->table->client->catalog.domain,
            "the index on \"%s\" is lost or damaged, so drop it and make it again: %s",
            sdbs__excerpt(self->index->link.attribute, SDBS_NUL_TERMINATED).text, cause.message);
    return visit->task->error.status;
}

sdbs_status sdbs__verify_index(const sdbs__index_visit *visit, const sdbs__index *index,
                               const sdbs_verify_options *options)
{
    sdbs__task *task = visit->task;
    index_verifier self = {visit, index, options, {task, visit->table, index, visit->timeout_ms}};

    if (index->state != SDBS__INDEX_READY) {
        sdbs__report_unready_index(visit, index);
        return SDBS_OK;
    }
    /* A domain that is missing or out of reach has been reported, and a scan needs them all. */
    if (check_table(&self) == SDBS_OK && !sdbs__status_first_error(visit->info))
        check_values(&self);
    sdbs__value_scan_dispose(&self.scan);
    sdbs__task_catch(task, SDBS_ERR_NO_SUCH_DOMAIN);
    sdbs__task_catch(task, SDBS__LEASE_EXPIRED);
    if (task->error.status == SDBS_ERR_NO_SUCH_TABLE || task->error.status == SDBS_ERR_BAD_LAYOUT)
        return report_if_lost(&self);
    if (sdbs__is_out_of_reach(task->error.status)) {
        sdbs_place place = {0};

        memcpy(place.domain, index->link.table, sizeof(index->link.table));
        sdbs__findings_add_unreachable(visit->findings, &place, &task->error);
        sdbs__task_clear_error(task);
    }
    return task->error.status;
}
