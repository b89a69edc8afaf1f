/*
 * A picture service on three MariaDB servers, sharded by md5(user_id) through sdbshard's trie.
 * All of one user's pictures share a shard, so each command talks to one server.
 *
 * Each shard needs the table in pictures_mysql.sql. The password of its user comes from
 * PICTURES_PASSWORD_<leaf>, and PICTURES_PORT overrides MariaDB's usual port.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mysql.h>
#include <sdbshard/trie.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define LEAVES "1,00,10"
#define SELECT_PICTURES \
    "SELECT CONCAT(number, '@', user_id), user_id, title, filename, rating, taken FROM pictures "

enum {
    MAX_PARAMETERS = 5,
    COLUMNS = 6,
    COLUMN_BYTES = 1024, /* the table's widest: 255 characters of four bytes */
    EXIT_USAGE = 2
};

typedef struct shard {
    const char *address;
    const char *database;
    const char *user;
    const char *password_variable;
    MYSQL *connection; /* NULL until its first use */
} shard;

typedef struct service {
    sdbs_trie *trie;
    shard *shards; /* in the order of LEAVES */
} service;

static bool open_connection(shard *home)
{
    const char *port_text = getenv("PICTURES_PORT");
    const unsigned timeout_s = 10;
    char *end = NULL;
    unsigned long port = port_text ? strtoul(port_text, &end, 10) : MYSQL_PORT;

    if (port == 0 || port > UINT16_MAX || (end && *end != '\0')) {
        fputs("pictures_mysql: set PICTURES_PORT to a number from 1 to 65535\n", stderr);
        return false;
    }

    MYSQL *connection = mysql_init(NULL);
    /* In strict mode the server refuses a bad date or a long title, where it might mangle them. */
    if (!connection || mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4") ||
        mysql_options(connection, MYSQL_INIT_COMMAND, "SET sql_mode = 'TRADITIONAL'") ||
        mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT, &timeout_s) ||
        !mysql_real_connect(connection, home->address, home->user, getenv(home->password_variable),
                            home->database, (unsigned)port, NULL, 0)) {
        fprintf(stderr, "pictures_mysql: cannot open %s on %s: %s; check the server and %s\n",
                home->database, home->address,
                connection ? mysql_error(connection) : "out of memory", home->password_variable);
        mysql_close(connection);
        return false;
    }
    home->connection = connection;
    return true;
}

/* The only place that knows about sharding. */
static MYSQL *connection_for(service *pictures, const char *user_id)
{
    shard *home = &pictures->shards[sdbs_trie_find(pictures->trie, user_id, strlen(user_id))];

    return home->connection || open_connection(home) ? home->connection : NULL;
}

/* Runs a statement on a user's shard, with its parameters bound as text. NULL if that fails. */
static MYSQL_STMT *execute(service *pictures, const char *user_id, const char *sql,
                           char *const *parameters, size_t count)
{
    MYSQL_BIND binds[MAX_PARAMETERS] = {0};
    MYSQL *connection = connection_for(pictures, user_id);

    if (!connection)
        return NULL;
    for (size_t i = 0; i < count; i++)
        binds[i] = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_STRING,
                                .buffer = parameters[i],
                                .buffer_length = strlen(parameters[i])};

    MYSQL_STMT *statement = mysql_stmt_init(connection);
    if (!statement) {
        fprintf(stderr, "pictures_mysql: %s\n", mysql_error(connection));
        return NULL;
    }
    if (mysql_stmt_prepare(statement, sql, strlen(sql)) ||
        mysql_stmt_bind_param(statement, binds) || mysql_stmt_execute(statement)) {
        fprintf(stderr, "pictures_mysql: %s\n", mysql_stmt_error(statement));
        mysql_stmt_close(statement);
        return NULL;
    }
    return statement;
}

/* Prints a line of tab-separated columns for each row, and closes the statement. -1 on failure. */
static long print_rows(MYSQL_STMT *statement)
{
    char text[COLUMNS][COLUMN_BYTES];
    unsigned long lengths[COLUMNS] = {0};
    MYSQL_BIND binds[COLUMNS];
    long count = 0;

    if (!statement)
        return -1;
    for (size_t i = 0; i < COLUMNS; i++)
        binds[i] = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_STRING,
                                .buffer = text[i],
                                .buffer_length = COLUMN_BYTES,
                                .length = &lengths[i]};

    int outcome = mysql_stmt_bind_result(statement, binds) ? 1 : mysql_stmt_fetch(statement);
    for (; outcome == 0; outcome = mysql_stmt_fetch(statement), count++) {
        for (size_t i = 0; i < COLUMNS; i++)
            printf("%.*s%c", (int)lengths[i], text[i], i + 1 < COLUMNS ? '\t' : '\n');
    }
    if (outcome != MYSQL_NO_DATA) {
        fprintf(stderr, "pictures_mysql: %s\n",
                outcome == MYSQL_DATA_TRUNCATED ? "a column is wider than in pictures_mysql.sql"
                                                : mysql_stmt_error(statement));
        count = -1;
    }
    mysql_stmt_close(statement);
    return count;
}

/*
 * Each shard counts for itself, so numbers repeat between shards. IDs do not: two that end in the
 * same user come from the same shard's counter.
 */
static bool add_picture(service *pictures, char *const fields[MAX_PARAMETERS])
{
    char *user_id = fields[0];
    MYSQL_STMT *statement = execute(
        pictures, user_id,
        "INSERT INTO pictures (user_id, title, filename, rating, taken) VALUES (?, ?, ?, ?, ?)",
        fields, MAX_PARAMETERS);

    if (!statement)
        return false;
    printf("%llu@%s\n", mysql_stmt_insert_id(statement), user_id);
    mysql_stmt_close(statement);
    return true;
}

static bool list_pictures(service *pictures, char *user_id)
{
    return print_rows(execute(pictures, user_id,
                              SELECT_PICTURES "WHERE user_id = ? ORDER BY taken DESC, number DESC",
                              &user_id, 1)) >= 0;
}

static bool get_picture(service *pictures, char *id)
{
    char number[sizeof("18446744073709551615")];
    size_t digits = strspn(id, "0123456789");

    if (digits == 0 || digits >= sizeof(number) || id[0] == '0' || id[digits] != '@') {
        fprintf(stderr, "pictures_mysql: \"%s\" is not an ID, such as 1234@42\n", id);
        return false;
    }
    snprintf(number, sizeof(number), "%.*s", (int)digits, id);

    char *user_id = id + digits + 1;
    long count =
        print_rows(execute(pictures, user_id, SELECT_PICTURES "WHERE number = ? AND user_id = ?",
                           (char *[]){number, user_id}, 2));
    if (count == 0)
        fprintf(stderr, "pictures_mysql: there is no picture %s\n", id);
    return count > 0;
}

static int run_command(service *pictures, int argc, char **argv)
{
    bool worked = false;

    if (argc == 7 && strcmp(argv[1], "add") == 0) {
        worked = add_picture(pictures, argv + 2);
    } else if (argc == 3 && strcmp(argv[1], "list") == 0) {
        worked = list_pictures(pictures, argv[2]);
    } else if (argc == 3 && strcmp(argv[1], "get") == 0) {
        worked = get_picture(pictures, argv[2]);
    } else {
        fputs("usage: pictures_mysql add USER TITLE FILENAME RATING DATE\n"
              "       pictures_mysql list USER\n"
              "       pictures_mysql get ID\n"
              "RATING is 0 to 5. DATE is such as 2009-02-13 or \"2009-02-13 23:31:30\".\n",
              stderr);
        return EXIT_USAGE;
    }
    return worked ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    shard shards[] = {
        {"127.0.0.1", "pictures_1", "service_1", "PICTURES_PASSWORD_1"},
        {"127.0.0.2", "pictures_00", "service_00", "PICTURES_PASSWORD_00"},
        {"127.0.0.3", "pictures_10", "service_10", "PICTURES_PASSWORD_10"},
    };
    service pictures = {.shards = shards};
    sdbs_error *err = NULL;
    int exit_status = EXIT_FAILURE;

    if (sdbs_trie_parse(&pictures.trie, LEAVES, &err) < 0)
        fprintf(stderr, "pictures_mysql: %s\n", sdbs_error_message(err));
    else
        exit_status = run_command(&pictures, argc, argv);

    for (size_t i = 0; i < COUNT(shards); i++)
        mysql_close(shards[i].connection);
    mysql_library_end();
    sdbs_error_free(err);
    sdbs_trie_free(pictures.trie);
    return exit_status;
}
