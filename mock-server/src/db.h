/*
 * SQLite with less ceremony. A statement is a string literal, prepared on first use and found again
 * by its address; data reaches it only as bound arguments. A failure makes the rest of the
 * transaction find nothing and do nothing, so one check at its end serves every statement.
 */
#ifndef SDBS_MOCK_DB_H
#define SDBS_MOCK_DB_H

#include "common.h"

typedef struct mock_db mock_db;
typedef struct sqlite3_stmt mock_rows;

/* A blob if `text` is present, otherwise a number. It must outlive the reading of the rows. */
typedef struct mock_argument {
    int64_t number;
    server_text text;
} mock_argument;

typedef struct mock_sql {
    const char *text;
    const mock_argument *arguments; /* one for each of its parameters */
} mock_sql;

#define SQL(literal, ...) ((mock_sql){"" literal, (const mock_argument[]){__VA_ARGS__}})
#define PLAIN_SQL(literal) ((mock_sql){"" literal, NULL})
#define NUMBER(value) ((mock_argument){.number = (value)})
#define BLOB(value) ((mock_argument){.text = (value)})

typedef struct mock_format {
    int application_id;
    int version;
    const char *schema;
    const char *probe; /* a query that fails if part of the schema is missing */
} mock_format;

/* In memory if `path` is NULL. */
bool sdbs__mock_db_open(mock_db **out, const char *path, const mock_format *format,
                        sdbs_mock_error *error);
void sdbs__mock_db_close(mock_db *db);

/* Opens a copy in memory. The original must not be in a transaction. */
bool sdbs__mock_db_copy(mock_db **out, mock_db *original);

void sdbs__mock_db_begin(mock_db *db);

typedef enum mock_db_failure {
    DB_NO_MEMORY,
    DB_DAMAGED
} mock_db_failure;

/* Fails the transaction for a reason that SQLite cannot see. */
void sdbs__mock_db_fail(mock_db *db, mock_db_failure reason);

/* Commits or rolls back. Returns NULL, or a static description of the first failure. */
const char *sdbs__mock_db_end(mock_db *db, bool commit);

/* Runs a statement that yields no rows, and returns how many it changed. */
int64_t sdbs__mock_db_run(mock_db *db, mock_sql sql);

/* Runs an INSERT and returns the new row's ID. */
int64_t sdbs__mock_db_insert(mock_db *db, mock_sql sql);

/* The first column of the first row, or 0 if there is none. */
int64_t sdbs__mock_db_number(mock_db *db, mock_sql sql);

/* Starts a query, ending any earlier run of the same one. There is no need to read every row. */
mock_rows *sdbs__mock_db_query(mock_db *db, mock_sql sql);
bool sdbs__mock_db_next(mock_db *db, mock_rows *rows);

/* Columns of the current row. Text lasts until the next one. */
int64_t sdbs__mock_row_number(mock_rows *rows, int column);
server_text sdbs__mock_row_text(mock_rows *rows, int column);

#endif
