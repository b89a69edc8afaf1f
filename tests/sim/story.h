/* Histories that are written out step by step, to test the checker. */
#ifndef SIM_STORY_H
#define SIM_STORY_H

#include "check/check.h"
#include "support/testing.h"

enum {
    LATENESS_S = 13
};

extern sim_history *history;

int start_story(void **state);
#define STORY(name) cmocka_unit_test_setup(name, start_story)

sim_item *item(const char *id);
#define BEGIN(kind, ...) sim_op_begin(history, (sim_op){kind, #kind, __VA_ARGS__})

/* Sends an attempt now. It is lost unless its `heard` is set. */
sim_attempt *send_attempt(void);

/* Applies the write to its item and tells the caller so. */
sim_op *succeed(sim_op *write);
sim_op *put(const char *id);

void end_in_doubt(sim_op *write, sdbs_status status);

/* The rules that the history breaks, joined by commas. */
#define assert_broken(rules) assert_string_equal(broken_rules(), rules)
const char *broken_rules(void);

#endif
