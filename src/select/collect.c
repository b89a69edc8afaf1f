/* Running a selection until a page is full. */
#include "base/item.h"
#include "select/selection.h"

enum {
    TALLY_MS = 5000 /* as in the service, a count that takes longer is partial */
};

typedef struct collect_task {
    sdbs__task task;
    sdbs__selection *selection;
    sdbs_page *page;
    uint64_t most;
    sdbs__time tally_ends;
} collect_task;

/* Takes the item, which is NULL if memory ran out. */
static void add(collect_task *self, sdbs_item *item)
{
    if (!item || !sdbs__page_add(self->page, item))
        (void)SDBS__NO_MEMORY(&self->task.error);
}

static bool is_out_of_time(const collect_task *self)
{
    return self->selection->plan.tallies && sdbs__selection_progress(self->selection) > 0 &&
           sdbs__now() >= self->tally_ends;
}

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
    while (!sdbs__task_failed(task) && sdbs__selection_progress(selection) < self->most &&
           sdbs__selection_next(&item, selection, &task->error) == SDBS_OK) {
        if (!item && is_out_of_time(self))
            break;
        if (!item) {
            sdbs__selection_fetch(selection, task, collect);
            return;
        }
        if (!selection->plan.tallies)
            add(self, sdbs__selection_keep(selection, item));
    }
    if (!sdbs__task_failed(task) && selection->plan.tallies)
        add(self, sdbs__count_item(sdbs__selection_progress(selection)));
    sdbs__task_exit(task);
}

void sdbs__selection_collect(sdbs__selection *self, sdbs_page *page, uint64_t most,
                             sdbs__task *parent, sdbs__step *next)
{
    collect_task *work = sdbs__task_spawn(parent, sizeof(*work), next);

    if (!work)
        return;
    work->selection = self;
    work->page = page;
    work->most = most;
    work->tally_ends = sdbs__now() + SDBS__MS(TALLY_MS);
    collect(&work->task);
}
