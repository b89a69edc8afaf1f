/* Where an endpoint's credentials come from. Nothing is fetched yet. */
#include <string.h>

#include "config/profile.h"
#include "credentials/cache.h"

/* Each provider leaves `out` empty if it has nothing to say, so that the next is asked. */
typedef sdbs_status provider(sdbs__credential_cache *out, const sdbs__sources *sources,
                             sdbs_error *error);

static sdbs_status keep(sdbs__credential_cache *out, const char *key_id, const char *secret,
                        const char *token, sdbs_error *error)
{
    out->current = sdbs__credentials_new(key_id, secret, token, 0);
    return out->current ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static sdbs_status from_options(sdbs__credential_cache *out, const sdbs__sources *sources,
                                sdbs_error *error)
{
    const sdbs_client_options *options = sources->options;
    const char *key_id = sdbs__first_set(options->access_key_id, NULL);
    const char *secret = sdbs__first_set(options->secret_access_key, NULL);

    if (!options->access_key_id && !options->secret_access_key && !options->session_token) {
        if (options->get_keys)
            out->source = (sdbs__credential_source){
                sdbs__fetch_from_callback, "the get_keys callback", .callback = options->get_keys,
                .data = options->keys_data};
        return SDBS_OK;
    }
    if (options->get_keys)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "give either keys or get_keys, not both");
    if (!key_id || !secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "the options hold only part of the keys; set both access_key_id and "
                          "secret_access_key");
    return keep(out, key_id, secret, sdbs__first_set(options->session_token, NULL), error);
}

static sdbs_status from_environment(sdbs__credential_cache *out, const sdbs__sources *sources,
                                    sdbs_error *error)
{
    const char *key_id = sdbs__variable(sources, "AWS_ACCESS_KEY_ID");
    const char *secret = sdbs__variable(sources, "AWS_SECRET_ACCESS_KEY");
    const char *token = sdbs__first_set(sdbs__variable(sources, "AWS_SECURITY_TOKEN"),
                                        sdbs__variable(sources, "AWS_SESSION_TOKEN"));

    /* The option outranks these keys, though AWS_PROFILE does not. */
    if (sdbs__first_set(sources->options->profile, NULL))
        return SDBS_OK;
    if (key_id && !secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "AWS_ACCESS_KEY_ID is set without AWS_SECRET_ACCESS_KEY; set both or "
                          "neither");
    if (!key_id && sdbs__variable(sources, "AWS_WEB_IDENTITY_TOKEN_FILE"))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "AWS_WEB_IDENTITY_TOKEN_FILE is not supported; set the profile option, "
                          "or --profile, to a profile "
                          "with: credential_process = aws configure export-credentials");
    return key_id ? keep(out, key_id, secret, token, error) : SDBS_OK;
}

static sdbs_status from_file(sdbs__credential_cache *out, const sdbs__profile *profile,
                             const sdbs__profile_part *part, sdbs_error *error)
{
    const char *key_id = sdbs__profile_part_get(part, "aws_access_key_id");
    const char *secret = sdbs__profile_part_get(part, "aws_secret_access_key");
    const char *token = sdbs__first_set(sdbs__profile_part_get(part, "aws_security_token"),
                                        sdbs__profile_part_get(part, "aws_session_token"));

    if (key_id && !secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "in %s, profile \"%s\" has aws_access_key_id without "
                          "aws_secret_access_key; put both in one file",
                          part->file.path, profile->name);
    return key_id ? keep(out, key_id, secret, token, error) : SDBS_OK;
}

/* Passing over one of these would sign as someone other than the AWS tools do. */
static sdbs_status refuse_any(const sdbs__profile *profile, const char *const *keys,
                              sdbs_error *error)
{
    for (; *keys; keys++) {
        if (sdbs__profile_get(profile, *keys))
            return SDBS__FAIL(
                error, SDBS_ERR_CONFIG,
                "profile \"%s\" uses %s%s, which is not supported; use another profile with: "
                "credential_process = aws configure export-credentials --profile %s",
                profile->name, strncmp(*keys, "sso_", 4) == 0 ? "SSO through " : "", *keys,
                profile->name);
    }
    return SDBS_OK;
}

static sdbs_status from_credentials_file(sdbs__credential_cache *out, const sdbs__sources *sources,
                                         sdbs_error *error)
{
    static const char *const outranking[] = {"role_arn", "web_identity_token_file", "sso_role_name",
                                             "sso_account_id", NULL};
    const sdbs__profile *profile = sources->profile;
    sdbs_status status = refuse_any(profile, outranking, error);

    return status < 0 ? status : from_file(out, profile, &profile->credentials, error);
}

static sdbs_status from_process(sdbs__credential_cache *out, const sdbs__sources *sources,
                                sdbs_error *error)
{
    static const char *const outranking[] = {"login_session", NULL};
    const char *command = sdbs__profile_get(sources->profile, "credential_process");

    if (refuse_any(sources->profile, outranking, error) < 0)
        return SDBS_ERR_CONFIG;
    if (command)
        out->source =
            (sdbs__credential_source){sdbs__fetch_from_process, "the profile's credential_process"};
    return sdbs__setting_keep(&out->source.address, command) ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static sdbs_status from_config_file(sdbs__credential_cache *out, const sdbs__sources *sources,
                                    sdbs_error *error)
{
    return from_file(out, sources->profile, &sources->profile->config, error);
}

static sdbs_status from_container(sdbs__credential_cache *out, const sdbs__sources *sources,
                                  sdbs_error *error)
{
    return sdbs__find_container(&out->source, sources, error);
}

static sdbs_status from_instance(sdbs__credential_cache *out, const sdbs__sources *sources,
                                 sdbs_error *error)
{
    return sdbs__find_instance(&out->source, sources, error);
}

static sdbs_status explain_absence(const sdbs__sources *sources, sdbs_error *error)
{
    static const char *const unsupported[] = {"credential_source", "sso_session", "sso_start_url",
                                              NULL};
    const sdbs__profile *profile = sources->profile;
    bool profile_alone = sdbs__first_set(sources->options->profile, NULL) != NULL;

    if (refuse_any(profile, unsupported, error) < 0)
        return SDBS_ERR_CONFIG;
    return SDBS__FAIL(
        error, SDBS_ERR_CONFIG,
        "no AWS keys were found; %sput aws_access_key_id and aws_secret_access_key "
        "under [%s] in %s%s; on EC2, put credential_source = Ec2InstanceMetadata there",
        profile_alone ? "" : "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or ",
        profile->name, profile->credentials.file.path, profile->credentials.file.note);
}

sdbs_status sdbs__credential_chain_resolve(sdbs__credential_cache *out,
                                           const sdbs__sources *sources, sdbs_error *error)
{
    static provider *const providers[] = {from_options, from_environment, from_credentials_file,
                                          from_process, from_config_file, from_container,
                                          from_instance};

    for (size_t i = 0; i < SDBS__COUNT(providers); i++) {
        sdbs_status status = providers[i](out, sources, error);

        if (status < 0 || out->current || out->source.fetch)
            return status;
    }
    return explain_absence(sources, error);
}
