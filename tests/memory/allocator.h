/* An allocator that fails on demand. It acts on the calling thread alone, so the mock is spared. */
#ifndef SDBS_TESTS_ALLOCATOR_H
#define SDBS_TESTS_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Of the allocations made while watching, the one at `index` will fail. If `lasting`, so do all
 * that follow it until that watch ends.
 */
void plan_failure(size_t index, bool lasting);

void start_watching(void);
bool stop_watching(void); /* whether an allocation failed during this watch */

bool failure_has_come(void);

/* Blocks that were allocated while watching, and are not freed yet. */
size_t live_block_count(void);

#endif
