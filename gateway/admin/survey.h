/* What the admin port last learned of the tables, and the work of learning it again. */
#ifndef SDBS_GATEWAY_ADMIN_SURVEY_H
#define SDBS_GATEWAY_ADMIN_SURVEY_H

#include "traffic.h"

enum {
    FAILURE_SIZE = 1024
};

typedef struct surveyed_table {
    struct surveyed_table *next; /* by name */
    char name[SDBS_MAX_TABLE_NAME + 1];
    sdbs_table *handle;    /* only the surveyor's thread uses it */
    sdbs_table_info *info; /* of the last try that succeeded, or NULL */
    int64_t measured_at_ms;
    char failure[FAILURE_SIZE]; /* of the last try, or "" */
} surveyed_table;

typedef struct survey {
    surveyed_table *tables;
    size_t tables_left_out;
    char failure[FAILURE_SIZE]; /* of the last try to list them, or "" */
    bool has_ended;             /* at least once */
    bool is_under_way;
    traffic_sample baseline; /* from 5 to 10 s ago, unless the surveyor has been busy since */
} survey;

/* Whether the last survey measured every domain of every table. */
bool survey_is_whole(const survey *findings);

/* A thread that measures the tables, but only when someone wants to see them. */
typedef struct surveyor surveyor;

/* It borrows the client. NULL if it cannot start. */
surveyor *surveyor_start(sdbs_client *client);

/* Starts a survey unless the last is recent, and waits for it until it is a second old. */
void surveyor_refresh(surveyor *self);

/* The findings stay as they are between these two calls. */
const survey *surveyor_lock(surveyor *self);
void surveyor_unlock(surveyor *self);

/* It waits for the calls about one table, whose deadlines are short. `self` may be NULL. */
void surveyor_stop(surveyor *self);

#endif
