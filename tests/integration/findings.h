/* Gathers what verify or maintain finds, as one line of "kind: message" each. */
#ifndef SDBS_TESTS_FINDINGS_H
#define SDBS_TESTS_FINDINGS_H

#include <stdio.h>

#include "fixture.h"

static char findings[1 << 14];

static inline void note_finding(const sdbs_finding *finding, void *data)
{
    size_t length = strlen(findings);

    (void)data;
    snprintf(findings + length, sizeof(findings) - length, "%s: %s\n",
             sdbs_finding_name(finding->kind), finding->message);
}

#endif
