/*
 * Uses a table in every way until stdin ends: split_worker TABLE FOLDER NAME SEED PACE_MS
 *
 * The endpoint, keys and locations come from the environment. FOLDER/items has a line "ID RANK" for
 * each item that the workers share. Each thread records its history in FOLDER/NAME.WAY.history.
 */
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

#include "lane.h"
#include "ways.h"

static const struct {
    const char *name;
    void *(*run)(void *);
} ways[] = {{"call", write_by_calls},
            {"read", read_by_calls},
            {"loop", work_on_a_loop},
            {"bulk", write_in_bulk},
            {"walk", walk_slowly}};

#define WAY_COUNT (sizeof(ways) / sizeof(ways[0]))

static void read_shared_items(worker *self, const char *folder)
{
    char path[PATH_MAX];
    target item;

    snprintf(path, sizeof(path), "%s/items", folder);

    FILE *file = fopen(path, "r");
    require(file != NULL, "opening the list of items", NULL);
    while (self->shared_count < MOST_SHARED_ITEMS &&
           fscanf(file, "%47s %47s", item.id, item.rank) == 2)
        self->shared[self->shared_count++] = item;
    fclose(file);
}

static void open_table(worker *self)
{
    /* Limits that neither bad luck nor a slow machine can reach. */
    const sdbs_client_options *options =
        SDBS_CLIENT_OPTIONS(.proxy = "", .max_attempts = 1000, .timeout_ms = 600000,
                            .attempt_timeout_ms = 600000);
    sdbs_error *err = NULL;

    require(sdbs_client_open(&self->client, options, &err) == SDBS_OK, "opening the client", &err);
    require(sdbs_table_open(&self->table, self->client, self->table_name, NULL, &err) == SDBS_OK,
            "opening the table", &err);
}

static FILE *open_history(const char *folder, const char *name, const char *way)
{
    char path[PATH_MAX];

    snprintf(path, sizeof(path), "%s/%s.%s.history", folder, name, way);

    FILE *file = fopen(path, "w");
    require(file != NULL, "opening a history", NULL);
    return file;
}

int main(int argc, char **argv)
{
    static worker self;
    lane lanes[WAY_COUNT];
    pthread_t threads[WAY_COUNT];

    if (argc != 6) {
        fputs("usage: split_worker TABLE FOLDER NAME SEED PACE_MS\n", stderr);
        return 2;
    }
    self.table_name = argv[1];
    self.name = argv[3];
    self.pace_ms = (unsigned)strtoul(argv[5], NULL, 10);
    read_shared_items(&self, argv[2]);
    open_table(&self);

    for (size_t i = 0; i < WAY_COUNT; i++) {
        lanes[i] = (lane){&self, ways[i].name, open_history(argv[2], self.name, ways[i].name),
                          .random_state = strtoull(argv[4], NULL, 10) * WAY_COUNT + i};
        require(pthread_create(&threads[i], NULL, ways[i].run, &lanes[i]) == 0, "pthread_create",
                NULL);
    }
    while (getchar() != EOF)
        continue;
    self.stopping = true;
    for (size_t i = 0; i < WAY_COUNT; i++) {
        pthread_join(threads[i], NULL);
        fclose(lanes[i].history);
    }

    sdbs_table_close(self.table);
    sdbs_client_close(self.client);
    return EXIT_SUCCESS;
}
