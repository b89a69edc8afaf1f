/* Opening the SQLite file of --data. A file that is refused is never written to. */
#ifndef SDBS_MOCK_DATA_FILE_H
#define SDBS_MOCK_DATA_FILE_H

#include <sqlite3.h>

#include "db.h"

#define DB_OPEN_FLAGS (SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX)

/* Creates the file if it is absent or empty, and locks it until it is closed. */
bool sdbs__mock_data_file_open(sqlite3 **out, const char *path, const mock_format *format,
                               sdbs_mock_error *error);

#endif
