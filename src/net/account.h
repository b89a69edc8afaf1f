/* What is kept of each attempt: its domain's counters and pace, and a line in the log. */
#ifndef SDBS_NET_ACCOUNT_H
#define SDBS_NET_ACCOUNT_H

#include "net/request.h"

void sdbs__account_for(const sdbs__request *request, const sdbs__transfer *transfer,
                       sdbs__verdict verdict);

#endif
