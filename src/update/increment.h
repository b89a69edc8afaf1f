/* The callback of an update that adds to a number. */
#ifndef SDBS_UPDATE_INCREMENT_H
#define SDBS_UPDATE_INCREMENT_H

#include "sdbshard/update.h"

typedef struct sdbs__increment {
    const char *name;
    int64_t amount;
    bool encoded; /* only the form of sdbs_encode_int64() will do */
    int64_t sum;  /* from the latest call */
} sdbs__increment;

/* Its data is an sdbs__increment. */
sdbs_update_fn sdbs__increment_apply;

#endif
