#include "spells.h"

#include <stdlib.h>

#include "clock.h"

typedef struct spell {
    sdbs__link link;
    int64_t domain_id;
    mock_spell kind;
    int64_t ends_ms;
} spell;

bool sdbs__mock_spell_start(sdbs__link *spells, int64_t domain_id, mock_spell kind, int64_t ms)
{
    int64_t now_ms = sdbs__mock_monotonic_ms();
    spell *added = malloc(sizeof(*added));

    if (!added)
        return false;
    for (sdbs__link *link = spells->next; link != spells;) {
        spell *old = SDBS__OWNER(link, spell, link);

        link = link->next;
        if (old->ends_ms <= now_ms || (old->domain_id == domain_id && old->kind == kind)) {
            sdbs__list_remove(&old->link);
            free(old);
        }
    }
    *added = (spell){.domain_id = domain_id, .kind = kind, .ends_ms = now_ms + ms};
    sdbs__list_append(spells, &added->link);
    return true;
}

bool sdbs__mock_spell_lasts(const sdbs__link *spells, int64_t domain_id, mock_spell kind)
{
    for (sdbs__link *link = spells ? spells->next : NULL; link != spells; link = link->next) {
        const spell *found = SDBS__OWNER(link, spell, link);

        if (found->domain_id == domain_id && found->kind == kind)
            return sdbs__mock_monotonic_ms() < found->ends_ms;
    }
    return false;
}

void sdbs__mock_spells_clear(sdbs__link *spells)
{
    while (!sdbs__list_is_empty(spells))
        free(SDBS__OWNER(sdbs__list_shift(spells), spell, link));
}
