#include "credentials/role.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "http/url.h"
#include "wire/form.h"

static sdbs_status check_settings(const sdbs__role_settings *settings, sdbs_error *error)
{
    const char *duration = settings->duration_seconds;
    uint64_t seconds = 0;

    if (sdbs__setting_refuse_quotes("the role's ARN", settings->arn, error) < 0 ||
        sdbs__setting_refuse_quotes("the role's session name", settings->session_name, error) < 0 ||
        sdbs__setting_refuse_quotes("the token file's path", settings->token_file, error) < 0 ||
        sdbs__setting_refuse_quotes("external_id", settings->external_id, error) < 0)
        return SDBS_ERR_CONFIG;
    if (duration && !sdbs__parse_u64(&seconds, duration, strlen(duration)))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "duration_seconds must be a whole number, such as 3600");
    return SDBS_OK;
}

static void add_parameter(sdbs__buffer *form, const char *name, const char *value)
{
    if (value) {
        sdbs__buffer_printf(form, "&%s=", name);
        sdbs__percent_encode(form, value, strlen(value));
    }
}

static void write_form(sdbs__buffer *form, const sdbs__role_settings *settings)
{
    char usual_name[32];

    snprintf(usual_name, sizeof(usual_name), "sdbshard-%" PRId64,
             sdbs__wall_clock() / SDBS__MS(1000));
    sdbs__buffer_printf(form, "Action=%s&Version=2011-06-15",
                        settings->token_file ? "AssumeRoleWithWebIdentity" : "AssumeRole");
    add_parameter(form, "RoleArn", settings->arn);
    add_parameter(form, "RoleSessionName", sdbs__first_set(settings->session_name, usual_name));
    add_parameter(form, "ExternalId", settings->external_id);
    add_parameter(form, "DurationSeconds", settings->duration_seconds);
}

static void write_name(sdbs__role *role, const char *profile)
{
    if (profile)
        snprintf(role->name, sizeof(role->name), "STS at %.100s, for the role of profile \"%s\"",
                 role->sts.host, sdbs__excerpt(profile, SDBS_NUL_TERMINATED).text);
    else
        snprintf(role->name, sizeof(role->name), "STS at %.100s, for the role in AWS_ROLE_ARN",
                 role->sts.host);
}

sdbs_status sdbs__role_init(sdbs__credential_source *out, const sdbs__role_settings *settings,
                            const sdbs__sources *sources, const sdbs__http_target *service,
                            sdbs_error *error)
{
    sdbs__role *role = calloc(1, sizeof(*role));

    if (!role)
        return SDBS__NO_MEMORY(error);
    *out = (sdbs__credential_source){sdbs__fetch_from_sts, role->name, .role = role};
    role->service = service;

    sdbs_status status = check_settings(settings, error);
    if (status < 0 && settings->profile)
        sdbs__error_reword(error, status, "in profile \"%s\", %s", settings->profile,
                           error->message);
    if (status < 0 || (status = sdbs__role_find_sts(role, sources, error)) < 0)
        return status;
    write_name(role, settings->profile);
    write_form(&role->form, settings);
    if (role->form.failed || !sdbs__setting_keep(&role->token_file, settings->token_file))
        return SDBS__NO_MEMORY(error);
    return SDBS_OK;
}

void sdbs__role_free(sdbs__role *role)
{
    sdbs__buffer_wipe(&role->form);
    sdbs__http_target_dispose(&role->sts);
    free(role->token_file);
    free(role);
}
