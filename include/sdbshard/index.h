#ifndef SDBSHARD_INDEX_H
#define SDBSHARD_INDEX_H

#include "sdbshard/table.h"

#endif
