/* The flags that describe a table, for the commands that make one. */
#ifndef CLI_TABLE_FLAGS_H
#define CLI_TABLE_FLAGS_H

#include "cli.h"

typedef struct name_list {
    const char **names;
    size_t count;
    char *text;
} name_list;

/* Cuts a flag's value at its commas. A flag that is not given has no names. */
name_list name_list_of(const flag_value *flag);
void name_list_free(name_list *list);

typedef struct table_flags {
    sdbs_table_options options;
    name_list locations; /* which the options borrow; free it */
} table_flags;

void table_flags_read(table_flags *out, const invocation *cli);

#endif
