#include "db.h"

#include <stdlib.h>

#include "data_file.h"

enum {
    MOST_STATEMENTS = 64
};

struct mock_db {
    sqlite3 *handle;
    int status; /* the transaction's first failure */
    size_t statement_count;
    struct {
        const char *text;
        sqlite3_stmt *prepared;
    } statements[MOST_STATEMENTS];
};

static bool open_in_memory(sqlite3 **out, const char *schema, sdbs_mock_error *error)
{
    int status = sqlite3_open_v2(":memory:", out, DB_OPEN_FLAGS, NULL);

    /* A commit that split a page may visit every page in memory. Large ones make both fewer. */
    if (status == SQLITE_OK)
        status = sqlite3_exec(*out, "PRAGMA page_size = 16384", NULL, NULL, NULL);
    if (status == SQLITE_OK)
        status = sqlite3_exec(*out, schema, NULL, NULL, NULL);
    if (status != SQLITE_OK)
        return SYSTEM_FAILURE(error, "cannot open the database: %s", sqlite3_errstr(status));
    return true;
}

bool sdbs__mock_db_open(mock_db **out, const char *path, const mock_format *format,
                        sdbs_mock_error *error)
{
    mock_db *db = calloc(1, sizeof(*db));

    if (!db)
        return NO_MEMORY(error);
    if (path ? !sdbs__mock_data_file_open(&db->handle, path, format, error)
             : !open_in_memory(&db->handle, format->schema, error)) {
        sdbs__mock_db_close(db);
        return false;
    }
    *out = db;
    return true;
}

void sdbs__mock_db_close(mock_db *db)
{
    if (!db)
        return;
    for (size_t i = 0; i < db->statement_count; i++)
        sqlite3_finalize(db->statements[i].prepared);
    sqlite3_close(db->handle);
    free(db);
}

static bool copy_pages(sqlite3 *to, sqlite3 *from)
{
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    bool copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;

    return sqlite3_backup_finish(backup) == SQLITE_OK && copied;
}

/* The copy starts with no schema, since only then can it adopt the original's page size. */
bool sdbs__mock_db_copy(mock_db **out, mock_db *original)
{
    mock_db *db = calloc(1, sizeof(*db));

    if (!db || !open_in_memory(&db->handle, "", NULL) ||
        !copy_pages(db->handle, original->handle)) {
        sdbs__mock_db_close(db);
        return false;
    }
    *out = db;
    return true;
}

static sqlite3_stmt *prepare(mock_db *db, const char *text)
{
    sqlite3_stmt *prepared = NULL;

    for (size_t i = 0; i < db->statement_count; i++) {
        if (db->statements[i].text == text)
            return db->statements[i].prepared;
    }
    db->status = db->statement_count == MOST_STATEMENTS
                     ? SQLITE_INTERNAL
                     : sqlite3_prepare_v2(db->handle, text, -1, &prepared, NULL);
    if (prepared) {
        db->statements[db->statement_count].text = text;
        db->statements[db->statement_count++].prepared = prepared;
    }
    return prepared;
}

static int bind_argument(sqlite3_stmt *statement, int position, const mock_argument *argument)
{
    server_text text = argument->text;

    if (text.bytes)
        return sqlite3_bind_blob64(statement, position, text.bytes, text.length, SQLITE_STATIC);
    return sqlite3_bind_int64(statement, position, argument->number);
}

mock_rows *sdbs__mock_db_query(mock_db *db, mock_sql sql)
{
    sqlite3_stmt *statement = db->status == SQLITE_OK ? prepare(db, sql.text) : NULL;
    int count = sql.arguments ? sqlite3_bind_parameter_count(statement) : 0;

    sqlite3_reset(statement);
    for (int i = 0; i < count && db->status == SQLITE_OK; i++)
        db->status = bind_argument(statement, i + 1, &sql.arguments[i]);
    return statement;
}

bool sdbs__mock_db_next(mock_db *db, mock_rows *rows)
{
    if (db->status != SQLITE_OK)
        return false;

    int status = sqlite3_step(rows);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        db->status = status;
    return status == SQLITE_ROW;
}

int64_t sdbs__mock_row_number(mock_rows *rows, int column)
{
    return sqlite3_column_int64(rows, column);
}

server_text sdbs__mock_row_text(mock_rows *rows, int column)
{
    const char *bytes = sqlite3_column_blob(rows, column); /* NULL if it is empty */

    return bytes ? (server_text){bytes, (size_t)sqlite3_column_bytes(rows, column)} : text_of("");
}

int64_t sdbs__mock_db_run(mock_db *db, mock_sql sql)
{
    sdbs__mock_db_next(db, sdbs__mock_db_query(db, sql));
    return db->status == SQLITE_OK ? sqlite3_changes(db->handle) : 0;
}

int64_t sdbs__mock_db_insert(mock_db *db, mock_sql sql)
{
    return sdbs__mock_db_run(db, sql) > 0 ? sqlite3_last_insert_rowid(db->handle) : 0;
}

int64_t sdbs__mock_db_number(mock_db *db, mock_sql sql)
{
    mock_rows *rows = sdbs__mock_db_query(db, sql);
    int64_t number = sdbs__mock_db_next(db, rows) ? sqlite3_column_int64(rows, 0) : 0;

    sqlite3_reset(rows);
    return number;
}

void sdbs__mock_db_begin(mock_db *db)
{
    db->status = SQLITE_OK;
    sdbs__mock_db_run(db, PLAIN_SQL("BEGIN"));
}

void sdbs__mock_db_fail(mock_db *db, mock_db_failure reason)
{
    if (db->status == SQLITE_OK)
        db->status = reason == DB_NO_MEMORY ? SQLITE_NOMEM : SQLITE_CORRUPT;
}

const char *sdbs__mock_db_end(mock_db *db, bool commit)
{
    for (size_t i = 0; i < db->statement_count; i++) {
        if (sqlite3_stmt_busy(db->statements[i].prepared))
            sqlite3_reset(db->statements[i].prepared);
    }
    if (commit)
        sdbs__mock_db_run(db, PLAIN_SQL("COMMIT"));
    if (!sqlite3_get_autocommit(db->handle))
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
    return db->status == SQLITE_OK ? NULL : sqlite3_errstr(db->status);
}
