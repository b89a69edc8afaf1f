/*
 * The clients of strain.py, on the table "t". Each prints its figures as words.
 *
 *     crowd_client URL select THREADS SECONDS   selects, failed selects, failed open()s, most files
 *     crowd_client URL insert COUNT             failed inserts, all of which were in flight at once
 */
#include <dirent.h>
#include <err.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <sdbshard/sdbshard.h>

enum {
    MAX_THREADS = 1024,
    LOOK_EVERY_NS = 10 * 1000 * 1000
};

static sdbs_table *table;
static sdbs_error *error;
static atomic_bool is_over;
static atomic_size_t selects;
static atomic_size_t failures;

static void check(sdbs_status status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "%s", sdbs_error_message(error));
}

static void *select_until_over(void *data)
{
    while (!is_over) {
        sdbs_page *page = NULL;

        if (sdbs_table_select(&page, table, SDBS_QUERY("select * from t limit 10"), NULL, NULL) < 0)
            failures++;
        else if (!is_over)
            selects++;
        sdbs_page_free(page);
    }
    return data;
}

/* 0 if the program cannot open one more. */
static size_t count_open_files(void)
{
    DIR *folder = opendir("/proc/self/fd");
    size_t count = 0;

    if (!folder)
        return 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static double now_s(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void select_from_threads(size_t count, double seconds)
{
    pthread_t threads[MAX_THREADS];
    size_t failed_opens = 0;
    size_t most_files = 0;
    double end = now_s() + seconds;

    for (size_t i = 0; i < count; i++) {
        if (i == MAX_THREADS || pthread_create(&threads[i], NULL, select_until_over, NULL) != 0)
            errx(EXIT_FAILURE, "too many threads");
    }
    while (now_s() < end) {
        size_t files = count_open_files();

        failed_opens += files == 0;
        most_files = files > most_files ? files : most_files;
        nanosleep(&(struct timespec){.tv_nsec = LOOK_EVERY_NS}, NULL);
    }
    is_over = true;
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    printf("%zu %zu %zu %zu\n", (size_t)selects, (size_t)failures, failed_opens, most_files);
}

static void count_failure(sdbs_result *result, void *data)
{
    (void)data;
    failures += result->status < 0;
}

static void insert_at_once(sdbs_client *client, size_t count)
{
    const sdbs_attr pair = SDBS_ATTR("a", "1");
    sdbs_loop *loop = NULL;

    check(sdbs_loop_open(&loop, client, &error));
    for (size_t i = 0; i < count; i++)
        check(sdbs_loop_submit(
            loop, SDBS_OP(SDBS_OP_TABLE_INSERT, .table = table, .attrs = &pair, .attr_count = 1),
            count_failure, NULL, &error));
    check(sdbs_loop_run(loop, &error));
    sdbs_loop_close(loop);
    printf("%zu\n", (size_t)failures);
}

int main(int argc, char **argv)
{
    sdbs_client *client = NULL;
    bool is_select = argc == 5 && strcmp(argv[2], "select") == 0;

    if (!is_select && (argc != 4 || strcmp(argv[2], "insert") != 0))
        errx(EXIT_FAILURE, "give a URL, then select THREADS SECONDS or insert COUNT");
    check(
        sdbs_client_open(&client,
                         SDBS_CLIENT_OPTIONS(.endpoint = argv[1], .proxy = "",
                                             .access_key_id = "test", .secret_access_key = "test"),
                         &error));
    check(sdbs_table_open(&table, client, "t", NULL, &error));
    if (is_select)
        select_from_threads(strtoul(argv[3], NULL, 10), strtod(argv[4], NULL));
    else
        insert_at_once(client, strtoul(argv[3], NULL, 10));
    sdbs_table_close(table);
    sdbs_client_close(client);
    return EXIT_SUCCESS;
}
