#include "base/names.h"

#include <stdlib.h>
#include <string.h>

static char **array_of(const sdbs_names *names)
{
    return (char **)(void *)names->names.data;
}

bool sdbs__names_add(sdbs_names *names, const char *name)
{
    if (!sdbs__buffer_reserve(&names->names, sizeof(char *)))
        return false;

    char *copy = strdup(name);
    if (!copy)
        return false;
    array_of(names)[sdbs_names_count(names)] = copy;
    sdbs__buffer_commit(&names->names, sizeof(char *));
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void sdbs__names_sort(sdbs_names *names)
{
    if (sdbs_names_count(names) > 1)
        qsort(array_of(names), sdbs_names_count(names), sizeof(char *), compare_names);
}

size_t sdbs_names_count(const sdbs_names *names)
{
    return names->names.length / sizeof(char *);
}

const char *sdbs_names_at(const sdbs_names *names, size_t index)
{
    return index < sdbs_names_count(names) ? array_of(names)[index] : NULL;
}

const char *sdbs_names_next_token(const sdbs_names *names)
{
    return names->next_token;
}

void sdbs_names_free(sdbs_names *names)
{
    if (!names)
        return;
    for (size_t i = 0; i < sdbs_names_count(names); i++)
        free(array_of(names)[i]);
    sdbs__buffer_dispose(&names->names);
    free(names->next_token);
    free(names);
}
