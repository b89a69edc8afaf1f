/*
 * Plain SimpleDB: the ten actions on single domains.
 *
 * Each function blocks until it has an answer or its deadline comes, retrying as needed. Beside
 * the errors that it lists, it can return a fault in the call or a request error (see error.h).
 *
 * With the option `outside_tables`, each of the single actions can also return SDBS_ERR_IS_TABLE or
 * SDBS_ERR_IN_TABLE; after a write, ask sdbs_error_may_have_applied() even then. A select that this
 * library cannot parse is SDBS_ERR_INVALID, with SimpleDB's code. A page of a listing may be short,
 * or empty, and still have a token. The caller needs the right to select and get in the catalog.
 */
#ifndef SDBSHARD_DOMAIN_H
#define SDBSHARD_DOMAIN_H

#include "sdbshard/client.h"
#include "sdbshard/cursor.h"

SDBS_BEGIN_DECLS

/* One item of a batch. */
typedef struct sdbs_batch_item {
    const char *name;
    size_t name_length; /* or SDBS_NUL_TERMINATED */
    const sdbs_attr *attrs;
    size_t attr_count;
} sdbs_batch_item;

#define SDBS_BATCH_ITEM(name, attrs, count)           \
    {                                                 \
        (name), SDBS_NUL_TERMINATED, (attrs), (count) \
    }

/* The reply to DomainMetadata. The three byte counts add up to what the quota measures. */
typedef struct sdbs_domain_info {
    uint64_t item_count;
    uint64_t item_name_bytes;
    uint64_t attr_name_count; /* distinct names */
    uint64_t attr_name_bytes;
    uint64_t value_count;
    uint64_t value_bytes;
    uint64_t timestamp; /* when the service worked these out, in seconds since 1970 */
} sdbs_domain_info;

/*
 * CreateDomain. Succeeds if the domain exists.
 * Errors: SDBS_ERR_DOMAIN_QUOTA. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_create(sdbs_client *client, const char *domain,
                                        const sdbs_call_options *options, sdbs_error **err);

/*
 * DeleteDomain, with all that it holds. Succeeds if the domain is absent.
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_drop(sdbs_client *client, const char *domain,
                                      const sdbs_call_options *options, sdbs_error **err);

/*
 * ListDomains: one page of up to `page_size` names (at most 100, which 0 also means), from
 * `next_token` or, with NULL, from the start. Free the list with sdbs_names_free().
 * Errors: only the common ones. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_list(sdbs_names **out, sdbs_client *client, size_t page_size,
                                      const char *next_token, const sdbs_call_options *options,
                                      sdbs_error **err);

/*
 * DomainMetadata, written to your struct.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_metadata(sdbs_domain_info *out, sdbs_client *client,
                                          const char *domain, const sdbs_call_options *options,
                                          sdbs_error **err);

/*
 * PutAttributes. Adds the values, unless the options or an attribute ask to replace.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN, SDBS_ERR_DOMAIN_FULL, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_put(sdbs_client *client, const char *domain, const char *item,
                                     const sdbs_attr *attrs, size_t attr_count,
                                     const sdbs_call_options *options, sdbs_error **err);

/*
 * GetAttributes. Free the item with sdbs_item_free().
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN; SDBS_ERR_NOT_FOUND if the item is absent or has none of the
 * names asked for, which SimpleDB does not tell apart. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_get(sdbs_item **out, sdbs_client *client, const char *domain,
                                     const char *item, const sdbs_call_options *options,
                                     sdbs_error **err);

/*
 * DeleteAttributes for the given pairs and names. It refuses an empty list, which SimpleDB takes
 * as the whole item, and an empty value, which it may take as every value of the name.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_delete_attrs(sdbs_client *client, const char *domain,
                                              const char *item, const sdbs_attr *attrs,
                                              size_t attr_count, const sdbs_call_options *options,
                                              sdbs_error **err);

/*
 * DeleteAttributes for a whole item. Succeeds if it is absent.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN, SDBS_ERR_CONDITION, SDBS_ERR_UNCERTAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_delete_item(sdbs_client *client, const char *domain,
                                             const char *item, const sdbs_call_options *options,
                                             sdbs_error **err);

/*
 * BatchPutAttributes, which applies whole or not at all. It is one request, so it refuses a
 * repeated item and more than SDBS_MAX_BATCH_ITEMS or SDBS_MAX_BATCH_BYTES.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN, SDBS_ERR_DOMAIN_FULL. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_batch_put(sdbs_client *client, const char *domain,
                                           const sdbs_batch_item *items, size_t item_count,
                                           const sdbs_call_options *options, sdbs_error **err);

/*
 * BatchDeleteAttributes for the pairs and names that each item lists, within the limits of a
 * batch put and of sdbs_domain_delete_attrs().
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_batch_delete_attrs(sdbs_client *client, const char *domain,
                                                    const sdbs_batch_item *items, size_t item_count,
                                                    const sdbs_call_options *options,
                                                    sdbs_error **err);

/*
 * BatchDeleteAttributes for whole items, which must list no attributes.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_batch_delete_items(sdbs_client *client, const char *domain,
                                                    const sdbs_batch_item *items, size_t item_count,
                                                    const sdbs_call_options *options,
                                                    sdbs_error **err);

/*
 * BatchDeleteAttributes as SimpleDB has it: an item that lists no attributes is deleted whole.
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_batch_delete(sdbs_client *client, const char *domain,
                                              const sdbs_batch_item *items, size_t item_count,
                                              const sdbs_call_options *options, sdbs_error **err);

/*
 * Select: one page, from `next_token` or, with NULL, from the start. The expression is sent as
 * it is, so its `limit` is the page size; pass any outside text through sdbs_quote_value() or
 * sdbs_quote_name(). Free the page with sdbs_page_free().
 * Errors: SDBS_ERR_NO_SUCH_DOMAIN; SDBS_ERR_INVALID for a bad expression or token. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_select(sdbs_page **out, sdbs_client *client,
                                        const char *expression, const char *next_token,
                                        const sdbs_call_options *options, sdbs_error **err);

/*
 * A cursor over every page of a select. Nothing is sent before its first step. Close it with
 * sdbs_cursor_close().
 * Errors: only faults in the call. Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_query(sdbs_cursor **out, sdbs_client *client,
                                       const char *expression, const sdbs_call_options *options,
                                       sdbs_error **err);

/*
 * Runs a `select count(*)` to its end, adding up the partial counts into `*out`.
 * Errors: those of sdbs_domain_select(). Threads: safe.
 */
SDBS_API sdbs_status sdbs_domain_count(uint64_t *out, sdbs_client *client, const char *expression,
                                       const sdbs_call_options *options, sdbs_error **err);

/*
 * Quotes a value, or a domain or attribute name, so that it stays text in a select expression.
 * Release the result with free(). The only failure is NULL, for NULL or lack of memory.
 * Threads: safe.
 */
SDBS_API char *sdbs_quote_value(const char *value);
SDBS_API char *sdbs_quote_name(const char *name);

SDBS_END_DECLS

#endif
