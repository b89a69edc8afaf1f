/* The states that a domain is in for a while. They are kept in memory, even with a data file. */
#ifndef SDBS_MOCK_SPELLS_H
#define SDBS_MOCK_SPELLS_H

#include "base/list.h"
#include "common.h"

typedef enum mock_spell {
    SPELL_HIDDEN,  /* it is new, and still reported missing */
    SPELL_EXPORTED /* it cannot be deleted */
} mock_spell;

/* Replaces any such spell of the domain, so 0 ms ends one. False for lack of memory. */
bool sdbs__mock_spell_start(sdbs__link *spells, int64_t domain_id, mock_spell kind, int64_t ms);

/* `spells` may be NULL. */
bool sdbs__mock_spell_lasts(const sdbs__link *spells, int64_t domain_id, mock_spell kind);

void sdbs__mock_spells_clear(sdbs__link *spells);

#endif
