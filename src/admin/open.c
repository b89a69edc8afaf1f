/* Opening a table, and creating it on the way. Any number of clients may do that at once (G6). */
#include <string.h>

#include "admin/create.h"
#include "admin/unclaimed.h"
#include "base/options.h"
#include "base/text.h"
#include "route/timing.h"
#include "table/grace.h"
#include "table/layout_update.h"
#include "table/open_op.h"

enum {
    DEFAULT_QUOTA = 250,
    FEW_DOMAINS = 32
};

/* A half-made table can be dropped, so only a large one beyond AWS's default is tried first. */
static sdbs_status check_quota(sdbs__creation *self)
{
    return sdbs__shard_count(self->draft) > FEW_DOMAINS
               ? sdbs__creation_check_quota(self, DEFAULT_QUOTA)
               : SDBS_OK;
}

/* Looks at the domains first, so that a refusal leaves nothing behind. */
static sdbs_status record_creation(sdbs__creation *self)
{
    /* Each try has a new identity: an earlier one may have made a table that is dropped by now. */
    if (sdbs__check_unclaimed(self, &self->draft->map) < 0 ||
        sdbs__creation_check_domains(self, self->draft, SDBS__LEAVE_ABSENT) < 0 ||
        sdbs__creation_make_catalog(self) < 0 || check_quota(self) < 0 ||
        sdbs__creation_identify(self) < 0)
        return self->task.error.status;
    return sdbs__creation_try_record(self, SDBS__CREATING);
}

static sdbs_status edit_to_stable(const sdbs__edit *edit)
{
    if (edit->next->state != SDBS__CREATING)
        return SDBS_DONE;

    sdbs_status status = sdbs__layout_record_graces(edit->next, edit->data, edit->error);
    edit->next->state = SDBS__STABLE;
    return status;
}

/* If the table has been dropped meanwhile, the next read of the catalog shows that. */
static sdbs_status record_stable(sdbs__creation *self)
{
    const sdbs__layout *layout = self->seen.layout;

    if (sdbs__measure_locations(&self->graces, &self->task, layout, layout->margin_ms) < 0)
        return self->task.error.status;

    sdbs_table *table = sdbs__table_new(self->task.loop->client, &self->seen);
    if (!table)
        return SDBS__NO_MEMORY(&self->task.error);
    sdbs__layout_update(&self->task, table, edit_to_stable, &self->graces, SDBS__AWAITED);

    sdbs_status status = sdbs__await_unless(&self->task, SDBS_ERR_NO_SUCH_TABLE);
    sdbs_table_close(table);
    return status;
}

static sdbs_status finish_creation(sdbs__creation *self)
{
    sdbs_error *error = &self->task.error;
    sdbs_status status = sdbs__creation_check_domains(self, self->seen.layout, SDBS__CREATE_ABSENT);

    if (status == SDBS_OK &&
        (status = sdbs__creation_start_counter(self, self->seen.layout, 1)) == SDBS_OK)
        status = record_stable(self);
    if (status < 0)
        sdbs__error_reword(error, status,
                           "table %s is only half created, so try again or drop it: %s",
                           self->table, error->message);
    return status;
}

sdbs_status sdbs__creation_reach_stable(sdbs__creation *self)
{
    sdbs_error *error = &self->task.error;
    sdbs_error refusal = {SDBS_OK};
    uint64_t refused_version = 0;

    for (;;) {
        sdbs_status status = sdbs__creation_read(self);
        const sdbs__layout *seen = self->seen.layout;
        uint64_t version = seen ? seen->version : 0;

        if (!seen && (status != SDBS_ERR_NO_SUCH_TABLE || !self->draft))
            return status;
        if (seen && seen->state != SDBS__CREATING) {
            if (sdbs__check_can_open(seen, error) < 0 && self->draft)
                error->status = SDBS_ERR_EXISTS;
            return error->status;
        }

        /* A refusal counts only if no rival has got further with the table meanwhile. */
        if (refusal.status < 0 && version == refused_version) {
            *error = refusal;
            return error->status;
        }
        status = seen ? finish_creation(self) : record_creation(self);
        if (status == SDBS_ERR_EXISTS || status == SDBS_ERR_DOMAIN_QUOTA) {
            refusal = *error;
            refused_version = version;
        } else if (status < 0 && status != SDBS_ERR_CONDITION) {
            return status;
        }
    }
}

static const char *describe_kind(sdbs_table_kind kind)
{
    if (kind == SDBS_TABLE_HASHED_BY)
        return "hashed by the attribute ";
    return kind == SDBS_TABLE_HASHED ? "hashed by item name" : "tagged";
}

static sdbs_status check_match(const sdbs__layout *layout, const sdbs_table_options *options,
                               sdbs_error *error)
{
    const char *key = layout->kind == SDBS_TABLE_HASHED_BY ? layout->key : "";
    const char *wanted_key = options->key ? options->key : "";

    if (layout->kind == options->kind && strcmp(key, wanted_key) == 0)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "table %s is %s%s, but must_match asks for one that is %s%s; correct the "
                      "options' kind and key, or use another table",
                      layout->table, describe_kind(layout->kind),
                      sdbs__excerpt(key, SDBS_NUL_TERMINATED).text, describe_kind(options->kind),
                      sdbs__excerpt(wanted_key, SDBS_NUL_TERMINATED).text);
}

/* Options that no table could match are a fault in the call, whether or not the table exists. */
static sdbs_status check_wanted_key(const sdbs_table_options *options, sdbs_error *error)
{
    if ((unsigned)options->kind <= SDBS_TABLE_HASHED_BY &&
        (options->kind == SDBS_TABLE_HASHED_BY) == (options->key && *options->key))
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_INVALID,
                      "must_match needs a kind of table, with a key if and only if that is "
                      "SDBS_TABLE_HASHED_BY");
}

static sdbs_status open_table(sdbs_table **out, sdbs__creation *self,
                              const sdbs_table_options *options)
{
    sdbs_error *error = &self->task.error;

    if (options->must_match && check_wanted_key(options, error) < 0)
        return error->status;
    if ((options->create && (sdbs__creation_draft(self, options) < 0 ||
                             sdbs__layout_map_tags(self->draft, &self->task.error) < 0)) ||
        sdbs__creation_reach_stable(self) < 0)
        return error->status;
    if (options->create && options->exclusive &&
        !sdbs__layout_same_table(self->seen.layout, self->draft))
        return SDBS__FAIL(error, SDBS_ERR_EXISTS,
                          "table %s already exists; use it as it is, or drop it first",
                          self->table);
    if (options->must_match && check_match(self->seen.layout, options, error) < 0)
        return error->status;

    *out = sdbs__table_new(self->task.loop->client, &self->seen);
    return *out ? SDBS_OK : SDBS__NO_MEMORY(error);
}

sdbs_status sdbs_table_open(sdbs_table **out, sdbs_client *client, const char *name,
                            const sdbs_table_options *options, sdbs_error **err)
{
    sdbs_table_options loaded;
    sdbs__creation self;

    if (!out)
        return sdbs__report_null_argument(err);
    *out = NULL;

    sdbs_status status = sdbs__options_copy(&loaded, sizeof(loaded), options, &self.task.error);
    if (status < 0)
        return sdbs__report(status, &self.task.error, err);
    if ((status = sdbs__creation_begin(&self, client, name, loaded.timeout_ms)) == SDBS_OK)
        status = open_table(out, &self, &loaded);
    return sdbs__creation_end(&self, status, err);
}
