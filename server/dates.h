/* How requests and replies spell a time. */
#ifndef SDBS_SERVER_DATES_H
#define SDBS_SERVER_DATES_H

#include "server/text.h"

/* Reads an XML Schema dateTime of at most millisecond precision. No zone means UTC. */
bool sdbs__server_parse_time(int64_t *epoch_ms, server_text text);

typedef struct server_http_date {
    char text[40];
} server_http_date;

/* The value of a Date header, if the thread is in the C locale. */
server_http_date sdbs__server_http_date(int64_t epoch_ms);

#endif
