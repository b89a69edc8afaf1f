#include "domain/walk.h"

#include "base/item.h"
#include "client/client.h"
#include "domain/build.h"
#include "query/printer.h"

static void ask(sdbs__walk *walk, sdbs__task *task, const char *token)
{
    sdbs__buffer text = {0};

    sdbs__buffer_printf(&text, "select %s from `%s` where %s%sitemName() > ", walk->output,
                        walk->place->domain, walk->condition ? walk->condition : "",
                        walk->condition ? " and " : "");
    sdbs__print_quoted(&text, (sdbs__span){sdbs__buffer_text(&walk->after), walk->after.length},
                       '\'');
    sdbs__buffer_printf(&text, " order by itemName() limit %zu",
                        walk->page_size ? walk->page_size : SDBS__MAX_PAGE_SIZE);
    text.failed = text.failed || walk->after.failed;
    sdbs__build_select_on(&walk->request, walk->place->domain, &text, token, true);
    sdbs__buffer_dispose(&text);
    sdbs__request_send_to(&walk->request, walk->place->location, task, SDBS__AWAITED);
}

sdbs_status sdbs__walk_next(const sdbs_page **out, sdbs__walk *walk, sdbs__task *task,
                            uint32_t timeout_ms)
{
    const sdbs_page *page = walk->request.reply.page;

    if (page && !page->next_token)
        return SDBS_DONE;

    /* Only an empty page leaves no name to go on from. */
    sdbs__task_renew(task, timeout_ms);
    ask(walk, task, page && sdbs_page_count(page) == 0 ? page->next_token : NULL);
    if (sdbs__await(task) < 0)
        return task->error.status;

    *out = page = walk->request.reply.page;
    if (sdbs_page_count(page) > 0) {
        const sdbs_item *last = sdbs_page_item(page, sdbs_page_count(page) - 1);

        sdbs__buffer_clear(&walk->after);
        sdbs__buffer_append(&walk->after, last->name, last->name_length);
    }
    return SDBS_OK;
}

void sdbs__walk_dispose(sdbs__walk *walk)
{
    sdbs__buffer_dispose(&walk->after);
    sdbs__request_dispose(&walk->request);
}
