/* The settings: one table behind the flags, sdbs_mock_start() and sdbs_mock_set(). */
#ifndef SDBS_MOCK_SETTINGS_H
#define SDBS_MOCK_SETTINGS_H

#include "common.h"
#include "server/auth.h"

enum {
    LAST_FAULT = SDBS_MOCK_FAULT_EXPIRED_TOKEN,
    LONGEST_DELAY_MS = 24 * 60 * 60 * 1000
};

typedef struct mock_random {
    uint64_t seed;
    uint64_t state;
} mock_random;

typedef struct mock_settings {
    int64_t port;
    server_credentials *credentials; /* newest first */
    int64_t domain_bytes;
    int64_t domain_attributes;
    int64_t max_domains;
    int64_t write_rate;
    int64_t latency_ms;
    int64_t create_ms;
    int64_t appear_ms;
    int64_t stale_ms;
    double fault_chances[LAST_FAULT + 1]; /* by kind */
    mock_random random;
    int64_t late_ms;
    int64_t slow_ms;
    int64_t clock_skew_ms;
    int64_t expires_tolerance_ms;
    int64_t page_items;
    int64_t request_timeout_ms;
    int64_t idle_timeout_s;
    sdbs__buffer data_path;
    sdbs__buffer tls_cert; /* PEM text */
    sdbs__buffer tls_key;
} mock_settings;

/* Fills zeroed settings from a list as sdbs_mock_start() takes it. Dispose of them either way. */
bool sdbs__mock_settings_init(mock_settings *settings, const char *const *given,
                              sdbs_mock_error *error);

/* Applies one "name=value" to the settings of a running server, or changes nothing. */
bool sdbs__mock_settings_change(mock_settings *settings, const char *assignment,
                                sdbs_mock_error *error);

/* The same, with the name and the value apart. A NULL value is refused as missing. */
bool sdbs__mock_settings_assign(mock_settings *settings, server_text name, const char *value,
                                sdbs_mock_error *error);

/* Undoes every change since `earlier` was copied, by plain assignment, from the same settings. */
void sdbs__mock_settings_restore(mock_settings *settings, const mock_settings *earlier);

/* The value of sdbs_mock_setting_at(index), or NULL if that is not a plain number. */
const int64_t *sdbs__mock_settings_number(const mock_settings *settings, size_t index);

void sdbs__mock_settings_dispose(mock_settings *settings);

#endif
