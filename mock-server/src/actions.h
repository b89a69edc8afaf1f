/* The ten actions. Each runs in a transaction, which is rolled back if it refuses the request. */
#ifndef SDBS_MOCK_ACTIONS_H
#define SDBS_MOCK_ACTIONS_H

#include "base/list.h"
#include "items.h"
#include "request.h"
#include "settings.h"

/* BoxUsage before any charge for size, in 1e-10 machine hours. */
enum {
    USAGE_DOMAIN_CHANGE = 55590278,
    USAGE_DOMAIN_READ = 71759,
    USAGE_WRITE = 219907,
    USAGE_GET = 93202,
    USAGE_SELECT = 140000,
    USAGE_COUNT = 224338,
    USAGE_REFUSED_SELECT = 137200
};

typedef struct mock_call {
    const mock_params *params;
    size_t body_bytes; /* as sent */
    const mock_settings *settings;
    int64_t now_ms; /* by the server's clock */
    mock_db *db;
    mock_db *current_db; /* in a stale read, the store that `db` lags behind; otherwise NULL */
    sdbs__link *spells;  /* NULL while a replica repeats a write */
    mock_reply *reply;
} mock_call;

/* Returns false if it has refused the request. */
typedef bool mock_action(const mock_call *call);

/*
 * Checks a request from its method to its signature, applies it and writes the reply's body. The
 * caller holds the server's lock.
 */
void sdbs__mock_perform(mock_reply *reply, sdbs_mock *mock, const mock_request *request);

bool sdbs__mock_is_action(const char *name);

/* domains.c */
bool sdbs__mock_create_domain(const mock_call *call);
bool sdbs__mock_delete_domain(const mock_call *call);
bool sdbs__mock_list_domains(const mock_call *call);
bool sdbs__mock_domain_metadata(const mock_call *call);

/* Finds a domain, by this name or by the DomainName parameter, or refuses the request. */
bool sdbs__mock_open_domain_named(mock_domain *out, const mock_call *call, mock_text name);
bool sdbs__mock_open_domain(mock_domain *out, const mock_call *call);

/* The domain's ID, or 0 if there is none. It runs a transaction of its own. */
int64_t sdbs__mock_domain_id(mock_db *db, mock_text name);

/* writes.c */
bool sdbs__mock_put_attributes(const mock_call *call);
bool sdbs__mock_delete_attributes(const mock_call *call);
bool sdbs__mock_batch_put_attributes(const mock_call *call);
bool sdbs__mock_batch_delete_attributes(const mock_call *call);

/* condition.c: tests the call's condition, if it has one, or refuses the request. */
bool sdbs__mock_check_condition(const mock_call *call, const mock_item *item);

/* reads.c and select.c */
bool sdbs__mock_get_attributes(const mock_call *call);
bool sdbs__mock_select(const mock_call *call);

#endif
