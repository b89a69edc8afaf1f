#include "check/sample.h"

/* No sample is written in its order, since an unsorted select tends to keep that of the writes. */

/* The ties on k reach over the end of a first page, from either side. */
const sdbs__sample sdbs__plain_sample = {
    {"e", {{"k", "2"}}},
    {"b", {{"k", "1"}, {"m", "x"}, {"m", "y"}}},
    {"h", {{"it`s", "it's \"so\""}}},
    {"a", {{"k", "3"}, {"m", "x"}}},
    {"g", {{"m", "y"}}},
    {"d", {{"k", "2"}, {"m", "y"}}},
    {"f", {{"k", "0"}, {"m", "y"}}},
    {"c", {{"k", "2"}}},
};

/* An order that goes by numbers, or ignores case or punctuation, differs here. */
const sdbs__sample sdbs__ascii_sample = {
    {"xy", {{"ascii", "9"}}},    {"9", {{"ascii", "x"}}}, {"_", {{"ascii", "10"}}},
    {"Z", {{"ascii", "xy"}}},    {"x", {{"ascii", "Z"}}}, {"10", {{"ascii", "_"}}},
    {"x-z", {{"ascii", "x-z"}}},
};

/* UTF-16 puts the emoji before the full-width tilde, and a dictionary puts é before z. */
const sdbs__sample sdbs__unicode_sample = {
    {"\U0001F600", {{"unicode", "\u00E9"}}},
    {"z", {{"unicode", "\uFF5E"}}},
    {"\uFF5E", {{"unicode", "z"}}},
    {"\u00E9", {{"unicode", "\U0001F600"}}},
};

/* The widest range comes first both ways, which no one value of each item can bring about. */
const sdbs__sample sdbs__multi_valued_sample = {
    {"narrow", {{"multi", "3"}}},
    {"wide", {{"multi", "5"}, {"multi", "1"}}},
    {"middling", {{"multi", "2"}, {"multi", "4"}}},
};

static size_t pairs_of(sdbs_attr out[SDBS__MAX_ROW_PAIRS], const sdbs__row *row)
{
    size_t count = 0;

    for (; count < SDBS__MAX_ROW_PAIRS && row->pairs[count][0]; count++) {
        out[count] = sdbs__checker_pair(row->pairs[count][0], row->pairs[count][1]);
        out[count].mode = SDBS_PUT_ADD;
    }
    return count;
}

sdbs_item *sdbs__row_item(const sdbs__row *row)
{
    sdbs_attr pairs[SDBS__MAX_ROW_PAIRS];
    size_t count = pairs_of(pairs, row);

    return sdbs__item_new(row->name, strlen(row->name), pairs, count);
}

sdbs_status sdbs__row_put(sdbs__checker *checker, const sdbs__row *row, sdbs__action action)
{
    sdbs_attr pairs[SDBS__MAX_ROW_PAIRS];
    size_t count = pairs_of(pairs, row);

    sdbs__task_renew(&checker->task, checker->options.timeout_ms);
    sdbs__checker_send(&checker->task, checker, row->name, pairs, count, (sdbs__change){action},
                       SDBS__AWAITED);
    return sdbs__await(&checker->task);
}

sdbs_status sdbs__sample_store(sdbs__checker *checker, const sdbs__row *sample)
{
    if (checker->stored_sample == sample)
        return SDBS_OK;
    for (const sdbs__row *row = sample; row->name; row++) {
        if (sdbs__row_put(checker, row, SDBS__PUT_ATTRIBUTES) < 0)
            return checker->task.error.status;
    }
    checker->stored_sample = sample;
    return SDBS_OK;
}
