#include "config/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DEFAULT_PROFILE "default"

/* Those whose values are used. Other programs' settings may take several lines. */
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
                                            "credential_process",
                                            "credential_source",
                                            "ec2_metadata_service_endpoint",
                                            "ec2_metadata_service_endpoint_mode"};

/* Whether a header is `kind name`, with the name bare or in quotes. */
static bool header_names(const char *header, const char *kind, const char *name)
{
    if (strncmp(header, kind, strlen(kind)) != 0)
        return false;

    const char *rest = header + strlen(kind);
    size_t gap = strspn(rest, " \t");
    const char *word = rest + gap;
    size_t length = strlen(word);

    if (length >= 2 && (*word == '"' || *word == '\'') && word[length - 1] == *word) {
        word++;
        length -= 2;
    }
    return gap > 0 && sdbs__text_equal(word, length, name, strlen(name));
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
    return sdbs__ini_find(&part->file.ini, part->section, "", key);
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
    out->config.section = find_config_section(&out->config.file.ini, "profile", out->name);
    if (sdbs__ini_find(&out->credentials.file.ini, out->name, "", ""))
        out->credentials.section = out->name;
    status = check_indents(&out->config, error);
    return status < 0 ? status : check_indents(&out->credentials, error);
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

const char *sdbs__profile_get(const sdbs__profile *profile, const char *key)
{
    return sdbs__first_set(sdbs__profile_part_get(&profile->credentials, key),
                           sdbs__profile_part_get(&profile->config, key));
}

sdbs_status sdbs__profile_endpoint_url(const char **out, const sdbs__profile *profile,
                                       sdbs_error *error)
{
    const sdbs__aws_file *config = &profile->config.file;
    const char *services = sdbs__profile_get(profile, "services");
    const char *section = services ? find_config_section(&config->ini, "services", services) : NULL;

    if (services && !section)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "profile \"%s\" names a services section that is missing; add "
                          "[services %s] to %s",
                          profile->name, sdbs__excerpt(services, SDBS_NUL_TERMINATED).text,
                          config->path);
    *out =
        sdbs__first_set(value_of(sdbs__ini_find(&config->ini, section, "simpledb", "endpoint_url")),
                        sdbs__profile_get(profile, "endpoint_url"));
    return SDBS_OK;
}

void sdbs__profile_dispose(sdbs__profile *profile)
{
    sdbs__ini_dispose(&profile->config.file.ini);
    sdbs__ini_dispose(&profile->credentials.file.ini);
}

const char *sdbs__variable(const sdbs__sources *sources, const char *name)
{
    return sources->use_environment ? sdbs__first_set(getenv(name), NULL) : NULL;
}

const char *sdbs__setting(const sdbs__sources *sources, const char *option, const char *variable,
                          const char *key)
{
    return sdbs__first_set(sdbs__first_set(option, sdbs__variable(sources, variable)),
                           sdbs__profile_get(sources->profile, key));
}

bool sdbs__setting_keep(char **out, const char *text)
{
    *out = text ? strdup(text) : NULL;
    return *out || !text;
}
