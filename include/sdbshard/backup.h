/*
 * Saving a table, and making it again with the same IDs. A backup is JSON Lines, in a stored format
 * that docs/placement.md gives. The common errors of table.h apply.
 *
 * These functions need a library that was built with Jansson 2.14 or later. In any other, they
 * fail with SDBS_ERR_CONFIG. They open no file, and call your functions only on the calling thread,
 * before they return.
 */
#ifndef SDBSHARD_BACKUP_H
#define SDBSHARD_BACKUP_H

#include "sdbshard/health.h"
#include "sdbshard/index.h"

SDBS_BEGIN_DECLS

/* Later releases may add more. */
typedef enum sdbs_backup_step {
    SDBS_BACKUP_SAVING = 1,
    SDBS_RESTORE_CHECKING = 2, /* the backup, then any table of that name; nothing has changed */
    SDBS_RESTORE_CREATING = 3, /* left out if the restore resumes */
    SDBS_RESTORE_STORING = 4,
    SDBS_RESTORE_INDEXING = 5 /* once for each unique index */
} sdbs_backup_step;

/* It is borrowed until the callback returns. */
typedef struct sdbs_backup_progress {
    sdbs_backup_step step;
    uint64_t items_done;  /* in this step */
    uint64_t items_total; /* in the backup; 0 while it is being saved or checked */
} sdbs_backup_progress;

/* Called as each step starts, and for each item. Return false to stop. Keep it short. */
typedef bool sdbs_backup_fn(const sdbs_backup_progress *progress, void *data);

/* Writes one whole line, which ends in LF and is borrowed. Return false if that fails. */
typedef bool sdbs_backup_write_fn(const char *line, size_t length, void *stream);

typedef struct sdbs_backup_options {
    size_t size;
    uint32_t timeout_ms; /* for each step of a few requests; default: the client's */
    sdbs_backup_fn *on_progress;
    void *data;                  /* passed to both callbacks */
    sdbs_finding_fn *on_finding; /* for each misplaced item that is left out */
} sdbs_backup_options;

#define SDBS_BACKUP_OPTIONS(...) \
    (&(sdbs_backup_options){.size = sizeof(sdbs_backup_options), __VA_ARGS__})

/*
 * Saves a table's shape and items through `writer`, in bounded memory. The table may be in use: an
 * item that is written meanwhile is saved as it was before or after, and a new one may be missed.
 * A backup that failed has no end line, so a restore refuses it. Unless `item_count` is NULL, it
 * gets the number of items saved, also after a failure.
 * Errors: SDBS_ERR_CANCELLED if a callback returned false; SDBS_ERR_BAD_UTF8 if other code has
 * stored text that JSON cannot hold; SDBS_ERR_BUSY if a restore of the table has not finished;
 * SDBS_ERR_BAD_ID if the backup is whole and can be restored, but lacks misplaced items, which
 * other code has stored where their IDs do not lead. Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_backup(uint64_t *item_count, sdbs_client *client, const char *name,
                                       sdbs_backup_write_fn *writer, void *stream,
                                       const sdbs_backup_options *options, sdbs_error **err);

/*
 * Reads up to `size` bytes from `offset` in the backup, and sets `*count`, which is 0 only at the
 * end. Return false if that fails. The backup is read more than once, always in order: each offset
 * is either 0 or the place where the last read ended.
 */
typedef bool sdbs_restore_read_fn(size_t *count, char *buffer, size_t size, uint64_t offset,
                                  void *stream);

/* An item that a restore did not store. It is borrowed until the callback returns. */
typedef struct sdbs_restore_failure {
    const char *id;
    size_t id_length;
    const sdbs_error *error;
    /* The table cannot hold this item, so the restore goes on. Any other failure stops it. */
    bool left_out;
} sdbs_restore_failure;

/* It may not block on sdbshard. */
typedef void sdbs_restore_failure_fn(const sdbs_restore_failure *failure, void *data);

typedef struct sdbs_restore_options {
    size_t size;
    const char *input_name; /* for messages, such as the file's path; default "the input" */
    uint32_t timeout_ms;    /* for each step of a few requests; default: the client's */
    bool ignore_locations;  /* put every domain at the client's own endpoint */
    /* If the table exists, finish an earlier restore: write every item again, over any later
     * change. The table must be partly restored from this backup, or else be whole and have the
     * backup's kind, key and counter. */
    bool resume;
    sdbs_backup_fn *on_progress;
    sdbs_restore_failure_fn *on_failure;
    void *data; /* passed to both */
    /* Of a hashed table, the domains; of a tagged one, the active tags. Default: as in the backup.
     * A table that exists keeps its shape. */
    size_t domain_count;
    sdbs_duplicate_fn *on_duplicate; /* as in sdbs_index_options; it is passed `data` too */
} sdbs_restore_options;

#define SDBS_RESTORE_OPTIONS(...) \
    (&(sdbs_restore_options){.size = sizeof(sdbs_restore_options), __VA_ARGS__})

/*
 * Creates a table, under any name, with a backup's IDs, values, tags, splits, settings and counter,
 * in bounded memory, and then builds its unique indexes anew. It checks the whole backup first, so
 * a bad one changes nothing. The table is visible while it fills, and is marked as "restoring"
 * until it is whole; after a failure, call again with `resume` before anything uses it.
 * SDBS_OK means that every item is stored. Unless `item_count` is NULL, it gets the number of items
 * stored, also after a failure.
 * Errors: SDBS_ERR_INVALID if the input is no backup, or is damaged, cut short or of a later
 * format; SDBS_ERR_EXISTS if the table exists and may not be resumed, or one of its domains holds
 * items; SDBS_ERR_BAD_ID if all is stored but the items that were left out; SDBS_ERR_CANCELLED if a
 * callback returned false; SDBS_ERR_DOMAIN_QUOTA, SDBS_ERR_DOMAIN_FULL, SDBS_ERR_TABLE_LIMIT;
 * SDBS_ERR_DUPLICATE if all is stored, but an index is left as building since items share a value.
 * Threads: safe.
 */
SDBS_API sdbs_status sdbs_table_restore(uint64_t *item_count, sdbs_client *client, const char *name,
                                        sdbs_restore_read_fn *reader, void *stream,
                                        const sdbs_restore_options *options, sdbs_error **err);

/*
 * Writes an item as "sdbshard export" does, {"id":"6D","attributes":{"name":["value"]}}, with names
 * and values sorted and no line end. Any length may be SDBS_NUL_TERMINATED. Release the text with
 * free().
 * Errors: SDBS_ERR_INVALID, SDBS_ERR_BAD_UTF8, SDBS_ERR_NO_MEMORY. Threads: safe.
 */
SDBS_API sdbs_status sdbs_attrs_to_json(char **out, const char *id, size_t id_length,
                                        const sdbs_attr *attrs, size_t attr_count,
                                        sdbs_error **err);

SDBS_END_DECLS

#endif
