/* status --check: whether a table needs attention. */
#ifndef CLI_STATUS_CHECK_H
#define CLI_STATUS_CHECK_H

#include "cli.h"

/* Reports each cause, and returns whether there is none. Every domain must have been measured. */
bool check_status(invocation *cli, const sdbs_table_info *info);

#endif
