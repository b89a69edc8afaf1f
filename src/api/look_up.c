/* The blocking look-up of one item by an indexed value. */
#include "index/look_up.h"

#include <string.h>

#include "base/attrs.h"
#include "domain/call_options.h"
#include "sdbshard/index.h"

sdbs_status sdbs_table_look_up(sdbs_item **out, sdbs_table *table, const char *attribute,
                               const char *value, const sdbs_call_options *options,
                               sdbs_error **err)
{
    sdbs_call_options loaded;
    sdbs_item *wanted = NULL;
    sdbs__task task;
    sdbs_attr pair;

    if (out)
        *out = NULL;
    if (!out || !table || !attribute || !value)
        return sdbs__report_null_argument(err);
    if (sdbs__attr_check(&pair, &(sdbs_attr){attribute, strlen(attribute), value, strlen(value)},
                         &task.error) < 0 ||
        sdbs__call_options_load(&loaded, options, SDBS__HONOURS_NAMES, &task.error) < 0 ||
        sdbs__options_names(&wanted, &loaded, &task.error) < 0)
        return sdbs__report(task.error.status, &task.error, err);

    sdbs__look_up look_up = {attribute, value, pair.value_length, wanted,
                             loaded.consistency != SDBS_READ_EVENTUAL};
    sdbs_status status = sdbs__blocking_begin(&task, table->client, loaded.timeout_ms);
    if (status == SDBS_OK) {
        sdbs__look_up_item(&task, table, &look_up, SDBS__AWAITED);
        status = sdbs__await(&task);
    }
    *out = look_up.item;
    sdbs_item_free(wanted);
    return sdbs__blocking_end(&task, status, err);
}
