#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "server/auth.h"

#include "faults.h"

enum {
    LARGEST_PEM_FILE = 1 << 20
};

#define TEN_YEARS_MS (INT64_C(3650) * 24 * 60 * 60 * 1000)

typedef struct setting setting;
typedef bool setting_parser(void *field, const setting *row, const char *value,
                            sdbs_mock_error *error);

struct setting {
    sdbs_mock_setting about;
    setting_parser *parse;
    size_t offset; /* of its field in mock_settings */
    int64_t least;
    int64_t most;
    bool fixed_at_start;
};

static bool parse_number(void *field, const setting *row, const char *value, sdbs_mock_error *error)
{
    char *end;

    errno = 0;
    intmax_t number = strtoimax(value, &end, 10);
    if (errno || end == value || *end || number < row->least || number > row->most)
        return BAD_ARGUMENT(error, "%s must be a number from %" PRId64 " to %" PRId64 ", not '%s'",
                            row->about.name, row->least, row->most, EXCERPT(text_of(value)));
    *(int64_t *)field = number;
    return true;
}

static bool parse_seed(void *field, const setting *row, const char *value, sdbs_mock_error *error)
{
    uint64_t seed;

    if (!sdbs__parse_u64(&seed, value, strlen(value)))
        return BAD_ARGUMENT(error, "%s must be an unsigned 64-bit number, not '%s'",
                            row->about.name, EXCERPT(text_of(value)));
    *(mock_random *)field = (mock_random){.seed = seed, .state = seed};
    return true;
}

static bool parse_credentials(void *field, const setting *row, const char *value,
                              sdbs_mock_error *error)
{
    const server_text key = {value, strcspn(value, ":")};
    const char *rest = value + key.length + (value[key.length] == ':');
    const server_text secret = {rest, strcspn(rest, ":")};
    const server_text token = text_of(rest[secret.length] ? rest + secret.length + 1 : NULL);

    if (key.length == 0 || secret.length == 0 || (token.bytes && token.length == 0))
        return BAD_ARGUMENT(error, "%s must be %s", row->about.name, row->about.syntax);
    return sdbs__server_credentials_add(field, key, secret, token) ||
           SYSTEM_FAILURE(error, "out of memory, or OpenSSL cannot compute HMAC-SHA256");
}

/* The calling program's locale may write 0,5. */
static bool parse_probability(double *out, const char *text, sdbs_mock_error *error)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    char *end;

    if (!plain)
        return NO_MEMORY(error);
    double probability = strtod_l(text, &end, plain);
    freelocale(plain);
    if (end == text || *end || !(probability >= 0 && probability <= 1))
        return BAD_ARGUMENT(error, "a fault's probability must be from 0 to 1, not '%s'",
                            EXCERPT(text_of(text)));
    *out = probability;
    return true;
}

static bool parse_fault(void *field, const setting *row, const char *value, sdbs_mock_error *error)
{
    double *chances = field;
    server_text name = {value, strcspn(value, "=")};
    int kind = (int)sdbs__mock_fault_named(name);

    if (!fault_can_be_random(kind) || value[name.length] != '=')
        return BAD_ARGUMENT(error, "%s must be %s, where KIND is " RANDOM_FAULT_NAMES,
                            row->about.name, row->about.syntax);
    return parse_probability(&chances[kind], value + name.length + 1, error);
}

static bool read_pem_file(void *field, const setting *row, const char *path, sdbs_mock_error *error)
{
    sdbs__buffer *text = field;

    sdbs__buffer_clear(text);
    char *room = sdbs__buffer_reserve(text, LARGEST_PEM_FILE);
    if (!room)
        return NO_MEMORY(error);

    FILE *file = fopen(path, "re");
    if (!file)
        return BAD_ARGUMENT(error, "%s: cannot open %s: %s", row->about.name, path,
                            strerror(errno));
    sdbs__buffer_commit(text, fread(room, 1, LARGEST_PEM_FILE, file));
    fclose(file);
    if (!strstr(room, "-----BEGIN "))
        return BAD_ARGUMENT(error, "%s: %s is not a PEM file", row->about.name, path);
    return true;
}

static bool parse_path(void *field, const setting *row, const char *path, sdbs_mock_error *error)
{
    sdbs__buffer *text = field;

    if (!*path)
        return BAD_ARGUMENT(error, "%s needs a value: %s", row->about.name, row->about.syntax);
    sdbs__buffer_clear(text);
    sdbs__buffer_puts(text, path);
    return !text->failed || NO_MEMORY(error);
}

#define FIELD(name) offsetof(mock_settings, name)

/* clang-format off */
static const setting table[] = {
    {{"port", "N", "0", "the port to listen on; 0 picks a free one"},
     parse_number, FIELD(port), 0, UINT16_MAX, .fixed_at_start = true},
    {{"credentials", "KEY:SECRET[:TOKEN]", "test:test", "keys to accept; repeatable"},
     parse_credentials, FIELD(credentials)},
    {{"data", "FILE", NULL, "keep the data in this SQLite file, not in memory"},
     parse_path, FIELD(data_path), .fixed_at_start = true},
    {{"domain-bytes", "N", "10000000000", "bytes of names and values that a domain may hold"},
     parse_number, FIELD(domain_bytes), 0, INT64_MAX},
    {{"domain-attributes", "N", "1000000000", "name-value pairs that a domain may hold"},
     parse_number, FIELD(domain_attributes), 0, INT64_MAX},
    {{"max-domains", "N", "250", "domains that may exist at once"},
     parse_number, FIELD(max_domains), 0, INT64_MAX},
    {{"write-rate", "N", "0", "write requests a second that a domain takes, then 503; 0 is off"},
     parse_number, FIELD(write_rate), 0, INT32_MAX},
    {{"latency-ms", "N", "0", "hold every reply back this long"},
     parse_number, FIELD(latency_ms), 0, LONGEST_DELAY_MS},
    {{"create-ms", "N", "0", "hold the reply to CreateDomain back this much longer"},
     parse_number, FIELD(create_ms), 0, LONGEST_DELAY_MS},
    {{"appear-ms", "N", "0", "report a new domain as missing for this long"},
     parse_number, FIELD(appear_ms), 0, LONGEST_DELAY_MS},
    {{"stale-ms", "N", "0", "the age of what a get or select sees without ConsistentRead"},
     parse_number, FIELD(stale_ms), 0, LONGEST_DELAY_MS},
    {{"fault", "KIND=PROBABILITY", NULL, "fail at random with " RANDOM_FAULT_NAMES "; repeatable"},
     parse_fault, FIELD(fault_chances)},
    {{"seed", "N", "1", "the seed of the random faults"},
     parse_seed, FIELD(random)},
    {{"late-ms", "N", "1000", "the longest delay of a random late request"},
     parse_number, FIELD(late_ms), 0, LONGEST_DELAY_MS},
    {{"slow-ms", "N", "3000", "how much longer a slow reply is held back"},
     parse_number, FIELD(slow_ms), 0, LONGEST_DELAY_MS},
    {{"clock-skew-ms", "N", "0", "how far ahead the server's clock runs; negative for behind"},
     parse_number, FIELD(clock_skew_ms), -TEN_YEARS_MS, TEN_YEARS_MS},
    {{"expires-tolerance-ms", "N", "0", "how long after its Expires a request still passes"},
     parse_number, FIELD(expires_tolerance_ms), 0, TEN_YEARS_MS},
    {{"page-items", "N", "0", "cut select and count pages to N items, some to none; 0 is off"},
     parse_number, FIELD(page_items), 0, INT64_MAX},
    {{"request-timeout-ms", "N", "5000", "refuse a request this slow to arrive; 0 is never"},
     parse_number, FIELD(request_timeout_ms), 0, LONGEST_DELAY_MS},
    {{"idle-timeout-s", "N", "60", "close a connection that is silent this long; 0 is never"},
     parse_number, FIELD(idle_timeout_s), 0, LONGEST_DELAY_MS / 1000},
    {{"tls-cert", "FILE", NULL, "serve HTTPS with this PEM certificate"},
     read_pem_file, FIELD(tls_cert), .fixed_at_start = true},
    {{"tls-key", "FILE", NULL, "the certificate's PEM private key"},
     read_pem_file, FIELD(tls_key), .fixed_at_start = true},
};
/* clang-format on */

const sdbs_mock_setting *sdbs_mock_setting_at(size_t index)
{
    return index < SDBS__COUNT(table) ? &table[index].about : NULL;
}

const int64_t *sdbs__mock_settings_number(const mock_settings *settings, size_t index)
{
    const void *field = (const char *)settings + table[index].offset;

    return table[index].parse == parse_number ? field : NULL;
}

static server_text name_in(const char *assignment)
{
    return (server_text){assignment, strcspn(assignment, "=")};
}

static const char *value_in(const char *assignment)
{
    const char *equals = strchr(assignment, '=');

    return equals ? equals + 1 : NULL;
}

static bool find_row(const setting **out, server_text name, const char *value,
                     sdbs_mock_error *error)
{
    for (const setting *row = table; row < table + SDBS__COUNT(table); row++) {
        if (!text_is(name, row->about.name))
            continue;
        if (!value)
            return BAD_ARGUMENT(error, "%s needs a value: %s", row->about.name, row->about.syntax);
        *out = row;
        return true;
    }
    return BAD_ARGUMENT(error, "there is no setting '%s'", EXCERPT(name));
}

static bool assign(mock_settings *settings, const setting *row, const char *value,
                   sdbs_mock_error *error)
{
    return row->parse((char *)settings + row->offset, row, value, error);
}

bool sdbs__mock_settings_init(mock_settings *settings, const char *const *given,
                              sdbs_mock_error *error)
{
    bool is_set[SDBS__COUNT(table)] = {false};
    const setting *row;

    for (; given && *given; given++) {
        const char *value = value_in(*given);

        if (!find_row(&row, name_in(*given), value, error) || !assign(settings, row, value, error))
            return false;
        is_set[row - table] = true;
    }
    for (size_t i = 0; i < SDBS__COUNT(table); i++) {
        const char *value = table[i].about.default_value;

        if (!is_set[i] && value && !assign(settings, &table[i], value, error))
            return false;
    }
    if (!settings->tls_cert.data != !settings->tls_key.data)
        return BAD_ARGUMENT(error, "tls-cert and tls-key must be given together");
    return true;
}

bool sdbs__mock_settings_assign(mock_settings *settings, server_text name, const char *value,
                                sdbs_mock_error *error)
{
    const setting *row;

    if (!find_row(&row, name, value, error))
        return false;
    if (row->fixed_at_start)
        return BAD_ARGUMENT(error, "%s is fixed once the server has started", row->about.name);
    return assign(settings, row, value, error);
}

bool sdbs__mock_settings_change(mock_settings *settings, const char *assignment,
                                sdbs_mock_error *error)
{
    return sdbs__mock_settings_assign(settings, name_in(assignment), value_in(assignment), error);
}

void sdbs__mock_settings_restore(mock_settings *settings, const mock_settings *earlier)
{
    sdbs__server_credentials_drop(&settings->credentials, earlier->credentials);
    *settings = *earlier;
}

void sdbs__mock_settings_dispose(mock_settings *settings)
{
    sdbs__server_credentials_drop(&settings->credentials, NULL);
    sdbs__buffer_dispose(&settings->data_path);
    sdbs__buffer_dispose(&settings->tls_cert);
    sdbs__buffer_dispose(&settings->tls_key);
}
