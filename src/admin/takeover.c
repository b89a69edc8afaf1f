#include "admin/takeover.h"

#include "base/text.h"
#include "route/claim.h"
#include "route/layout_codec.h"

sdbs_status sdbs__takeover_draft(sdbs__creation *self, const sdbs_table_options *settings)
{
    if (settings->domains || settings->requests_per_hour)
        return SDBS__FAIL(&self->task.error, SDBS_ERR_INVALID,
                          "the domains exist already, so their count is found, not given");
    if (sdbs__creation_draft(self, settings) < 0)
        return self->task.error.status;
    self->takes_over = true;
    sdbs__active_dispose(&self->draft->active);
    self->draft->active = (sdbs_active_list){0};
    return SDBS_OK;
}

sdbs_status sdbs__takeover_parse_active(sdbs_active_list *out, const char *text, sdbs_error *error)
{
    sdbs_status status = sdbs__active_parse(out, text, sdbs__tag_spell(SDBS_MAX_TAGS).text, error);

    if (status == SDBS_ERR_INVALID)
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "\"%s\" is not an active list, which is distinct tags such as A,C,D",
                          sdbs__excerpt(text, SDBS_NUL_TERMINATED).text);
    out->next = 0;
    for (size_t i = 0; i < out->count; i++)
        out->next = SDBS__MAX(out->next, out->tags[i].tag + 1);
    return status;
}

static sdbs_status check_name(sdbs__creation *self, const char *domain)
{
    sdbs_error *error = &self->task.error;

    if (sdbs__domain_name_check(domain, error) < 0)
        return error->status;
    if (strcmp(domain, self->task.loop->client->catalog.domain) == 0)
        return SDBS__FAIL(
            error, SDBS_ERR_INVALID,
            "domain %s is the catalog, which no table can adopt; name another domain, "
            "or use another catalog",
            domain);
    if (sdbs__layout_could_make(self->draft, domain))
        return SDBS__FAIL(error, SDBS_ERR_INVALID,
                          "table %s could come to make a domain named %s; choose another name for "
                          "the table or, if that domain was its own, use sdbshard recover",
                          self->table, domain);
    return SDBS_OK;
}

sdbs_status sdbs__takeover_check_names(sdbs__creation *self, const char *const *domains,
                                       size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (check_name(self, domains[i]) < 0)
            return self->task.error.status;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(domains[earlier], domains[i]) == 0)
                return SDBS__FAIL(&self->task.error, SDBS_ERR_INVALID,
                                  "domain %s is named twice; name each once", domains[i]);
        }
    }
    return SDBS_OK;
}

sdbs_status sdbs__takeover_finish_draft(sdbs__creation *self)
{
    sdbs__layout *draft = self->draft;

    draft->format = 2;
    draft->mapped_tags = draft->active.next;
    return sdbs__layout_check_size(draft, &self->task.error);
}
