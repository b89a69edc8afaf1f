/* Running a selection until a page is full. */
#include "base/item.h"
#include "select/selection.h"

typedef struct collect_task {
    sdbs__task task;
    sdbs__selection *selection;
    sdbs_page *page;
    size_t most;
} collect_task;

static void collect(sdbs__task *task)
{
    collect_task *self = SDBS__STEP(task, collect_task);
    sdbs__selection *selection = self->selection;
    const sdbs_item *item = NULL;

    /* The caller has seen nothing yet, so a split costs only a new start. */
    if (task->error.status == SDBS_ERR_STALE_CURSOR && selection->start.delivered == 0) {
        sdbs__task_clear_error(task);
        sdbs__selection_rewind(selection);
        sdbs__page_clear(self->page);
    }
    while (!sdbs__task_failed(task) && sdbs_page_count(self->page) < self->most &&
           sdbs__selection_next(&item, selection, &task->error) == SDBS_OK) {
        if (!item) {
            sdbs__selection_fetch(selection, task, collect);
            return;
        }

        sdbs_item *kept = sdbs__selection_keep(selection, item);
        if (!kept || !sdbs__page_add(self->page, kept))
            (void)SDBS__NO_MEMORY(&task->error);
    }
    sdbs__task_exit(task);
}

void sdbs__selection_collect(sdbs__selection *self, sdbs_page *page, size_t most,
                             sdbs__task *parent, sdbs__step *next)
{
    collect_task *work = sdbs__task_spawn(parent, sizeof(*work), next);

    if (!work)
        return;
    work->selection = self;
    work->page = page;
    work->most = most;
    collect(&work->task);
}
