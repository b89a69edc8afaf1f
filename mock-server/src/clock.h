/* The clocks, in milliseconds. */
#ifndef SDBS_MOCK_CLOCK_H
#define SDBS_MOCK_CLOCK_H

#include <stdint.h>

int64_t sdbs__mock_monotonic_ms(void);
int64_t sdbs__mock_epoch_ms(void);

#endif
