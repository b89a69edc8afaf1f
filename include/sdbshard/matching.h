#ifndef SDBSHARD_MATCHING_H
#define SDBSHARD_MATCHING_H

#include "sdbshard/table.h"

#endif
