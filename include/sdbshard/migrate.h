/*
 * Reshaping a live table: resharding it, merging domains and moving them. Each is one migration, as
 * a split is, so split.h has their options, their progress and the way to abort one.
 *
 * No ID changes, and reads go on throughout. Writes to the items that move wait once, for about
 * 2 s, the margin and `replay_ms`. The table changes to format 2, which release 0.1 refuses. A
 * domain that is left with nothing is deleted, unless it was adopted.
 *
 * Errors, beside those of sdbs_table_split(): SDBS_ERR_INVALID for an unknown domain;
 * SDBS_ERR_CONFIG for an unknown location; SDBS_ERR_DOMAIN_FULL if a new domain would be over the
 * table's capacity; SDBS_ERR_DOMAIN_QUOTA; SDBS_ERR_BAD_ID if an old one holds an item that is not
 * its own. Those are found before anything changes. SDBS_ERR_ABORTED also if something is seen to
 * write to the old domains without this library.
 */
#ifndef SDBSHARD_MIGRATE_H
#define SDBSHARD_MIGRATE_H

#include "sdbshard/split.h"

SDBS_BEGIN_DECLS

typedef sdbs_split_options sdbs_migration_options;
#define SDBS_MIGRATION_OPTIONS SDBS_SPLIT_OPTIONS

/*
 * Spreads a hashed table evenly over `domain_count` domains, at the option's location or else at
 * the table's in turn. A tagged table gets that many active tags instead, by growing or by retiring
 * its fullest. That moves no item and keeps its format, and it takes no location.
 * Keeps none of its arguments. Errors: see above. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_reshard(sdbs_table *table, size_t domain_count,
                                        const sdbs_migration_options *options, sdbs_error **err);

/*
 * Merges two or more domains into one new one, at the option's location or else at that of the
 * first. An active tag cannot be merged with another tag.
 * Keeps none of its arguments. Errors: see above. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_merge(sdbs_table *table, const char *const *domains,
                                      size_t domain_count, const sdbs_migration_options *options,
                                      sdbs_error **err);

/*
 * Moves domains to the option's location, which is required, and passes over those that are there.
 * With no domains it moves them all, and the table's later domains go there too. The catalog stays.
 * Keeps none of its arguments. Errors: see above. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_move(sdbs_table *table, const char *const *domains,
                                     size_t domain_count, const sdbs_migration_options *options,
                                     sdbs_error **err);

SDBS_END_DECLS

#endif
