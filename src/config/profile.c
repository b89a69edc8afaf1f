#include "config/profile.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/words.h"

#define DEFAULT_PROFILE "default"

/* Those whose values are used, but for a command. Other settings may take several lines. */
static const char *const one_line_keys[] = {"aws_access_key_id",
                                            "aws_secret_access_key",
                                            "aws_session_token",
                                            "aws_security_token",
                                            "region",
                                            "endpoint_url",
                                            "services",
                                            "ignore_configured_endpoint_urls",
                                            "ca_bundle",
                                            "max_attempts",
                                            "role_arn",
                                            "role_session_name",
                                            "source_profile",
                                            "external_id",
                                            "duration_seconds",
                                            "web_identity_token_file",
                                            "sts_regional_endpoints",
                                            "use_fips_endpoint",
                                            "credential_source",
                                            "ec2_metadata_service_endpoint",
                                            "ec2_metadata_service_endpoint_mode"};

/* Whether a header is `kind name`, with the name quoted as in a shell, or else just as it is. */
static bool header_names(const char *header, const char *kind, const char *name)
{
    char line[512];
    char *words[3];

    if (strncmp(header, kind, strlen(kind)) != 0)
        return false;

    const char *rest = header + strlen(kind);
    size_t gap = strspn(rest, " \t");
    if (strlen(header) < sizeof(line)) {
        memcpy(line, header, strlen(header) + 1);
        if (sdbs__split_words(words, SDBS__COUNT(words), line) && words[1])
            return strcmp(words[1], name) == 0;
    }
    return gap > 0 && strcmp(rest + gap, name) == 0;
}

static bool is_bare_default(const char *header, const char *kind, const char *name)
{
    return strcmp(kind, "profile") == 0 && strcmp(name, DEFAULT_PROFILE) == 0 &&
           strcmp(header, DEFAULT_PROFILE) == 0;
}

/* Of two spellings, such as [default] and [profile default], botocore keeps the later alone. */
static const char *find_config_section(const sdbs__ini *ini, const char *kind, const char *name)
{
    const sdbs__ini_entry *last = NULL;

    for (size_t i = 0; i < ini->count; i++) {
        const sdbs__ini_entry *entry = &ini->entries[i];

        if (!*entry->key && (!last || entry->line > last->line) &&
            (header_names(entry->section, kind, name) ||
             is_bare_default(entry->section, kind, name)))
            last = entry;
    }
    return last ? last->section : NULL;
}

static const sdbs__ini_entry *find_entry(const sdbs__profile_part *part, const char *key)
{
    const sdbs__ini *ini = &part->file.ini;
    const sdbs__ini_entry *own = sdbs__ini_find(ini, part->section, "", key);

    return own || !part->section ? own : sdbs__ini_find(ini, SDBS__INI_DEFAULTS, "", key);
}

static sdbs_status check_indents(const sdbs__profile_part *part, sdbs_error *error)
{
    for (size_t i = 0; i < SDBS__COUNT(one_line_keys); i++) {
        const sdbs__ini_entry *entry = find_entry(part, one_line_keys[i]);

        if (entry && entry->runs_on_at)
            return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                              "in %s, line %zu is indented, which makes it part of %s above it; "
                              "remove the indent",
                              part->file.path, entry->runs_on_at, one_line_keys[i]);
    }
    return SDBS_OK;
}

static bool find_sections(sdbs__profile *profile, const char *name)
{
    bool has_keys_section = sdbs__ini_find(&profile->credentials.file.ini, name, "", "") != NULL;

    profile->name = name;
    profile->config.section = find_config_section(&profile->config.file.ini, "profile", name);
    profile->credentials.section = has_keys_section ? name : NULL;
    return profile->config.section || profile->credentials.section;
}

static sdbs_status check_parts(const sdbs__profile *profile, sdbs_error *error)
{
    sdbs_status status = check_indents(&profile->config, error);

    return status < 0 ? status : check_indents(&profile->credentials, error);
}

const char *sdbs__profile_choose(const char *option)
{
    /* The older variable wins, as in botocore. */
    return sdbs__first_set(option,
                           sdbs__first_set(getenv("AWS_DEFAULT_PROFILE"), getenv("AWS_PROFILE")));
}

sdbs_status sdbs__profile_load(sdbs__profile *out, const sdbs__aws_paths *paths, const char *name,
                               sdbs_error *error)
{
    *out = (sdbs__profile){.name = name ? name : DEFAULT_PROFILE, .named = name != NULL};

    sdbs_status status = sdbs__aws_file_read(&out->config.file, paths->config, error);
    if (status < 0 ||
        (status = sdbs__aws_file_read(&out->credentials.file, paths->credentials, error)) < 0)
        return status;
    find_sections(out, out->name);
    return check_parts(out, error);
}

sdbs_status sdbs__profile_find_source(sdbs__profile *out, const sdbs__profile *profile,
                                      sdbs_error *error)
{
    *out = *profile;
    out->named = true;
    if (!find_sections(out, sdbs__profile_get_whole(profile, "source_profile")))
        find_sections(out, sdbs__profile_get(profile, "source_profile"));
    if (sdbs__profile_check_exists(out, error) == SDBS_OK)
        return check_parts(out, error);
    sdbs__error_reword(error, SDBS_ERR_CONFIG,
                       "the source_profile of profile \"%s\" is missing: %s", profile->name,
                       sdbs__ini_quote_length(out->name) > 0 ? "remove the quotes round its name"
                                                             : error->message);
    return SDBS_ERR_CONFIG;
}

sdbs_status sdbs__profile_check_exists(const sdbs__profile *profile, sdbs_error *error)
{
    const sdbs__aws_file *config = &profile->config.file;
    const sdbs__aws_file *credentials = &profile->credentials.file;
    const sdbs__short_text name = sdbs__excerpt(profile->name, SDBS_NUL_TERMINATED);

    if (!profile->named || profile->config.section || profile->credentials.section)
        return SDBS_OK;
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "there is no AWS profile \"%s\"; add [profile %s] to %s%s or [%s] to %s%s",
                      name.text, name.text, config->path, config->note, name.text,
                      credentials->path, credentials->note);
}

static const char *value_of(const sdbs__ini_entry *entry)
{
    return entry && *entry->value ? entry->value : NULL;
}

const char *sdbs__profile_part_get(const sdbs__profile_part *part, const char *key)
{
    return value_of(find_entry(part, key));
}

/* The entry that gives the key a value, or NULL. */
static const sdbs__ini_entry *find_set_entry(const sdbs__profile *profile, const char *key)
{
    const sdbs__ini_entry *entry = find_entry(&profile->credentials, key);

    if (!value_of(entry))
        entry = find_entry(&profile->config, key);
    return value_of(entry) ? entry : NULL;
}

const char *sdbs__profile_get(const sdbs__profile *profile, const char *key)
{
    return value_of(find_set_entry(profile, key));
}

const char *sdbs__profile_get_whole(const sdbs__profile *profile, const char *key)
{
    const sdbs__ini_entry *entry = find_set_entry(profile, key);

    return entry ? entry->whole : NULL;
}

const char *sdbs__profile_get_path(const sdbs__profile *profile, const char *key)
{
    const sdbs__ini_entry *entry = find_set_entry(profile, key);

    if (!entry)
        return NULL;
    return access(entry->whole, F_OK) != 0 && access(entry->value, F_OK) == 0 ? entry->value
                                                                              : entry->whole;
}

static bool part_has_quoted(const sdbs__profile_part *part, const char *key)
{
    for (size_t i = 0; part->section && i < part->file.ini.count; i++) {
        const sdbs__ini_entry *entry = &part->file.ini.entries[i];
        size_t quote = sdbs__ini_quote_length(entry->key);

        if (quote > 0 && strncmp(entry->key + quote, key, strlen(key)) == 0 &&
            strcmp(entry->section, part->section) == 0)
            return true;
    }
    return false;
}

bool sdbs__profile_has_quoted(const sdbs__profile *profile, const char *key)
{
    return part_has_quoted(&profile->credentials, key) || part_has_quoted(&profile->config, key);
}

static const char *find_services_section(const sdbs__profile *profile)
{
    const sdbs__ini *ini = &profile->config.file.ini;
    const sdbs__ini_entry *entry = find_set_entry(profile, "services");

    if (!entry)
        return NULL;
    return sdbs__first_set(find_config_section(ini, "services", entry->whole),
                           find_config_section(ini, "services", entry->value));
}

sdbs_status sdbs__profile_endpoint_url(const char **out, const sdbs__profile *profile,
                                       const char *service, sdbs_error *error)
{
    const sdbs__aws_file *config = &profile->config.file;
    const char *services = sdbs__profile_get(profile, "services");
    const char *section = find_services_section(profile);

    if (services && !section)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "profile \"%s\" names a services section that is missing; add "
                          "[services %s] to %s",
                          profile->name, sdbs__excerpt(services, SDBS_NUL_TERMINATED).text,
                          config->path);
    *out = sdbs__first_set(value_of(sdbs__ini_find(&config->ini, section, service, "endpoint_url")),
                           sdbs__profile_get(profile, "endpoint_url"));
    return SDBS_OK;
}

void sdbs__profile_dispose(sdbs__profile *profile)
{
    sdbs__ini_dispose(&profile->config.file.ini);
    sdbs__ini_dispose(&profile->credentials.file.ini);
}
