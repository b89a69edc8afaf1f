#include "domain/walk.h"

#include "query/printer.h"

void sdbs__walk_ask(sdbs__walk *walk, sdbs__task *task, sdbs__step *next)
{
    const char *token = walk->needs_token ? walk->page->next_token : NULL;
    sdbs__buffer text = {0};

    sdbs__buffer_printf(&text, "select %s from `%s` where %s%sitemName() > ", walk->output,
                        walk->place->domain, walk->condition ? walk->condition : "",
                        walk->condition ? " and " : "");
    sdbs__print_quoted(&text, (sdbs__span){sdbs__buffer_text(&walk->after), walk->after.length},
                       '\'');
    sdbs__buffer_printf(&text, " order by itemName() limit %zu",
                        walk->page_size ? walk->page_size : SDBS__MAX_PAGE_SIZE);
    if (text.failed || walk->after.failed)
        sdbs__task_out_of_memory(task, next);
    else
        sdbs__select(&walk->page, task, walk->place, text.data, text.length, token, true, next);
    sdbs__buffer_dispose(&text);
}

void sdbs__walk_accept(sdbs__walk *walk)
{
    size_t count = sdbs_page_count(walk->page);

    walk->is_over = !walk->page->next_token;
    walk->needs_token = count == 0;
    if (count > 0) {
        const sdbs_item *last = sdbs_page_item(walk->page, count - 1);

        sdbs__buffer_clear(&walk->after);
        sdbs__buffer_append(&walk->after, last->name, last->name_length);
    }
}

sdbs_status sdbs__walk_next(sdbs__walk *walk, sdbs__task *task, uint32_t timeout_ms)
{
    if (walk->is_over)
        return SDBS_DONE;
    sdbs__task_renew(task, timeout_ms);
    sdbs__walk_ask(walk, task, SDBS__AWAITED);
    if (sdbs__await(task) == SDBS_OK)
        sdbs__walk_accept(walk);
    return task->error.status;
}

void sdbs__walk_dispose(sdbs__walk *walk)
{
    sdbs__buffer_dispose(&walk->after);
    sdbs_page_free(walk->page);
}
