/* The JSON of the routes under /_mock/. Each function appends one object, or fails the buffer. */
#ifndef SDBS_MOCK_CONTROL_JSON_H
#define SDBS_MOCK_CONTROL_JSON_H

#include "settings.h"

/* The settings that are numbers, and the chances of faults. Never a secret. */
void sdbs__mock_json_settings(sdbs__buffer *out, const mock_settings *settings);

void sdbs__mock_json_log(sdbs__buffer *out, const sdbs_mock_log *log);
void sdbs__mock_json_error(sdbs__buffer *out, const char *message);

#endif
