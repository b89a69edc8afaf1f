#ifndef SDBSHARD_UPDATE_H
#define SDBSHARD_UPDATE_H

#include "sdbshard/table.h"

#endif
