#include "gateway/report.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

#include "gateway/clock.h"

void report(const char *format, ...)
{
    char line[2000];
    va_list args;

    va_start(args, format);
    vsnprintf(line, sizeof(line), format, args);
    va_end(args);
    fprintf(stderr, "sdbshard-gateway: %s\n", line);
}

bool report_is_due(void)
{
    static atomic_int_least64_t latest_second;
    int64_t second = monotonic_ms() / 1000;

    return atomic_exchange(&latest_second, second) != second;
}
