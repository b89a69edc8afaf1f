/* Shorthands for a hashed TABLE whose item "u<N>" has the value "v<N>" in the attribute "email". */
#ifndef SDBS_TESTS_INDEXED_TABLE_H
#define SDBS_TESTS_INDEXED_TABLE_H

#include <stdio.h>

#include "fixture.h"

#define CLAIMS TABLE "_index-3" /* the table of a new table's first index */

static inline sdbs_status put_email(const char *id, const char *value)
{
    return sdbs_table_put(table, id, PAIR("email", value), NULL, &err);
}

static inline void add_users(size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char id[32], value[32];

        snprintf(id, sizeof(id), "u%zu", i);
        snprintf(value, sizeof(value), "v%zu", i);
        OK(put_email(id, value));
    }
}

static inline void create_users(size_t domains, size_t count)
{
    create_table_with((sdbs_table_options){.kind = SDBS_TABLE_HASHED, .domains = domains});
    add_users(count);
}

static inline sdbs_status create_index(void)
{
    return sdbs_table_create_index(table, "email", NULL, &err);
}

static inline void assert_holder(const char *value, const char *id)
{
    sdbs_item *item = NULL;

    OK(sdbs_table_look_up(&item, table, "email", value, NULL, &err));
    assert_string_equal(sdbs_item_name(item), id);
    sdbs_item_free(item);
}

/* The state of the table's only index, or "none". */
static inline void assert_index(const char *state)
{
    sdbs_table_info *info = NULL;

    OK(sdbs_table_status(&info, table, NULL, &err));
    assert_true(info->index_count <= 1);
    assert_string_equal(info->index_count ? info->indexes[0]->state : "none", state);
    sdbs_table_info_free(info);
}

static inline size_t count_index_domains(void)
{
    sdbs_names *names = NULL;
    size_t count = 0;

    OK(sdbs_domain_list(&names, client, 0, NULL, NULL, &err));
    for (size_t i = 0; i < sdbs_names_count(names); i++)
        count += strstr(sdbs_names_at(names, i), "_index-") != NULL;
    sdbs_names_free(names);
    return count;
}

/* Pass `interrupt` as `on_progress`, and one of these as the data. */
typedef struct interruption {
    const char *step;
    size_t skip;       /* reports of that step to let by */
    void (*act)(void); /* once; NULL stops the call instead */
    bool has_come;
} interruption;

static inline bool interrupt(const sdbs_census_progress *progress, void *data)
{
    interruption *self = data;

    if (self->has_come || strcmp(progress->step, self->step) != 0 || self->skip-- > 0)
        return true;
    self->has_come = true;
    if (self->act)
        self->act();
    return self->act != NULL;
}

#define AT_STEP(...) \
    SDBS_INDEX_OPTIONS(.on_progress = interrupt, .data = &(interruption){__VA_ARGS__})

#endif
