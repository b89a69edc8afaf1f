/* How attributes and conditions are spelled as parameters. Their lengths must be exact. */
#ifndef SDBS_WIRE_PARAMS_H
#define SDBS_WIRE_PARAMS_H

#include "sdbshard/item.h"
#include "wire/form.h"

/* What a batch's items may add up to, with room left for the access key, a token and the signature.
 */
enum {
    SDBS__ITEM_BYTES_PER_BATCH = SDBS_MAX_BATCH_BYTES - 32 * 1024
};

/* The item of a single put or delete. `pairs` is NULL to delete it whole. */
void sdbs__params_item(sdbs__form *form, const char *name, size_t name_length,
                       const sdbs_item *pairs);

/* The same for the item at `index` in a batch, which is below SDBS_MAX_BATCH_ITEMS. */
void sdbs__params_batch_item(sdbs__form *form, size_t index, const char *name, size_t name_length,
                             const sdbs_item *pairs);

/* The numbers up to `count` are signed in the order of their text: 1, 10, 11, 2, ... */
size_t sdbs__params_next_number(size_t number, size_t count);

/* An upper bound on what sdbs__params_batch_item() adds to a request. */
size_t sdbs__params_batch_item_bound(size_t name_length, const sdbs_item *pairs);

/* A batch's item from the form of a single put or delete, and a bound on its size. */
void sdbs__params_rebatch(sdbs__form *form, size_t index, const sdbs__form *single);
size_t sdbs__params_rebatched_size(const sdbs__form *single);

/* Whether two single puts or deletes are of one item. */
bool sdbs__params_name_same_item(const sdbs__form *first, const sdbs__form *second);

void sdbs__params_condition(sdbs__form *form, const sdbs_attr *condition);
bool sdbs__params_have_condition(const sdbs__form *form);

/* The attribute names that a get asks for, as the names of `wanted`. */
void sdbs__params_names(sdbs__form *form, const sdbs_item *wanted);

#endif
