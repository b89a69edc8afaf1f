/* Choosing selects. */
#ifndef SPLIT_WORKER_QUESTION_H
#define SPLIT_WORKER_QUESTION_H

#include "lane.h"

typedef struct question {
    char token[TEXT_SIZE];
    const char *order;     /* "id", or by rank "asc" or "desc" */
    char scope[TEXT_SIZE]; /* "all", "still" for the items that nobody writes, or an owner */
    char expression[SDBS_MAX_TABLE_NAME + 128];
} question;

void question_for_rows(question *out, lane *reader);
void question_for_count(question *out, lane *reader);

#endif
