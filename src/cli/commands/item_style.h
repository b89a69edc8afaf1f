/* The flags that say how items are printed. */
#ifndef CLI_ITEM_STYLE_H
#define CLI_ITEM_STYLE_H

#include "cli.h"
#include "output/item_printer.h"

item_style args_style(const invocation *cli);

/* The same with an export's flags, or reports a usage error. */
bool args_export_style(item_style *out, invocation *cli);

#endif
