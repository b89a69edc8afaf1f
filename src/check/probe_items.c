/* Probes of what writes do to one item, and of what reads then see. */
#include <stdio.h>

#include "check/scratch.h"
#include "engine/parallel.h"

enum {
    READ_ROUNDS = 10, /* a plain read just after a write has been found stale two times in three */
    RIVALS = 8,
    RACES = 3
};

static sdbs_status write_pair(sdbs__checker *self, sdbs__action action, const sdbs_attr *pair)
{
    sdbs__checker_send(&self->task, self, self->item, pair, 1, (sdbs__change){action},
                       SDBS__AWAITED);
    return sdbs__await(&self->task);
}

static sdbs_status gets_see_writes(sdbs__checker *self, const void *data)
{
    (void)data;
    for (char value[] = "0"; *value < '0' + READ_ROUNDS; ++*value) {
        if (sdbs__checker_put(self, value) < 0 || sdbs__checker_expect(self, value, "a put") < 0)
            break;
    }
    return self->task.error.status;
}

static sdbs_status expect_selected(sdbs__checker *self, const char *value)
{
    char expression[SDBS_MAX_DOMAIN_NAME + 128];
    sdbs_page *page = NULL;

    snprintf(expression, sizeof(expression),
             "select itemName() from `%s` where itemName() = '%s' and " SDBS__PROBE_FIELD " = '%s'",
             self->scratch.domain, self->item, value);
    do {
        sdbs__select(&page, &self->task, &self->scratch, expression, SDBS_NUL_TERMINATED,
                     page ? sdbs_page_next_token(page) : NULL, true, SDBS__AWAITED);
    } while (sdbs__await(&self->task) == SDBS_OK && sdbs_page_count(page) == 0 &&
             sdbs_page_next_token(page));
    if (!sdbs__task_failed(&self->task) && sdbs_page_count(page) == 0)
        sdbs__checker_refute(self, "a select did not find the value that had just been put");
    sdbs_page_free(page);
    return self->task.error.status;
}

static sdbs_status selects_see_writes(sdbs__checker *self, const void *data)
{
    (void)data;
    for (char value[] = "0"; *value < '0' + READ_ROUNDS; ++*value) {
        if (sdbs__checker_put(self, value) < 0 || expect_selected(self, value) < 0)
            break;
    }
    return self->task.error.status;
}

static sdbs_status writes_do_as_asked(sdbs__checker *self, const void *data)
{
    sdbs_attr pairs[] = {sdbs__checker_pair(SDBS__PROBE_FIELD, "1"),
                         sdbs__checker_pair(SDBS__PROBE_FIELD, "2")};

    (void)data;
    pairs[1].mode = SDBS_PUT_ADD;
    if (sdbs__checker_put(self, "1") == SDBS_OK &&
        write_pair(self, SDBS__PUT_ATTRIBUTES, &pairs[1]) == SDBS_OK &&
        sdbs__checker_expect_pairs(self, pairs, 2, "a put that adds") == SDBS_OK &&
        write_pair(self, SDBS__DELETE_ATTRIBUTES, &pairs[1]) == SDBS_OK &&
        sdbs__checker_expect(self, "1", "a delete of one value") == SDBS_OK &&
        sdbs__checker_put(self, "3") == SDBS_OK &&
        sdbs__checker_expect(self, "3", "a put that replaces") == SDBS_OK &&
        sdbs__checker_write(self, NULL, (sdbs__change){SDBS__DELETE_ATTRIBUTES}) == SDBS_OK)
        sdbs__checker_expect(self, NULL, "a delete of the item");
    return self->task.error.status;
}

static sdbs_status batches_do_as_asked(sdbs__checker *self, const void *data)
{
    (void)data;
    if (sdbs__checker_put(self, "1") == SDBS_OK &&
        sdbs__checker_write(self, "2", (sdbs__change){SDBS__BATCH_PUT_ATTRIBUTES}) == SDBS_OK &&
        sdbs__checker_expect(self, "2", "a batch that replaces") == SDBS_OK &&
        sdbs__checker_write(self, NULL, (sdbs__change){SDBS__BATCH_DELETE_ATTRIBUTES}) == SDBS_OK)
        sdbs__checker_expect(self, NULL, "a batch that deletes the item");
    return self->task.error.status;
}

static sdbs_status text_survives(sdbs__checker *self, const void *data)
{
    static const struct {
        const char *what;
        const char *text;
        size_t length;
    } samples[] = {
        {"a put of an empty value", "", 0},
        {"a put of markup", " <&>'\"+%20 ", 11},
        {"a put of line breaks", "a\r\n\tb\r", 6},
        {"a put of control characters", "a\0\x01\x7F", 4},
        {"a put of text beyond ASCII", "\u00E9\u20AC\U0001F600", 9},
    };

    (void)data;
    for (size_t i = 0; i < SDBS__COUNT(samples); i++) {
        sdbs_attr pair = sdbs__checker_pair(SDBS__PROBE_FIELD, samples[i].text);

        pair.value_length = samples[i].length;
        if (write_pair(self, SDBS__PUT_ATTRIBUTES, &pair) < 0 ||
            sdbs__checker_expect_pairs(self, &pair, 1, samples[i].what) < 0)
            break;
    }
    return self->task.error.status;
}

static sdbs_status creating_again_keeps_items(sdbs__checker *self, const void *data)
{
    (void)data;
    if (sdbs__checker_put(self, "1") < 0)
        return self->task.error.status;
    /* The library takes that refusal in its stride, as a rival may have used the last domain. */
    if (sdbs__scratch_create(self) == SDBS_OK ||
        sdbs__task_catch(&self->task, SDBS_ERR_DOMAIN_QUOTA))
        sdbs__checker_expect(self, "1", "a second CreateDomain");
    return self->task.error.status;
}

/* A NULL value is an absent one throughout, so writing that deletes the item. */
typedef struct conditional_write {
    const char *what;
    const char *expected;
    const char *written;
    bool applies;
} conditional_write;

static sdbs_status write_on_condition(sdbs__checker *self, const conditional_write *write)
{
    const sdbs_attr condition = sdbs__checker_pair(SDBS__PROBE_FIELD, write->expected);
    sdbs__action action = write->written ? SDBS__PUT_ATTRIBUTES : SDBS__DELETE_ATTRIBUTES;
    sdbs_status status =
        sdbs__checker_write(self, write->written, (sdbs__change){action, .condition = &condition});

    if (status < 0 && !sdbs__task_catch(&self->task, SDBS_ERR_CONDITION))
        return status;
    if (write->applies != (status == SDBS_OK))
        return sdbs__checker_refute(self, "%s was %s", write->what,
                                    write->applies ? "refused" : "taken");
    return SDBS_OK;
}

static sdbs_status conditions_decide(sdbs__checker *self, const void *data)
{
    static const conditional_write writes[] = {
        {"a put that expects a value of an absent item", "1", "2", false},
        {"a put that rightly expects no value", NULL, "1", true},
        {"a put that wrongly expects no value", NULL, "2", false},
        {"a put that expects the right value", "1", "2", true},
        {"a put that expects an old value", "1", "3", false},
        {"a delete that expects an old value", "1", NULL, false},
        {"a delete that expects the right value", "2", NULL, true},
    };
    const char *stored = NULL;

    (void)data;
    for (const conditional_write *write = writes; write < writes + SDBS__COUNT(writes); write++) {
        stored = write->applies ? write->written : stored;
        if (write_on_condition(self, write) < 0 ||
            sdbs__checker_expect(self, stored, write->what) < 0)
            break;
    }
    return self->task.error.status;
}

typedef struct race {
    sdbs__checker *checker;
    char field[16];
    size_t winners;
} race;

static void start_rival(sdbs__worker *worker, sdbs__step *next)
{
    race *self = worker->data;
    const char value[] = {(char)('a' + worker->index), '\0'};
    const sdbs_attr pair = sdbs__checker_pair(self->field, value);
    const sdbs_attr absent = sdbs__checker_pair(self->field, NULL);

    sdbs__checker_send(&worker->task, self->checker, self->checker->item, &pair, 1,
                       (sdbs__change){SDBS__PUT_ATTRIBUTES, .condition = &absent}, next);
}

static void finish_rival(sdbs__worker *worker)
{
    race *self = worker->data;

    self->winners += !sdbs__task_failed(&worker->task);
    sdbs__task_catch(&worker->task, SDBS_ERR_CONDITION);
}

/* The first race also opens the connections, so that the rivals of the later ones arrive closer. */
static sdbs_status one_rival_wins(sdbs__checker *self, const void *data)
{
    static const sdbs__work work = {start_rival, finish_rival};

    (void)data;
    for (int i = 0; i < RACES && !sdbs__task_failed(&self->task); i++) {
        race round = {self};

        snprintf(round.field, sizeof(round.field), "race-%d", i);
        sdbs__parallel(&self->task, RIVALS, &work, &round, SDBS__AWAITED);
        if (sdbs__await(&self->task) == SDBS_OK && round.winners != 1)
            sdbs__checker_refute(self, "%zu of %d puts with the same condition were taken",
                                 round.winners, RIVALS);
    }
    return self->task.error.status;
}

const sdbs__probe sdbs__item_probes[] = {
    {"consistent-get", gets_see_writes, NULL, "a consistent get sees the latest write",
     "clients can act on an old layout and lose writes; keep no table here"},
    {"consistent-select", selects_see_writes, NULL, "a consistent select sees the latest write",
     "a split can lose items, and a query or backup can miss new ones; do not split or maintain"},
    {"writes", writes_do_as_asked, NULL, "puts add or replace, and deletes remove what they name",
     "items, layouts and journals can hold wrong values; keep no table here"},
    {"batches", batches_do_as_asked, NULL, "batches act as single writes do",
     "a split, import, restore or bulk writer can store wrong values; do not use them"},
    {"text", text_survives, NULL, "any UTF-8 text comes back as it was put",
     "such values change when they are read, and for good in a split or backup; encode them"},
    {"create-again", creating_again_keeps_items, NULL, "creating a domain that exists is harmless",
     "clients that take a new domain into use together can fail or lose items; keep no table here"},
    {"conditions", conditions_decide, NULL, "a write applies only if its condition holds",
     "two inserts can get one ID, and changes to a layout can be lost; keep no table here"},
    {"condition-race", one_rival_wins, NULL, "of rival conditional puts, exactly one applies",
     "two inserts can get one ID, and changes to a layout can be lost; keep no table here"},
    {NULL},
};
