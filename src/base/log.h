/* Messages for the user's log callback. */
#ifndef SDBS_BASE_LOG_H
#define SDBS_BASE_LOG_H

#include "base/macros.h"
#include "sdbshard/client.h"

typedef struct sdbs__logger {
    sdbs_log_fn *callback; /* or NULL */
    sdbs_log_level level;
    void *data;
} sdbs__logger;

static inline bool sdbs__log_wants(const sdbs__logger *logger, sdbs_log_level level)
{
    return logger->callback && level >= logger->level;
}

/* Never call it under sdbs__lock(). `domain` may be "". */
void sdbs__log(const sdbs__logger *logger, sdbs_log_level level, const char *domain,
               const char *format, ...) SDBS__PRINTF(4, 5);

#endif
