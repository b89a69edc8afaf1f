/* What the probes of a check share. All of it is sequential code. */
#ifndef SDBS_CHECK_CHECKER_H
#define SDBS_CHECK_CHECKER_H

#include "domain/actions.h"
#include "sdbshard/check.h"

/* The one attribute that sdbs__checker_write() writes. */
#define SDBS__PROBE_FIELD "value"

typedef struct sdbs__checker {
    sdbs__task task;
    sdbs_check_options options;

    sdbs_place scratch;
    bool may_delete;       /* the keys may delete it */
    bool may_exist;        /* a CreateDomain was sent, and not refused */
    bool exists;           /* one was acknowledged */
    sdbs__time appears_by; /* until then, the new domain may be reported missing */

    /* What a probe leaves for later ones. */
    const struct sdbs__row *stored_sample;
    bool clock_holds;
    bool grace_is_known;
    uint32_t grace_ms;

    /* These are new for each run of a probe. */
    char item[32]; /* a name that no earlier write had */
    sdbs__uncertainty uncertainty;
    bool refuted;
    char detail[SDBS_MAX_DOMAIN_NAME + 64]; /* to report if it holds, as is the next */
    const char *consequence;
} sdbs__checker;

typedef struct sdbs__probe {
    const char *name;
    /* Succeeds if the assumption holds. It must be harmless to run again. */
    sdbs_status (*run)(sdbs__checker *self, const void *data);
    const void *data;
    const char *assumption;
    const char *consequence; /* of a failure */
} sdbs__probe;

/*
 * Each list ends with a NULL name, and they run in this order. The first makes the domain, the
 * selects need it to hold only their samples, and the last may lose it.
 */
extern const sdbs__probe sdbs__action_probes[];
extern const sdbs__probe sdbs__select_probes[];
extern const sdbs__probe sdbs__item_probes[];
extern const sdbs__probe sdbs__expiry_probes[];

/* Fails the task, saying what was seen that goes against the assumption. */
sdbs_status sdbs__checker_refute(sdbs__checker *self, const char *format, ...) SDBS__PRINTF(2, 3);

/* Fails the task, saying why the assumption cannot be tried. */
sdbs_status sdbs__checker_skip(sdbs__checker *self, const char *reason);

/* Whether the error is IAM's refusal of good keys. */
bool sdbs__is_denial(const sdbs_error *error);

/* A pair of C strings that replaces its name's values. */
sdbs_attr sdbs__checker_pair(const char *name, const char *value);

/* Starts a write to one item of the scratch domain, on the checker's task or a child of it. */
void sdbs__checker_send(sdbs__task *task, sdbs__checker *self, const char *item,
                        const sdbs_attr *pairs, size_t count, sdbs__change change,
                        sdbs__step *next);

/* Writes to the probe's own item. A `value` of NULL sends no pair. Renews the deadline. */
sdbs_status sdbs__checker_write(sdbs__checker *self, const char *value, sdbs__change change);

/* The same for a plain put. */
sdbs_status sdbs__checker_put(sdbs__checker *self, const char *value);

/* Refutes unless a consistent get shows just these pairs in the probe's own item. */
sdbs_status sdbs__checker_expect_pairs(sdbs__checker *self, const sdbs_attr *pairs, size_t count,
                                       const char *after);

/* The same for one value of SDBS__PROBE_FIELD, or with NULL for no item. */
sdbs_status sdbs__checker_expect(sdbs__checker *self, const char *value, const char *after);

#endif
