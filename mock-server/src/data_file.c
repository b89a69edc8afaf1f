#include "data_file.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* Places in SQLite's file header. */
enum {
    VERSION_OFFSET = 60,
    APPLICATION_ID_OFFSET = 68,
    HEADER_BYTES = 100
};

typedef struct data_file {
    sqlite3 *handle;
    const char *path;
    const mock_format *format;
    sdbs_mock_error *error;
} data_file;

/* The reason comes first, since a long path is cut. */
static bool refuse(const data_file *file, const char *reason)
{
    return SYSTEM_FAILURE(file->error, "the data file %s: %s", reason, file->path);
}

static bool check(const data_file *file, int status)
{
    if (status == SQLITE_OK)
        return true;
    if (status == SQLITE_BUSY)
        return refuse(file, "is in use by another mock or program");
    if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB || status == SQLITE_ERROR)
        return refuse(file, "is damaged");

    int cause = sqlite3_system_errno(file->handle);
    return SYSTEM_FAILURE(file->error, "cannot open the data file (%s): %s",
                          cause ? strerror(cause) : sqlite3_errstr(status), file->path);
}

static bool execute(const data_file *file, const char *sql)
{
    return check(file, sqlite3_exec(file->handle, sql, NULL, NULL, NULL));
}

static bool ask(int64_t *out, const data_file *file, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    int status = sqlite3_prepare_v2(file->handle, sql, -1, &statement, NULL);

    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    *out = sqlite3_column_int64(statement, 0);
    sqlite3_finalize(statement);
    return check(file, status == SQLITE_ROW ? SQLITE_OK : status);
}

static bool check_identity(const data_file *file, int64_t application_id, int64_t version)
{
    if (application_id != file->format->application_id)
        return refuse(file, "was not written by sdbshard-mock");
    if (version > file->format->version)
        return SYSTEM_FAILURE(file->error,
                              "the data file has format %" PRId64
                              " and needs a newer sdbshard-mock; this one reads format %d: %s",
                              version, file->format->version, file->path);
    return version == file->format->version || refuse(file, "is damaged");
}

static int64_t big_endian(const uint8_t *bytes)
{
    return (int64_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

/*
 * This comes before any query, which would play back a stranger's journal. It borrows SQLite's
 * descriptor, since closing one of our own would drop the lock of another mock in this process.
 */
static bool check_header(const data_file *file)
{
    uint8_t header[HEADER_BYTES] = {0};
    sqlite3_file *raw = NULL;
    struct stat about;

    if (sqlite3_db_readonly(file->handle, "main"))
        return refuse(file, "is read-only");
    if (stat(file->path, &about) == 0 && about.st_size == 0)
        return true;
    if (!check(file, sqlite3_file_control(file->handle, "main", SQLITE_FCNTL_FILE_POINTER, &raw)))
        return false;

    int status = raw->pMethods->xRead(raw, header, sizeof(header), 0);
    return (status == SQLITE_IOERR_SHORT_READ || check(file, status)) &&
           check_identity(file, big_endian(header + APPLICATION_ID_OFFSET),
                          big_endian(header + VERSION_OFFSET));
}

static bool create_tables(const data_file *file)
{
    const mock_format *format = file->format;
    char stamp[96];

    sqlite3_snprintf(sizeof(stamp), stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                     format->application_id, format->version);
    return execute(file, stamp) && execute(file, format->schema);
}

/* The version is read again, as a later one may so far have reached only the write-ahead log. */
static bool check_contents(const data_file *file)
{
    int64_t application_id;
    int64_t version;
    int64_t is_sound;

    return ask(&application_id, file, "PRAGMA application_id") &&
           ask(&version, file, "PRAGMA user_version") &&
           check_identity(file, application_id, version) &&
           ask(&is_sound, file, "SELECT quick_check = 'ok' FROM pragma_quick_check(1)") &&
           (is_sound || refuse(file, "is damaged")) && execute(file, file->format->probe);
}

/* Closing would merge a log that a crash left behind, and so change a file that was refused. */
static bool spare_old_log(const data_file *file, bool spare)
{
    const char *log = sqlite3_filename_wal(sqlite3_db_filename(file->handle, "main"));

    return check(file, sqlite3_db_config(file->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE,
                                         spare && access(log, F_OK) == 0, NULL));
}

/* A commit is with the kernel before its reply is sent, so it outlives the process. */
static bool take_over(const data_file *file)
{
    int64_t schema_changes;

    return check_header(file) && spare_old_log(file, true) &&
           execute(file, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE") &&
           ask(&schema_changes, file, "PRAGMA schema_version") &&
           (schema_changes == 0 ? create_tables(file) : check_contents(file)) &&
           execute(file, "COMMIT; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL") &&
           spare_old_log(file, false);
}

bool sdbs__mock_data_file_open(sqlite3 **out, const char *path, const mock_format *format,
                               sdbs_mock_error *error)
{
    data_file file = {NULL, path, format, error};
    struct stat about;

    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return refuse(&file, "is not a regular file");

    /* To SQLite, ":memory:" and "file:..." would not be the names of files. */
    char *plain_path = sqlite3_mprintf("%s%s", *path == '/' ? "" : "./", path);
    if (!plain_path)
        return NO_MEMORY(error);

    int status = sqlite3_open_v2(plain_path, &file.handle, DB_OPEN_FLAGS, NULL);
    sqlite3_free(plain_path);
    if (!check(&file, status) || !take_over(&file)) {
        sqlite3_close(file.handle);
        return false;
    }
    *out = file.handle;
    return true;
}
