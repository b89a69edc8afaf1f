/* Reading the options of one call. */
#ifndef SDBS_DOMAIN_CALL_OPTIONS_H
#define SDBS_DOMAIN_CALL_OPTIONS_H

#include "client/client.h"

/* The options that only some calls can honour. Ignoring one would put data at risk. */
typedef enum sdbs__honours {
    SDBS__HONOURS_NONE,
    SDBS__HONOURS_NAMES,
    SDBS__HONOURS_CONDITION,
    SDBS__HONOURS_CONDITION_AND_SETTLE,
    SDBS__HONOURS_SETTLE_AND_MUST_EXIST
} sdbs__honours;

sdbs_status sdbs__call_options_load(sdbs_call_options *out, const sdbs_call_options *given,
                                    sdbs__honours honours, sdbs_error *error);

/* The same for an operation on a plain domain, which also honours `outside_tables`. */
sdbs_status sdbs__plain_options_load(sdbs_call_options *out, const sdbs_call_options *given,
                                     sdbs__honours honours, sdbs_error *error);

/* sdbs__blocking_begin(), for a call whose only option is its deadline. */
sdbs_status sdbs__call_begin(sdbs__task *task, sdbs_client *client,
                             const sdbs_call_options *options);

/* These give a checked copy as the pairs of a nameless item, or NULL if the option is not set. */
sdbs_status sdbs__options_condition(sdbs_item **out, const sdbs_call_options *options,
                                    sdbs_error *error);
sdbs_status sdbs__options_names(sdbs_item **out, const sdbs_call_options *options,
                                sdbs_error *error);

/* The length of `op->item`, given its loaded options. */
size_t sdbs__op_item_length(const sdbs_op *op, const sdbs_call_options *options);

#endif
