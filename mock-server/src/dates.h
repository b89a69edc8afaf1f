/* How requests and replies spell a time. */
#ifndef SDBS_MOCK_DATES_H
#define SDBS_MOCK_DATES_H

#include "common.h"

/* Reads an XML Schema dateTime of at most millisecond precision. No zone means UTC. */
bool sdbs__mock_parse_time(int64_t *epoch_ms, mock_text text);

typedef struct mock_http_date {
    char text[40];
} mock_http_date;

/* The value of a Date header, if the thread is in the C locale. */
mock_http_date sdbs__mock_http_date(int64_t epoch_ms);

#endif
