#include "net/account.h"

#include "net/log.h"

static void count(sdbs__meter *meter, const sdbs__request *request, const sdbs__transfer *transfer,
                  uint64_t latency_us)
{
    sdbs_domain_stats *counters = &meter->counters;

    counters->requests++;
    counters->retries += request->attempts > 0;
    counters->bytes_sent += transfer->request.length * transfer->sends;
    counters->bytes_received += transfer->reply.length;
    counters->latency_us += latency_us;
    counters->max_latency_us = SDBS__MAX(counters->max_latency_us, latency_us);
    meter->box_usage += request->reply.box_usage;
}

static void log_pace(const sdbs__request *request, double before, double after)
{
    const sdbs_client *client = request->task.loop->client;

    if (before <= 0 && after > 0)
        sdbs__log(client, SDBS_LOG_INFO, request->domain,
                  "domain %s is throttling, so its writes are paced, at first to %.0f a second",
                  request->domain, after);
    else if (before > 0 && after <= 0)
        sdbs__log(client, SDBS_LOG_INFO, request->domain, "writes to domain %s are no longer paced",
                  request->domain);
}

void sdbs__account_for(const sdbs__request *request, const sdbs__transfer *transfer,
                       sdbs__verdict verdict)
{
    const sdbs_client *client = request->task.loop->client;
    sdbs__meter *meter = request->meter;
    sdbs__time now = sdbs__now();
    sdbs__time latency = now - request->sent_at;
    bool throttled = verdict.kind == SDBS__THROTTLED;

    sdbs__lock();
    double rate_before = meter->logged_rate;
    count(meter, request, transfer, (uint64_t)latency);
    meter->counters.throttles += throttled;
    if (sdbs__request_is_paced(request) && !request->probing)
        sdbs__pace_record(&meter->pace, throttled, now);
    double rate_after = meter->logged_rate = meter->pace.rate;
    sdbs__unlock();

    if (sdbs__log_wants(client, SDBS_LOG_DEBUG))
        sdbs__log(client, SDBS_LOG_DEBUG, request->domain,
                  "%s%s%s: HTTP status %d, %zu bytes sent, %zu received, %lld us",
                  sdbs__action_name(request->probing ? SDBS__GET_ATTRIBUTES : request->action),
                  *request->domain ? " on " : "", request->domain, transfer->http_status,
                  transfer->request.length, transfer->reply.length, (long long)latency);
    log_pace(request, rate_before, rate_after);
}
