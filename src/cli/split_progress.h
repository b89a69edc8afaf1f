/* A split's progress on stderr: one line that changes on a terminal, or else a line for each step.
 */
#ifndef CLI_SPLIT_PROGRESS_H
#define CLI_SPLIT_PROGRESS_H

#include <sdbshard/sdbshard.h>

/* It needs no data, and stops the split after Ctrl-C. */
sdbs_split_fn split_progress_show;

#endif
