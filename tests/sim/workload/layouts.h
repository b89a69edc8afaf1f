/* The table's layout item as the catalog held it, read by the simulator's own code. */
#ifndef SIM_LAYOUTS_H
#define SIM_LAYOUTS_H

#include "kernel/servers.h"
#include "sdbshard/split.h"

typedef struct sim_layout {
    SIM_ARRAY(sdbs_attr) pairs;
    sim_time put_at;
} sim_layout;

/* The item after a put. `before` may be NULL. */
const sim_layout *sim_layout_after(const sim_layout *before, const sim_request *put);

/* With its pieces joined; "" if it is absent. */
const char *sim_layout_field(const sim_layout *layout, const char *name);

sim_time sim_layout_duration(const sim_layout *layout, const char *name); /* such as "wait_ms" */
bool sim_layout_is_format_1(const sim_layout *layout);
sdbs_split_phase sim_layout_phase(const sim_layout *layout);

/* Whether the domain is a destination or a journal of the layout's migration. */
bool sim_layout_migrates_with(const sim_layout *layout, const char *domain);

/* Whether a domain that once held some of the table's leaves still does. */
bool sim_layout_keeps(const sim_layout *layout, const char *domain);

/* Whether the table has domains at the location, or lists it for new tags. */
bool sim_layout_mentions(const sim_layout *layout, const char *location);

/* The name of the table of its one index, or NULL; and whether that index is in this state. */
const char *sim_layout_index_table(const sim_layout *layout);
bool sim_layout_index_is(const sim_layout *layout, const char *state);

/* An active tag that shares a domain with another tag, which M3 forbids, or NULL. */
const char *sim_layout_crowded_tag(const sim_layout *layout);

#endif
