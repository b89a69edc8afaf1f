/* The four actions on whole domains. */
#include <inttypes.h>

#include "actions.h"
#include "spells.h"
#include "token.h"
#include "xml.h"

enum {
    SHORTEST_DOMAIN_NAME = 3,
    LARGEST_DOMAIN_PAGE = 100
};

static bool check_name(mock_text name, mock_reply *reply)
{
    if (strlen(name.bytes) != name.length ||
        !sdbs__is_domain_text(name.bytes, SHORTEST_DOMAIN_NAME, SDBS_MAX_DOMAIN_NAME))
        return REFUSE(reply, InvalidParameterValue,
                      "The domain name (%s) is not %d to %d characters from a-z A-Z 0-9 _ - .",
                      EXCERPT(name), SHORTEST_DOMAIN_NAME, SDBS_MAX_DOMAIN_NAME);
    return true;
}

static bool read_name(mock_text *out, const mock_call *call)
{
    return sdbs__mock_param_require(out, call->params, "DomainName", call->reply) &&
           check_name(*out, call->reply);
}

int64_t sdbs__mock_domain_id(mock_db *db, mock_text name)
{
    mock_domain domain;

    sdbs__mock_db_begin(db);
    bool found = name.bytes && sdbs__mock_domain_find(&domain, db, name);
    sdbs__mock_db_end(db, false);
    return found ? domain.id : 0;
}

bool sdbs__mock_open_domain_named(mock_domain *out, const mock_call *call, mock_text name)
{
    if (!check_name(name, call->reply))
        return false;

    /* To a stale read a new domain is empty, not absent. No item has the domain ID 0. */
    if (!sdbs__mock_domain_find(out, call->db, name))
        *out = (mock_domain){0};

    int64_t id =
        out->id == 0 && call->current_db ? sdbs__mock_domain_id(call->current_db, name) : out->id;
    if (id == 0 || sdbs__mock_spell_lasts(call->spells, id, SPELL_HIDDEN))
        return REFUSE(call->reply, NoSuchDomain, "The domain (%s) does not exist.", EXCERPT(name));
    return true;
}

bool sdbs__mock_open_domain(mock_domain *out, const mock_call *call)
{
    mock_text name;

    return sdbs__mock_param_require(&name, call->params, "DomainName", call->reply) &&
           sdbs__mock_open_domain_named(out, call, name);
}

bool sdbs__mock_create_domain(const mock_call *call)
{
    mock_text name;
    mock_domain domain;

    if (!read_name(&name, call))
        return false;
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
    mock_text name;
    mock_domain domain;

    if (!read_name(&name, call))
        return false;
    if (!sdbs__mock_domain_find(&domain, call->db, name))
        return true;
    /* AWS documents the refusal but not its code, so this one gives nothing away. */
    if (sdbs__mock_spell_lasts(call->spells, domain.id, SPELL_EXPORTED))
        return REFUSE(call->reply, ConflictException, "The domain (%s) is in use.", EXCERPT(name));
    sdbs__mock_domain_delete(call->db, &domain);
    return true;
}

static bool read_page_size(uint64_t *out, const mock_call *call)
{
    mock_text given = sdbs__mock_param(call->params, "MaxNumberOfDomains");

    *out = LARGEST_DOMAIN_PAGE;
    if (given.bytes && (!sdbs__parse_u64(out, given.bytes, given.length) || *out < 1 ||
                        *out > LARGEST_DOMAIN_PAGE))
        return REFUSE(call->reply, InvalidParameterValue,
                      "MaxNumberOfDomains must be from 1 to %d, not (%s).", LARGEST_DOMAIN_PAGE,
                      EXCERPT(given));
    return true;
}

bool sdbs__mock_list_domains(const mock_call *call)
{
    const mock_text scope = text_of("all domains"); /* no domain can have this name */
    sdbs__buffer *xml = &call->reply->body;
    mock_position position;
    uint64_t room;

    if (!read_page_size(&room, call) ||
        !sdbs__mock_token_read(&position, call->params, scope, call->reply))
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
        sdbs__mock_xml_element(xml, "DomainName", sdbs__mock_row_text(domains, 1));
    }
    sdbs__buffer_puts(xml, "</ListDomainsResult>");
    return true;
}

static void write_number(sdbs__buffer *xml, const char *tag, int64_t number)
{
    sdbs__buffer_printf(xml, "<%s>%" PRId64 "</%s>", tag, number, tag);
}

bool sdbs__mock_domain_metadata(const mock_call *call)
{
    sdbs__buffer *xml = &call->reply->body;
    mock_domain domain;

    if (!sdbs__mock_open_domain(&domain, call))
        return false;
    sdbs__buffer_puts(xml, "<DomainMetadataResult>");
    write_number(xml, "ItemCount", domain.item_count);
    write_number(xml, "ItemNamesSizeBytes", domain.item_bytes);
    write_number(xml, "AttributeNameCount", domain.name_count);
    write_number(xml, "AttributeNamesSizeBytes", domain.name_bytes);
    write_number(xml, "AttributeValueCount", domain.pair_count);
    write_number(xml, "AttributeValuesSizeBytes", domain.value_bytes);
    write_number(xml, "Timestamp", call->now_ms / 1000);
    sdbs__buffer_puts(xml, "</DomainMetadataResult>");
    return true;
}
