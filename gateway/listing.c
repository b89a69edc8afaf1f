#include "gateway/listing.h"

#include <stdio.h>

#include <openssl/sha.h>

#include "sdbshard/admin.h"
#include "server/xml.h"

typedef struct domain_name {
    char text[SDBS_MAX_DOMAIN_NAME + 1];
} domain_name;

/* The first names after the token's, in order. One more than a page shows that another follows. */
typedef struct listing {
    domain_name after;
    size_t count;
    domain_name names[LARGEST_DOMAIN_PAGE + 2];
} listing;

/* The last name of a page and its checksum, so that any gateway can go on from there. */
typedef struct token {
    char text[sizeof(domain_name) + sizeof(":01234567")];
} token;

static token token_after(const char *name)
{
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    token made;

    SHA256((const unsigned char *)name, strlen(name), digest);
    snprintf(made.text, sizeof(made.text), "%s:%02x%02x%02x%02x", name, digest[0], digest[1],
             digest[2], digest[3]);
    return made;
}

static bool read_token(domain_name *out, server_text given)
{
    if (!given.bytes)
        return true;
    snprintf(out->text, sizeof(out->text), "%.*s", (int)strcspn(given.bytes, ":"), given.bytes);
    return text_is(given, token_after(out->text).text);
}

/* A table may have a name too short for a domain, which no client could use. */
static void consider(listing *page, const char *name)
{
    size_t place = page->count;

    if (strlen(name) < SHORTEST_DOMAIN_NAME || strcmp(name, page->after.text) <= 0)
        return;
    while (place > 0 && strcmp(name, page->names[place - 1].text) < 0)
        place--;
    if (place > 0 && strcmp(name, page->names[place - 1].text) == 0)
        return;
    memmove(&page->names[place + 1], &page->names[place],
            (page->count - place) * sizeof(domain_name));
    snprintf(page->names[place].text, sizeof(domain_name), "%s", name);
    page->count = SDBS__MIN(page->count + 1, LARGEST_DOMAIN_PAGE + 1);
}

static void consider_all(listing *page, const sdbs_names *names)
{
    for (size_t i = 0; names && i < sdbs_names_count(names); i++)
        consider(page, sdbs_names_at(names, i));
}

/* SimpleDB promises no order, so each page takes its whole list. */
static sdbs_status consider_plain_domains(listing *page, relay_call *call, sdbs_error **error)
{
    sdbs_names *names = NULL;
    sdbs_status status;

    do {
        sdbs_names *earlier = names;

        status = sdbs_domain_list(
            &names, call->relay->client, 0, earlier ? sdbs_names_next_token(earlier) : NULL,
            SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call), .outside_tables = true), error);
        sdbs_names_free(earlier);
        consider_all(page, names);
    } while (status == SDBS_OK && sdbs_names_next_token(names));
    sdbs_names_free(names);
    return status;
}

static sdbs_status consider_tables(listing *page, relay_call *call, sdbs_error **error)
{
    sdbs_names *names = NULL;
    sdbs_status status = sdbs_table_list(
        &names, call->relay->client, SDBS_CALL_OPTIONS(.timeout_ms = call_timeout_ms(call)), error);

    consider_all(page, names);
    sdbs_names_free(names);
    return status;
}

static void write_page(relay_call *call, const listing *page)
{
    sdbs__buffer *xml = &call->reply.body;
    size_t shown = SDBS__MIN(page->count, (size_t)call->command.page_size);

    sdbs__buffer_puts(xml, "<ListDomainsResult>");
    for (size_t i = 0; i < shown; i++)
        sdbs__server_xml_element(xml, "DomainName", text_of(page->names[i].text));
    if (shown < page->count)
        sdbs__server_xml_element(xml, "NextToken",
                                 text_of(token_after(page->names[shown - 1].text).text));
    sdbs__buffer_puts(xml, "</ListDomainsResult>");
}

sdbs_status list_domains(relay_call *call, sdbs_error **error)
{
    listing page = {0};

    if (!read_token(&page.after, call->command.next_token)) {
        count_refusal(call->relay, REFUSED_INVALID);
        (void)REFUSE_BAD_TOKEN(&call->reply);
        return SDBS_OK;
    }

    sdbs_status status = consider_plain_domains(&page, call, error);
    if (status == SDBS_OK)
        status = consider_tables(&page, call, error);
    if (status == SDBS_OK)
        write_page(call, &page);
    return status;
}
