#ifndef SDBS_NET_LOG_H
#define SDBS_NET_LOG_H

#include "net/client.h"

static inline bool sdbs__log_wants(const sdbs_client *client, sdbs_log_level level)
{
    return client->log && level >= client->log_level;
}

/* Never call it under sdbs__lock(). `domain` may be "". */
void sdbs__log(const sdbs_client *client, sdbs_log_level level, const char *domain,
               const char *format, ...) SDBS__PRINTF(4, 5);

#endif
