#include "check/timeline.h"

#include <inttypes.h>

/* The item's states are numbered by how many effects came before them. */
static size_t effects_by(const sim_item *item, sim_moment at)
{
    size_t low = 0;

    for (size_t high = item->effects.count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (item->effects.at[middle].at <= at)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sim_state state_number(const sim_item *item, size_t number)
{
    return number > 0 ? item->effects.at[number - 1].after : (sim_state){0};
}

sim_state sim_item_state(const sim_item *item)
{
    return state_number(item, item->effects.count);
}

sim_state sim_item_state_at(const sim_item *item, sim_moment at)
{
    return state_number(item, effects_by(item, at));
}

bool sim_item_held(const sim_item *item, sim_state state, sim_moment from, sim_moment to)
{
    for (size_t i = effects_by(item, from), last = effects_by(item, to); i <= last; i++) {
        sim_state held = state_number(item, i);

        if (held.value == state.value && held.extra == state.extra && held.counter == state.counter)
            return true;
    }
    return false;
}

bool sim_item_differed(const sim_item *item, sim_token value, sim_moment from, sim_moment to)
{
    for (size_t i = effects_by(item, from), last = effects_by(item, to); i <= last; i++) {
        if (state_number(item, i).value != value)
            return true;
    }
    return false;
}

sim_share sim_item_had_extra(const sim_item *item, sim_token extra, sim_moment from, sim_moment to)
{
    size_t first = effects_by(item, from);
    size_t last = effects_by(item, to);
    size_t count = 0;

    for (size_t i = first; i <= last; i++)
        count += state_number(item, i).extra == extra;
    if (count == 0)
        return SIM_AT_NO_TIME;
    return count > last - first ? SIM_THROUGHOUT : SIM_AT_TIMES;
}

bool sim_item_stayed(const sim_item *item, sim_moment from, sim_moment to)
{
    return !sim_item_held(item, (sim_state){0}, from, to);
}

size_t sim_item_lives(const sim_item *item, sim_moment from, sim_moment to)
{
    size_t lives = 0;
    bool was_present = false;

    for (size_t i = effects_by(item, from), last = effects_by(item, to); i <= last; i++) {
        bool is_present = state_number(item, i).value != 0;

        lives += is_present && !was_present;
        was_present = is_present;
    }
    return lives;
}

const char *sim_state_describe(sim_state state)
{
    const char *text = state.value ? sim_format("#%" PRIu32, state.value) : "absent";

    if (state.extra)
        text = sim_format("%s+#%" PRIu32, text, state.extra);
    return state.counter ? sim_format("%s at %" PRIu64, text, state.counter) : text;
}
