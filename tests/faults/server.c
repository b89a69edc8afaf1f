/*
 * The mock, under a driver's control: faulty_server SETTING...
 *
 * It prints its URL, then answers each line of stdin with one line, and stops at the end of stdin.
 *   NAME=VALUE   changes a setting, and prints "ok"
 *   settle       waits until no late request is left, and prints the log's totals as JSON
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "sdbshard/mock.h"

typedef struct totals {
    size_t requests;
    size_t faults[SDBS_MOCK_FAULT_REPLY + 1];
    size_t late_waiting;
    size_t late_applied;
    size_t late_expired;
} totals;

static totals count_requests(sdbs_mock *mock)
{
    sdbs_mock_log *log = sdbs_mock_read_log(mock);

    if (!log)
        abort();

    totals sum = {.requests = log->count};
    for (size_t i = 0; i < log->count; i++) {
        const sdbs_mock_request *request = log->requests[i];

        sum.faults[request->fault]++;
        if (request->fault == SDBS_MOCK_FAULT_LATE) {
            sum.late_waiting += request->late_status == 0;
            sum.late_applied += request->late_status == 200;
            sum.late_expired += strcmp(request->code, "RequestExpired") == 0;
        }
    }
    sdbs_mock_log_free(log);
    return sum;
}

static void settle(sdbs_mock *mock)
{
    totals sum;

    while ((sum = count_requests(mock)).late_waiting > 0)
        nanosleep(&(struct timespec){.tv_nsec = 200000000}, NULL);
    printf("{\"requests\":%zu,\"500\":%zu,\"503\":%zu,\"drop-request\":%zu,\"drop-reply\":%zu,"
           "\"truncate\":%zu,\"late\":%zu,\"late-applied\":%zu,\"late-expired\":%zu}\n",
           sum.requests, sum.faults[SDBS_MOCK_FAULT_500], sum.faults[SDBS_MOCK_FAULT_503],
           sum.faults[SDBS_MOCK_FAULT_DROP_REQUEST], sum.faults[SDBS_MOCK_FAULT_DROP_REPLY],
           sum.faults[SDBS_MOCK_FAULT_TRUNCATE], sum.faults[SDBS_MOCK_FAULT_LATE], sum.late_applied,
           sum.late_expired);
}

int main(int argc, const char *const *argv)
{
    sdbs_mock *mock = NULL;
    sdbs_mock_error error;
    char line[256];

    if (!sdbs_mock_start(&mock, argc > 1 ? argv + 1 : NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts(sdbs_mock_url(mock));
    while (fgets(line, sizeof(line), stdin)) {
        line[strcspn(line, "\n")] = '\0';
        if (strcmp(line, "settle") == 0)
            settle(mock);
        else
            puts(sdbs_mock_set(mock, line, &error) ? "ok" : error.message);
    }
    sdbs_mock_stop(mock);
    return EXIT_SUCCESS;
}
