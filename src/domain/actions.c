#include "domain/actions.h"

#include <assert.h>
#include <stdio.h>

#include "query/printer.h"

static void begin_form(sdbs__request *request)
{
    sdbs__form_add_text(&request->form, "Action", sdbs__action_name(request->action));
    if (request->action != SDBS__LIST_DOMAINS && request->action != SDBS__SELECT)
        sdbs__form_add_text(&request->form, "DomainName", request->place.domain);
}

/* `value` may be NULL. */
static void add_optional(sdbs__request *request, const char *name, const char *value)
{
    if (value)
        sdbs__form_add_text(&request->form, name, value);
}

static void send_listing(sdbs__request *request, sdbs__task *task, const char *location,
                         size_t page_size, const char *next_token, sdbs__step *next)
{
    char number[24];

    snprintf(request->place.location, sizeof(request->place.location), "%s", location);
    snprintf(number, sizeof(number), "%zu", page_size);
    begin_form(request);
    add_optional(request, "MaxNumberOfDomains", page_size > 0 ? number : NULL);
    add_optional(request, "NextToken", next_token);
    sdbs__request_send(task, request, next);
}

void sdbs__list_domains(sdbs_names **out, sdbs__task *task, const char *location, size_t page_size,
                        const char *next_token, sdbs__step *next)
{
    send_listing(&(sdbs__request){SDBS__LIST_DOMAINS, .names = out}, task, location, page_size,
                 next_token, next);
}

void sdbs__probe_location(sdbs_names **out, sdbs__task *task, const char *location,
                          const sdbs__get *get, sdbs__step *next)
{
    send_listing(&(sdbs__request){SDBS__LIST_DOMAINS, .fence = get->fence, .names = out,
                                  .attempts = get->attempts},
                 task, location, 1, NULL, next);
}

void sdbs__domain_metadata(sdbs_domain_info *out, sdbs__task *task, const sdbs_place *place,
                           sdbs__step *next)
{
    sdbs__request request = {SDBS__DOMAIN_METADATA, *place, .info = out};

    begin_form(&request);
    sdbs__request_send(task, &request, next);
}

void sdbs__get_attributes(sdbs_item **out, sdbs__task *task, const sdbs_place *place,
                          const sdbs__get *get, sdbs__step *next)
{
    sdbs__request request = {SDBS__GET_ATTRIBUTES,     *place,
                             .item_name = get->name,   .item_name_length = get->name_length,
                             .fence = get->fence,      .item = out,
                             .attempts = get->attempts};

    begin_form(&request);
    sdbs__params_item(&request.form, get->name, get->name_length, NULL);
    if (get->wanted)
        sdbs__params_names(&request.form, get->wanted);
    add_optional(&request, "ConsistentRead", get->consistent ? "true" : NULL);
    sdbs__request_send(task, &request, next);
}

static void send_select(sdbs__request *request, sdbs__task *task, const char *expression,
                        size_t length, const char *next_token, bool consistent, sdbs__step *next)
{
    begin_form(request);
    sdbs__form_add(&request->form, "SelectExpression", expression, length);
    add_optional(request, "NextToken", next_token);
    add_optional(request, "ConsistentRead", consistent ? "true" : NULL);
    sdbs__request_send(task, request, next);
}

void sdbs__select(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                  const char *expression, size_t length, const char *next_token, bool consistent,
                  sdbs__step *next)
{
    send_select(&(sdbs__request){SDBS__SELECT, *place, .page = out}, task, expression, length,
                next_token, consistent, next);
}

void sdbs__select_capped(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                         const char *expression, size_t length, const char *next_token,
                         bool consistent, sdbs__reply_cap *cap, sdbs__step *next)
{
    send_select(&(sdbs__request){SDBS__SELECT, *place, .reply_cap = cap, .page = out}, task,
                expression, length, next_token, consistent, next);
}

void sdbs__select_among(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                        const sdbs__item_change *items, size_t count, const char *next_token,
                        bool may_leave, sdbs__step *next)
{
    sdbs__buffer text = {0};

    sdbs__buffer_printf(&text, "select itemName() from `%s` where itemName() in (", place->domain);
    for (size_t i = 0; i < count; i++) {
        sdbs__print_quoted(&text, (sdbs__span){items[i].name, items[i].name_length}, '\'');
        sdbs__buffer_puts(&text, i + 1 < count ? "," : ")");
    }
    if (text.failed)
        sdbs__task_out_of_memory(task, next);
    else
        send_select(&(sdbs__request){SDBS__SELECT, *place, .may_leave = may_leave, .page = out},
                    task, text.data, text.length, next_token, true, next);
    sdbs__buffer_dispose(&text);
}

void sdbs__select_names(sdbs_page **out, sdbs__task *task, const sdbs_place *place,
                        size_t page_size, const char *next_token, sdbs__step *next)
{
    char expression[SDBS_MAX_DOMAIN_NAME + 64];

    /* A domain's name cannot hold a backtick. */
    snprintf(expression, sizeof(expression), "select itemName() from `%s` limit %zu", place->domain,
             page_size);
    sdbs__select(out, task, place, expression, SDBS_NUL_TERMINATED, next_token, true, next);
}

static void add_batch(sdbs__form *form, const sdbs__item_change *items, size_t count)
{
    size_t bytes = 0;

    assert(count > 0 && count <= SDBS_MAX_BATCH_ITEMS);
    for (size_t i = 0; i < count; i++)
        bytes += sdbs__params_batch_item_bound(items[i].name_length, items[i].pairs);
    sdbs__buffer_reserve(&form->text, bytes);
    /* In signing order, so that the form has nothing to sort. */
    for (size_t i = 0, number = 1; i < count; i++) {
        const sdbs__item_change *item = &items[number - 1];

        sdbs__params_batch_item(form, number - 1, item->name, item->name_length, item->pairs);
        number = sdbs__params_next_number(number, count);
    }
}

void sdbs__send_change(sdbs__task *task, const sdbs_place *place, const sdbs__change *change,
                       sdbs__step *next)
{
    const sdbs__item_change *items = change->items;
    sdbs__request request = {change->action,
                             *place,
                             .fence = change->fence,
                             .skips_rate_limit = change->skips_rate_limit,
                             .goes_stale = change->goes_stale,
                             .is_sent_once = change->is_sent_once,
                             .may_leave = change->may_leave,
                             .resend = change->resend,
                             .has_send_slot = change->has_send_slot,
                             .uncertainty = change->uncertainty,
                             .attempts = change->attempts};

    begin_form(&request);
    if (sdbs__action_is_batch(change->action))
        add_batch(&request.form, items, change->count);
    else if (change->count > 0)
        sdbs__params_item(&request.form, items->name, items->name_length, items->pairs);
    if (change->condition)
        sdbs__params_condition(&request.form, change->condition);
    sdbs__request_send(task, &request, next);
}
