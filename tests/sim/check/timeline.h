/* What an item would have held over time in one consistent domain. Intervals include both ends. */
#ifndef SIM_TIMELINE_H
#define SIM_TIMELINE_H

#include "check/history.h"

/* After its latest effect. */
sim_state sim_item_state(const sim_item *item);
sim_state sim_item_state_at(const sim_item *item, sim_moment at);

/* Whether at some moment of the interval it had this state, or a value other than this one. */
bool sim_item_held(const sim_item *item, sim_state state, sim_moment from, sim_moment to);
bool sim_item_differed(const sim_item *item, sim_token value, sim_moment from, sim_moment to);

typedef enum sim_share {
    SIM_AT_NO_TIME,
    SIM_AT_TIMES,
    SIM_THROUGHOUT
} sim_share;

/* For how much of the interval it had this extra. */
sim_share sim_item_had_extra(const sim_item *item, sim_token extra, sim_moment from, sim_moment to);

/* Whether it was there at every moment of the interval. */
bool sim_item_stayed(const sim_item *item, sim_moment from, sim_moment to);

/* How many of its lives, each from a put to the next delete, overlap the interval. */
size_t sim_item_lives(const sim_item *item, sim_moment from, sim_moment to);

/* Such as "#12", "#12+#7" with an extra, "#12 at 3" with a counter, or "absent". */
const char *sim_state_describe(sim_state state);

#endif
