#include "replica.h"

#include "clock.h"

enum {
    MOST_BACKLOG_BYTES = 256000000
};

typedef struct queued_write {
    sdbs__link link;
    int64_t committed_ms;
    size_t size;
    mock_action *run;
    server_action action;
    server_params params;
    server_param storage[]; /* followed by their text */
} queued_write;

/* The store has accepted each write, so no quota of the replica's may refuse it. */
static const mock_settings no_quotas = {
    .domain_bytes = INT64_MAX, .domain_attributes = INT64_MAX, .max_domains = INT64_MAX};

static bool lift_domain_quotas(mock_db *db)
{
    mock_domain domain;

    sdbs__mock_db_begin(db);
    mock_rows *domains = sdbs__mock_domains_after(db, INT64_MAX);
    while (sdbs__mock_db_next(db, domains)) {
        if (sdbs__mock_domain_find(&domain, db, sdbs__mock_row_text(domains, 1))) {
            domain.quota = DEFAULT_QUOTA;
            sdbs__mock_domain_save(db, &domain);
        }
    }
    return !sdbs__mock_db_end(db, true);
}

bool sdbs__mock_replica_prepare(mock_replica *replica, const mock_call *call)
{
    if (replica->db)
        return true;
    if (sdbs__mock_db_copy(&replica->db, call->db) && lift_domain_quotas(replica->db))
        return true;
    sdbs__mock_replica_drop(replica);
    return REFUSE(call->reply, InternalError, "The server could not copy its data for stale-ms.");
}

/* Points `text` at a copy in `room`, and returns the rest of the room. */
static char *move_text(server_text *text, char *room)
{
    text->bytes = memcpy(room, text->bytes, text->length);
    room[text->length] = '\0';
    return room + text->length + 1;
}

static queued_write *copy_write(mock_action *run, server_action action, const server_params *params)
{
    size_t size = sizeof(queued_write) + params->count * sizeof(server_param);

    for (size_t i = 0; i < params->count; i++)
        size += params->first[i].name.length + 1 + params->first[i].value.length + 1;

    queued_write *copy = malloc(size);
    if (!copy)
        return NULL;
    *copy = (queued_write){
        .committed_ms = sdbs__mock_monotonic_ms(), .size = size, .run = run, .action = action};
    copy->params = (server_params){.first = copy->storage, .count = params->count};

    char *room = (char *)&copy->storage[params->count];
    for (size_t i = 0; i < params->count; i++) {
        server_param param = params->first[i];

        room = move_text(&param.name, room);
        room = move_text(&param.value, room);
        copy->storage[i] = param;
    }
    return copy;
}

void sdbs__mock_replica_follow(mock_replica *replica, mock_action *write, server_action action,
                               const server_params *params)
{
    queued_write *queued = copy_write(write, action, params);

    if (!queued) {
        sdbs__mock_replica_drop(replica);
        return;
    }
    sdbs__list_append(&replica->backlog, &queued->link);
    replica->backlog_bytes += queued->size;
}

/* The replica is as the store was then, so the write's condition holds again. */
static bool replay(mock_db *db, const queued_write *write)
{
    server_reply unheard = {0};
    server_command command;
    const mock_call call = {
        .command = &command, .settings = &no_quotas, .db = db, .reply = &unheard};

    sdbs__mock_db_begin(db);
    bool ok = sdbs__server_command_read(&command, write->action, &write->params, 0, &unheard) &&
              write->run(&call);
    command_dispose(&command);
    sdbs__buffer_dispose(&unheard.body);
    return !sdbs__mock_db_end(db, ok) && ok;
}

void sdbs__mock_replica_catch_up(mock_replica *replica, int64_t stale_ms)
{
    int64_t now_ms = sdbs__mock_monotonic_ms();
    bool in_use = stale_ms > 0;

    while (in_use && !sdbs__list_is_empty(&replica->backlog)) {
        queued_write *oldest = SDBS__OWNER(replica->backlog.next, queued_write, link);

        if (now_ms - oldest->committed_ms <= stale_ms &&
            replica->backlog_bytes <= MOST_BACKLOG_BYTES)
            break;
        in_use = replay(replica->db, oldest);
        replica->backlog_bytes -= oldest->size;
        free(SDBS__OWNER(sdbs__list_shift(&replica->backlog), queued_write, link));
    }
    if (!in_use)
        sdbs__mock_replica_drop(replica);
}

void sdbs__mock_replica_drop(mock_replica *replica)
{
    while (!sdbs__list_is_empty(&replica->backlog))
        free(SDBS__OWNER(sdbs__list_shift(&replica->backlog), queued_write, link));
    replica->backlog_bytes = 0;
    sdbs__mock_db_close(replica->db);
    replica->db = NULL;
}
