/* How a measured client takes its orders: see Client in canned.py. */
#ifndef SDBS_BENCH_ORDERS_H
#define SDBS_BENCH_ORDERS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct order {
    const char *operation;
    size_t count;
    size_t in_flight; /* 0 for blocking calls */
} order;

static inline void obey_orders(void (*obey)(const order *))
{
    for (char line[64]; fgets(line, sizeof(line), stdin);) {
        char *rest = line + strcspn(line, " ");
        order next = {line};

        *rest++ = '\0';
        next.count = strtoul(rest, &rest, 10);
        next.in_flight = strtoul(rest, NULL, 10);
        obey(&next);
        puts("done");
        fflush(stdout);
    }
}

#endif
