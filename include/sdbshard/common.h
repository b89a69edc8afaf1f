/*
 * What the other headers share.
 *
 * Conventions:
 * - Outputs come first and the error last. A `T **out` is yours to free, and is NULL after a
 *   failure. A returned `const T *` is borrowed. Freeing or closing NULL is harmless.
 * - The library copies whatever it needs from its arguments before it returns.
 * - An options struct starts with its own size and only ever grows. A zero field means the
 *   default, and a NULL pointer means all the defaults.
 * - A macro such as SDBS_CALL_OPTIONS(...) points to an object that ends with its block, even if
 *   that is the body of an `if` without braces. Do not keep the pointer for longer.
 * - A failure stores over `*err`. Free an earlier error before you pass the same `&err` again.
 * - A struct that the library allocates may gain fields at its end.
 */
#ifndef SDBSHARD_COMMON_H
#define SDBSHARD_COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define SDBS_BEGIN_DECLS extern "C" {
#define SDBS_END_DECLS }
#else
#define SDBS_BEGIN_DECLS
#define SDBS_END_DECLS
#endif

#ifdef __GNUC__
#define SDBS_API __attribute__((visibility("default")))
#else
#define SDBS_API
#endif

#define SDBS_VERSION "0.2.0"

/* SimpleDB's limits, which the library checks before it sends anything. */
#define SDBS_MAX_TEXT_BYTES 1024 /* an item name, an attribute name or a value */
#define SDBS_MAX_PAIRS 256       /* name-value pairs in an item */
#define SDBS_MAX_BATCH_ITEMS 25
#define SDBS_MAX_BATCH_BYTES 1000000 /* a batch request, as sent */
#define SDBS_MAX_DOMAIN_NAME 255

/* Like a domain's, these names are made of a-z A-Z 0-9 _ - . */
#define SDBS_MAX_TABLE_NAME 200
#define SDBS_MAX_LOCATION_NAME 63

#endif
