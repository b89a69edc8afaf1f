#include "engine/parallel.h"

typedef struct work_crew {
    sdbs__task task;
    const sdbs__work *work;
    size_t count;
    size_t started;
    size_t working;
    sdbs__worker workers[];
} work_crew;

static void on_finished(sdbs__task *task);

static work_crew *crew_of(const sdbs__worker *worker)
{
    return SDBS__OWNER(worker->task.parent, work_crew, task);
}

static void take_next_index(sdbs__task *task)
{
    sdbs__worker *worker = SDBS__OWNER(task, sdbs__worker, task);
    work_crew *crew = crew_of(worker);

    if (crew->started < crew->count && !sdbs__task_failed(&crew->task)) {
        worker->index = crew->started++;
        crew->work->start(worker, on_finished);
        return;
    }
    sdbs__request_dispose(&worker->request);
    if (--crew->working == 0) {
        crew->task.child = NULL;
        sdbs__task_exit(&crew->task);
    }
}

static void on_finished(sdbs__task *task)
{
    sdbs__worker *worker = SDBS__OWNER(task, sdbs__worker, task);
    work_crew *crew = crew_of(worker);

    if (crew->work->finish)
        crew->work->finish(worker);
    if (sdbs__task_failed(task) && !sdbs__task_failed(&crew->task))
        crew->task.error = task->error;
    take_next_index(task);
}

void sdbs__parallel(sdbs__task *parent, size_t count, const sdbs__work *work, void *data,
                    sdbs__step *next)
{
    size_t width = SDBS__MAX(SDBS__MIN(count, work->width ? work->width : SDBS__PARALLEL_WIDTH), 1);
    work_crew *crew = sdbs__task_spawn(parent, sizeof(*crew) + width * sizeof(sdbs__worker), next);

    if (!crew)
        return;
    crew->work = work;
    crew->count = count;
    crew->working = width;
    for (size_t i = 0; i < width; i++) {
        crew->workers[i].data = data;
        sdbs__task_init_child(&crew->workers[i].task, &crew->task);
        sdbs__task_continue(&crew->workers[i].task, take_next_index);
    }
}
