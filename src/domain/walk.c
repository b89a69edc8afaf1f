#include "domain/walk.h"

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
    if (text.failed || walk->after.failed)
        sdbs__task_out_of_memory(task, SDBS__AWAITED);
    else
        sdbs__select(&walk->page, task, walk->place, text.data, text.length, token, true,
                     SDBS__AWAITED);
    sdbs__buffer_dispose(&text);
}

sdbs_status sdbs__walk_next(sdbs__walk *walk, sdbs__task *task, uint32_t timeout_ms)
{
    const sdbs_page *page = walk->page;

    if (page && !page->next_token)
        return SDBS_DONE;

    /* Only an empty page leaves no name to go on from. */
    sdbs__task_renew(task, timeout_ms);
    ask(walk, task, page && sdbs_page_count(page) == 0 ? page->next_token : NULL);
    if (sdbs__await(task) < 0)
        return task->error.status;

    page = walk->page;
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
    sdbs_page_free(walk->page);
}
