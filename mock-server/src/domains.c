/* The four actions on whole domains. */
#include <inttypes.h>

#include "actions.h"
#include "server/xml.h"
#include "spells.h"
#include "token.h"

int64_t sdbs__mock_domain_id(mock_db *db, server_text name)
{
    mock_domain domain;

    sdbs__mock_db_begin(db);
    bool found = name.bytes && sdbs__mock_domain_find(&domain, db, name);
    sdbs__mock_db_end(db, false);
    return found ? domain.id : 0;
}

bool sdbs__mock_open_domain(mock_domain *out, const mock_call *call, server_text name)
{
    /* To a stale read a new domain is empty, not absent. No item has the domain ID 0. */
    if (!sdbs__mock_domain_find(out, call->db, name))
        *out = (mock_domain){0};

    int64_t id =
        out->id == 0 && call->current_db ? sdbs__mock_domain_id(call->current_db, name) : out->id;
    if (id == 0 || sdbs__mock_spell_lasts(call->spells, id, SPELL_HIDDEN))
        return REFUSE_NO_SUCH_DOMAIN(call->reply);
    return true;
}

bool sdbs__mock_create_domain(const mock_call *call)
{
    server_text name = call->command->domain;
    mock_domain domain;

    /* Even if it exists: nothing promises that the service looks at that first. */
    if (sdbs__mock_domain_count(call->db) >= call->settings->max_domains)
        return REFUSE(call->reply, NumberDomainsExceeded,
                      "The account has reached its limit of %" PRId64 " domains.",
                      call->settings->max_domains);
    if (sdbs__mock_domain_find(&domain, call->db, name))
        return true;
    sdbs__mock_domain_create(call->db, name);
    if (call->settings->appear_ms > 0 && sdbs__mock_domain_find(&domain, call->db, name) &&
        !sdbs__mock_spell_start(call->spells, domain.id, SPELL_HIDDEN, call->settings->appear_ms))
        return REFUSE(call->reply, InternalError, "The server failed: out of memory.");
    return true;
}

bool sdbs__mock_delete_domain(const mock_call *call)
{
    server_text name = call->command->domain;
    mock_domain domain;

    if (!sdbs__mock_domain_find(&domain, call->db, name))
        return true;
    /* AWS documents the refusal but not its code, so this one gives nothing away. */
    if (sdbs__mock_spell_lasts(call->spells, domain.id, SPELL_EXPORTED))
        return REFUSE(call->reply, ConflictException, "The domain (%s) is in use.", EXCERPT(name));
    sdbs__mock_domain_delete(call->db, &domain);
    return true;
}

bool sdbs__mock_list_domains(const mock_call *call)
{
    const server_text scope = text_of("all domains"); /* no domain can have this name */
    sdbs__buffer *xml = &call->reply->body;
    mock_position position;
    uint64_t room = call->command->page_size;

    if (!sdbs__mock_token_read(&position, call->command->next_token, scope, call->reply))
        return false;

    mock_rows *domains = sdbs__mock_domains_after(call->db, position.last_id);
    sdbs__buffer_puts(xml, "<ListDomainsResult>");
    while (sdbs__mock_db_next(call->db, domains)) {
        if (sdbs__mock_spell_lasts(call->spells, sdbs__mock_row_number(domains, 0), SPELL_HIDDEN))
            continue;
        if (room-- == 0) {
            sdbs__mock_token_write(xml, position, scope);
            break;
        }
        position.last_id = sdbs__mock_row_number(domains, 0);
        sdbs__server_xml_element(xml, "DomainName", sdbs__mock_row_text(domains, 1));
    }
    sdbs__buffer_puts(xml, "</ListDomainsResult>");
    return true;
}

bool sdbs__mock_domain_metadata(const mock_call *call)
{
    mock_domain domain;

    if (!sdbs__mock_open_domain(&domain, call, call->command->domain))
        return false;

    const sdbs_domain_info info = {
        .item_count = (uint64_t)domain.item_count,
        .item_name_bytes = (uint64_t)domain.item_bytes,
        .attr_name_count = (uint64_t)domain.name_count,
        .attr_name_bytes = (uint64_t)domain.name_bytes,
        .value_count = (uint64_t)domain.pair_count,
        .value_bytes = (uint64_t)domain.value_bytes,
        .timestamp = (uint64_t)(call->now_ms / 1000),
    };
    sdbs__server_xml_metadata(&call->reply->body, &info);
    return true;
}
