#include "control_json.h"

#include <inttypes.h>

#include <jansson.h>

#include "faults.h"

#define REPLACEMENT_CHARACTER "\xEF\xBF\xBD"

static int append_piece(const char *piece, size_t size, void *out)
{
    sdbs__buffer_append(out, piece, size);
    return 0;
}

/* Takes the value, which is NULL if making it failed. */
static void append(sdbs__buffer *out, json_t *value)
{
    /* Fifteen digits give 0.1 back as it was typed. */
    if (!value || json_dump_callback(value, append_piece, out, JSON_REAL_PRECISION(15)) != 0)
        out->failed = true;
    json_decref(value);
}

/* A request may hold any bytes, but JSON only UTF-8. */
static json_t *lenient_string(const char *bytes)
{
    sdbs__buffer text = {0};

    for (const char *end = strchr(bytes, '\0'); bytes < end;) {
        size_t valid = sdbs__utf8_valid_prefix(bytes, (size_t)(end - bytes));

        sdbs__buffer_append(&text, bytes, valid);
        bytes += valid;
        if (bytes < end) {
            sdbs__buffer_puts(&text, REPLACEMENT_CHARACTER);
            bytes++;
        }
    }

    json_t *string = text.failed ? NULL : json_string(sdbs__buffer_text(&text));
    sdbs__buffer_dispose(&text);
    return string;
}

/* Takes both. Returns the object, or NULL if either was NULL or memory ran out. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

void sdbs__mock_json_settings(sdbs__buffer *out, const mock_settings *settings)
{
    const sdbs_mock_setting *about;
    json_t *object = json_object();
    json_t *chances = json_object();

    for (size_t i = 0; (about = sdbs_mock_setting_at(i)); i++) {
        const int64_t *number = sdbs__mock_settings_number(settings, i);

        if (number)
            object = with(object, about->name, json_integer(*number));
    }
    for (int kind = SDBS_MOCK_FAULT_500; kind <= LAST_FAULT; kind++) {
        if (fault_can_be_random(kind))
            chances = with(chances, sdbs__mock_fault_name((sdbs_mock_fault_kind)kind),
                           json_real(settings->fault_chances[kind]));
    }
    object = with(object, "fault", chances);
    /* A string, since few JSON readers keep all 64 bits of a number. */
    append(out, with(object, "seed", json_sprintf("%" PRIu64, settings->random.seed)));
}

static json_t *request_object(const sdbs_mock_request *request)
{
    json_t *object = json_object();

    object = with(object, "action", lenient_string(request->action));
    object = with(object, "domain", lenient_string(request->domain));
    object = with(object, "item", lenient_string(request->item));
    object = with(object, "expression", lenient_string(request->expression));
    object = with(object, "timestamp", lenient_string(request->timestamp));
    object = with(object, "expires", lenient_string(request->expires));
    object = with(object, "code", json_string(request->code));
    object = with(object, "item_count", json_integer((json_int_t)request->item_count));
    object = with(object, "body_bytes", json_integer((json_int_t)request->body_bytes));
    object = with(object, "consistent", json_boolean(request->consistent));
    object = with(object, "expected_continue", json_boolean(request->expected_continue));
    object = with(object, "http_status", json_integer(request->http_status));
    object = with(object, "fault", json_string(sdbs__mock_fault_name(request->fault)));
    object = with(object, "connection", json_integer((json_int_t)request->connection));
    object = with(object, "time_ms", json_integer((json_int_t)request->time_ms));
    return with(object, "late_status", json_integer(request->late_status));
}

/* One request at a time, since the tree of a full log would take over 100 MB. */
void sdbs__mock_json_log(sdbs__buffer *out, const sdbs_mock_log *log)
{
    sdbs__buffer_puts(out, "{\"requests\": [");
    for (size_t i = 0; i < log->count && !out->failed; i++) {
        sdbs__buffer_puts(out, i > 0 ? ",\n" : "\n");
        append(out, request_object(log->requests[i]));
    }
    sdbs__buffer_puts(out, "]}");
}

void sdbs__mock_json_error(sdbs__buffer *out, const char *message)
{
    append(out, with(json_object(), "error", lenient_string(message)));
}
