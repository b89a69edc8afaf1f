/* The public API: starting and stopping a server, and controlling it from other threads. */
#include <stdarg.h>
#include <stdio.h>

#include "actions.h"
#include "clock.h"
#include "faults.h"
#include "server.h"
#include "spells.h"
#include "store.h"
#include "throttle.h"

#define NULL_ARGUMENT(error) BAD_ARGUMENT(error, "a required argument is NULL")
#define NO_SUCH_DOMAIN(error, name) \
    BAD_ARGUMENT(error, "there is no domain '%s'", EXCERPT(text_of(name)))

void sdbs__mock_error_set(sdbs_mock_error *error, bool bad_argument, const char *format, ...)
{
    va_list args;

    if (!error)
        return;
    error->bad_argument = bad_argument;
    va_start(args, format);
    vsnprintf(error->message, sizeof(error->message), format, args);
    va_end(args);
}

bool sdbs_mock_start(sdbs_mock **out, const char *const *settings, sdbs_mock_error *error)
{
    if (!out)
        return NULL_ARGUMENT(error);
    *out = NULL;

    sdbs_mock *mock = malloc(sizeof(*mock));
    if (!mock)
        return NO_MEMORY(error);
    *mock = (sdbs_mock){.started_ms = sdbs__mock_monotonic_ms(), .lock = PTHREAD_MUTEX_INITIALIZER};
    sdbs__list_init(&mock->replica.backlog);
    sdbs__list_init(&mock->write_buckets);
    sdbs__list_init(&mock->spells);
    sdbs__list_init(&mock->script);
    sdbs__mock_log_init(&mock->log);

    bool configured = sdbs__mock_settings_init(&mock->settings, settings, error);
    mock->first_settings = mock->settings;
    if (!configured || !sdbs__mock_store_open(&mock->db, mock->settings.data_path.data, error) ||
        !sdbs__mock_listen(mock, error) ||
        !sdbs__mock_loop_start(&mock->loop, mock->front.daemon, error)) {
        sdbs_mock_stop(mock);
        return false;
    }
    *out = mock;
    return true;
}

static void forget_requests(sdbs_mock *mock)
{
    sdbs__mock_log_clear(&mock->log);
    sdbs__mock_script_clear(&mock->script);
    sdbs__mock_throttle_clear(&mock->write_buckets);
    sdbs__mock_spells_clear(&mock->spells);
    sdbs__mock_replica_drop(&mock->replica);
}

void sdbs_mock_stop(sdbs_mock *mock)
{
    if (!mock)
        return;
    sdbs__mock_loop_stop(mock->loop);
    mock->loop = NULL;
    sdbs__mock_stop_listening(mock);
    forget_requests(mock);
    sdbs__mock_db_close(mock->db);
    sdbs__mock_settings_dispose(&mock->settings);
    pthread_mutex_destroy(&mock->lock);
    free(mock);
}

const char *sdbs_mock_url(const sdbs_mock *mock)
{
    return mock ? mock->url : "";
}

bool sdbs_mock_set(sdbs_mock *mock, const char *setting, sdbs_mock_error *error)
{
    if (!mock || !setting)
        return NULL_ARGUMENT(error);
    pthread_mutex_lock(&mock->lock);
    bool ok = sdbs__mock_settings_change(&mock->settings, setting, error);
    if (mock->settings.stale_ms == 0)
        sdbs__mock_replica_drop(&mock->replica);
    pthread_mutex_unlock(&mock->lock);
    return ok;
}

/* Returns NULL, or a static description of the failure. */
static const char *delete_every_domain(mock_db *db)
{
    mock_domain domain;

    sdbs__mock_db_begin(db);
    for (;;) {
        mock_rows *newest = sdbs__mock_domains_after(db, INT64_MAX);

        if (!sdbs__mock_db_next(db, newest) ||
            !sdbs__mock_domain_find(&domain, db, sdbs__mock_row_text(newest, 1)))
            return sdbs__mock_db_end(db, true);
        sdbs__mock_domain_delete(db, &domain);
    }
}

bool sdbs_mock_reset(sdbs_mock *mock, sdbs_mock_error *error)
{
    if (!mock)
        return NULL_ARGUMENT(error);

    pthread_mutex_lock(&mock->lock);
    const char *failure = delete_every_domain(mock->db);
    if (!failure) {
        forget_requests(mock);
        sdbs__mock_settings_restore(&mock->settings, &mock->first_settings);
        mock->reset_count++;
    }
    pthread_mutex_unlock(&mock->lock);
    return !failure || SYSTEM_FAILURE(error, "cannot delete the domains: %s", failure);
}

/* Sets a domain's quota to `*bytes` or, if that is NULL, to what the domain holds. */
static bool set_quota(sdbs_mock *mock, const char *name, const uint64_t *bytes,
                      sdbs_mock_error *error)
{
    mock_domain domain;

    if (!mock || !name)
        return NULL_ARGUMENT(error);

    pthread_mutex_lock(&mock->lock);
    sdbs__mock_db_begin(mock->db);
    bool found = sdbs__mock_domain_find(&domain, mock->db, text_of(name));
    if (found) {
        domain.quota = bytes ? (int64_t)SDBS__MIN(*bytes, INT64_MAX) : domain_bytes(&domain);
        sdbs__mock_domain_save(mock->db, &domain);
    }
    const char *failure = sdbs__mock_db_end(mock->db, true);
    pthread_mutex_unlock(&mock->lock);

    if (failure)
        return SYSTEM_FAILURE(error, "cannot set the quota: %s", failure);
    if (!found)
        return NO_SUCH_DOMAIN(error, name);
    return true;
}

bool sdbs_mock_fill_domain(sdbs_mock *mock, const char *domain, sdbs_mock_error *error)
{
    return set_quota(mock, domain, NULL, error);
}

bool sdbs_mock_set_domain_bytes(sdbs_mock *mock, const char *domain, uint64_t bytes,
                                sdbs_mock_error *error)
{
    return set_quota(mock, domain, &bytes, error);
}

bool sdbs_mock_export_domain(sdbs_mock *mock, const char *domain, uint32_t duration_ms,
                             sdbs_mock_error *error)
{
    if (!mock || !domain)
        return NULL_ARGUMENT(error);

    pthread_mutex_lock(&mock->lock);
    int64_t id = sdbs__mock_domain_id(mock->db, text_of(domain));
    bool started =
        id != 0 && sdbs__mock_spell_start(&mock->spells, id, SPELL_EXPORTED, duration_ms);
    pthread_mutex_unlock(&mock->lock);

    if (id == 0)
        return NO_SUCH_DOMAIN(error, domain);
    return started || NO_MEMORY(error);
}

bool sdbs_mock_script(sdbs_mock *mock, const sdbs_mock_fault *fault, sdbs_mock_error *error)
{
    if (!mock || !fault)
        return NULL_ARGUMENT(error);
    pthread_mutex_lock(&mock->lock);
    bool ok = sdbs__mock_script_add(&mock->script, fault, error);
    pthread_mutex_unlock(&mock->lock);
    return ok;
}

void sdbs_mock_clear_script(sdbs_mock *mock)
{
    if (!mock)
        return;
    pthread_mutex_lock(&mock->lock);
    sdbs__mock_script_clear(&mock->script);
    pthread_mutex_unlock(&mock->lock);
}

sdbs_mock_log *sdbs_mock_read_log(sdbs_mock *mock)
{
    if (!mock)
        return NULL;
    pthread_mutex_lock(&mock->lock);
    sdbs_mock_log *copy = sdbs__mock_log_copy(&mock->log);
    pthread_mutex_unlock(&mock->lock);
    return copy;
}

void sdbs_mock_clear_log(sdbs_mock *mock)
{
    if (!mock)
        return;
    pthread_mutex_lock(&mock->lock);
    sdbs__mock_log_clear(&mock->log);
    pthread_mutex_unlock(&mock->lock);
}
