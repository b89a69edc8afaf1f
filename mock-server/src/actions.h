/* The ten actions. Each runs in a transaction, which is rolled back if it refuses the request. */
#ifndef SDBS_MOCK_ACTIONS_H
#define SDBS_MOCK_ACTIONS_H

#include "base/list.h"
#include "items.h"
#include "server/command.h"
#include "settings.h"

typedef struct mock_call {
    const server_command *command;
    const mock_settings *settings;
    int64_t now_ms; /* by the server's clock */
    mock_db *db;
    mock_db *current_db; /* in a stale read, the store that `db` lags behind; otherwise NULL */
    sdbs__link *spells;  /* NULL while a replica repeats a write */
    server_reply *reply;
} mock_call;

/* Returns false if it has refused the request. */
typedef bool mock_action(const mock_call *call);

/*
 * Checks a request from its method to its signature, applies it and writes the reply's body. The
 * caller holds the server's lock.
 */
void sdbs__mock_perform(server_reply *reply, sdbs_mock *mock, const server_request *request);

/* domains.c */
bool sdbs__mock_create_domain(const mock_call *call);
bool sdbs__mock_delete_domain(const mock_call *call);
bool sdbs__mock_list_domains(const mock_call *call);
bool sdbs__mock_domain_metadata(const mock_call *call);

/* Finds a domain, or refuses the request. */
bool sdbs__mock_open_domain(mock_domain *out, const mock_call *call, server_text name);

/* The domain's ID, or 0 if there is none. It runs a transaction of its own. */
int64_t sdbs__mock_domain_id(mock_db *db, server_text name);

/* writes.c: all four */
bool sdbs__mock_write(const mock_call *call);

/* reads.c and select.c */
bool sdbs__mock_get_attributes(const mock_call *call);
bool sdbs__mock_select(const mock_call *call);

#endif
