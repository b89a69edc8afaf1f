/* Built in place of the other files in this folder where Jansson is absent or too old. */
#include "base/error.h"
#include "sdbshard/backup.h"

static sdbs_status refuse(uint64_t *item_count, sdbs_error **err)
{
    static const sdbs_error error = {
        .status = SDBS_ERR_CONFIG,
        .message = "this build of sdbshard has no backups or JSON; build it with Jansson 2.14 or "
                   "later"};

    if (item_count)
        *item_count = 0;
    return sdbs__report(error.status, &error, err);
}

sdbs_status sdbs_table_backup(uint64_t *item_count, sdbs_client *client, const char *name,
                              sdbs_backup_write_fn *writer, void *stream,
                              const sdbs_backup_options *options, sdbs_error **err)
{
    (void)client, (void)name, (void)writer, (void)stream, (void)options;
    return refuse(item_count, err);
}

sdbs_status sdbs_table_restore(uint64_t *item_count, sdbs_client *client, const char *name,
                               sdbs_restore_read_fn *reader, void *stream,
                               const sdbs_restore_options *options, sdbs_error **err)
{
    (void)client, (void)name, (void)reader, (void)stream, (void)options;
    return refuse(item_count, err);
}

sdbs_status sdbs_attrs_to_json(char **out, const char *id, size_t id_length, const sdbs_attr *attrs,
                               size_t attr_count, sdbs_error **err)
{
    (void)id, (void)id_length, (void)attrs, (void)attr_count;
    if (out)
        *out = NULL;
    return refuse(NULL, err);
}
