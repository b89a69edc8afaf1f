#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"

void sdbs__log(const sdbs__logger *logger, sdbs_log_level level, const char *domain,
               const char *format, ...)
{
    char message[sizeof(sdbs_error) + 256]; /* room to quote any error whole */
    va_list args;

    if (!sdbs__log_wants(logger, level))
        return;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    logger->callback(&(sdbs_log_event){level, message, domain}, logger->data);
}
