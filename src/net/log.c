#include "net/log.h"

#include <stdarg.h>
#include <stdio.h>

void sdbs__log(const sdbs_client *client, sdbs_log_level level, const char *domain,
               const char *format, ...)
{
    char message[sizeof(sdbs_error) + 256]; /* room to quote any error whole */
    va_list args;

    if (!sdbs__log_wants(client, level))
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    client->log(&(sdbs_log_event){level, message, domain}, client->log_data);
}
