/* Where an endpoint's credentials come from, in botocore's order. Nothing is fetched yet. */
#include <string.h>
#include <strings.h>

#include "credentials/cache.h"
#include "credentials/role.h"

enum {
    MAX_CHAINED_ROLES = 16
};

/* The search in one profile: the endpoint's own, or one that a role names as its source. */
typedef struct search {
    const sdbs__sources *sources;
    const sdbs__http_target *service;
    const sdbs__profile *profile;
    const struct search *for_role; /* the search that led here, or NULL */
} search;

/* The parts of a set of keys, or their names. */
typedef struct key_set {
    const char *key_id;
    const char *secret;
    const char *token;
} key_set;

/* Each provider leaves `out` empty if it has nothing to say, so that the next is asked. */
typedef sdbs_status provider(sdbs__credential_cache *out, const search *at, sdbs_error *error);

static bool is_found(const sdbs__credential_cache *cache)
{
    return cache->current || cache->source.fetch;
}

static sdbs_status ask_each(sdbs__credential_cache *out, provider *const *providers,
                            const search *at, sdbs_error *error)
{
    sdbs_status status = SDBS_OK;

    for (; *providers && status == SDBS_OK && !is_found(out); providers++)
        status = (*providers)(out, at, error);
    return status;
}

static sdbs_status keep(sdbs__credential_cache *out, const key_set *key, sdbs_error *error)
{
    out->current = sdbs__credentials_new(key->key_id, key->secret, key->token, 0);
    return out->current ? SDBS_OK : SDBS__NO_MEMORY(error);
}

/* The service would only say that it does not know the key, or that the signature is wrong. */
static sdbs_status keep_typed(sdbs__credential_cache *out, const key_set *key, const key_set *names,
                              sdbs_error *error)
{
    if (!key->key_id)
        return SDBS_OK;
    if (!key->secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "%s is set without %s; set both, in one place",
                          names->key_id, names->secret);
    if (sdbs__setting_refuse_quotes(names->key_id, key->key_id, error) < 0 ||
        sdbs__setting_refuse_quotes(names->secret, key->secret, error) < 0 ||
        sdbs__setting_refuse_quotes(names->token, key->token, error) < 0)
        return SDBS_ERR_CONFIG;
    return keep(out, key, error);
}

static sdbs_status from_options(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    const sdbs_client_options *options = at->sources->options;
    const key_set key = {sdbs__first_set(options->access_key_id, NULL),
                         sdbs__first_set(options->secret_access_key, NULL), options->session_token};

    if (!options->access_key_id && !options->secret_access_key && !options->session_token) {
        if (options->get_keys)
            out->source = (sdbs__credential_source){
                sdbs__fetch_from_callback, "the get_keys callback", .callback = options->get_keys,
                .data = options->keys_data};
        return SDBS_OK;
    }
    if (options->get_keys)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "give either keys or get_keys, not both");
    if (!key.key_id || !key.secret)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "the options hold only part of the keys; set both access_key_id and "
                          "secret_access_key");
    return keep(out, &key, error);
}

static sdbs_status from_variables(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    char *const *variables = at->sources->machine->variables;
    const char *old_token = variables[SDBS__ENV_SECURITY_TOKEN];
    const key_set key = {variables[SDBS__ENV_ACCESS_KEY_ID], variables[SDBS__ENV_SECRET_ACCESS_KEY],
                         sdbs__first_set(old_token, variables[SDBS__ENV_SESSION_TOKEN])};
    const key_set names = {"AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY",
                           old_token ? "AWS_SECURITY_TOKEN" : "AWS_SESSION_TOKEN"};

    return keep_typed(out, &key, &names, error);
}

/* The profile option outranks keys and roles in the environment, though AWS_PROFILE does not. */
static bool environment_counts(const search *at)
{
    return !at->for_role && !sdbs__first_set(at->sources->options->profile, NULL);
}

static sdbs_status from_environment(sdbs__credential_cache *out, const search *at,
                                    sdbs_error *error)
{
    return environment_counts(at) ? from_variables(out, at, error) : SDBS_OK;
}

static const char *web_variable(const search *at, const char *name)
{
    return environment_counts(at) ? sdbs__variable(at->sources, name) : NULL;
}

static sdbs_status from_web_identity(sdbs__credential_cache *out, const search *at,
                                     sdbs_error *error)
{
    const sdbs__profile *profile = at->profile;
    const char *arn = web_variable(at, "AWS_ROLE_ARN");
    const sdbs__role_settings settings = {
        .profile = arn ? NULL : profile->name,
        .arn = sdbs__first_set(arn, sdbs__profile_get(profile, "role_arn")),
        .session_name = sdbs__first_set(web_variable(at, "AWS_ROLE_SESSION_NAME"),
                                        sdbs__profile_get(profile, "role_session_name")),
        .token_file = sdbs__first_set(web_variable(at, "AWS_WEB_IDENTITY_TOKEN_FILE"),
                                      sdbs__profile_get_path(profile, "web_identity_token_file"))};

    if (!settings.token_file)
        return SDBS_OK;
    if (!settings.arn)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "a web identity token file is set without a role; %sput role_arn in "
                          "profile \"%s\"",
                          environment_counts(at) ? "set AWS_ROLE_ARN, or " : "", profile->name);
    return sdbs__role_init(&out->source, &settings, at->sources, at->service, error);
}

static sdbs_status from_file(sdbs__credential_cache *out, const sdbs__profile *profile,
                             const sdbs__profile_part *part, sdbs_error *error)
{
    const char *old_token = sdbs__profile_part_get(part, "aws_security_token");
    const key_set names = {"aws_access_key_id", "aws_secret_access_key",
                           old_token ? "aws_security_token" : "aws_session_token"};
    const key_set key = {sdbs__profile_part_get(part, names.key_id),
                         sdbs__profile_part_get(part, names.secret),
                         sdbs__profile_part_get(part, names.token)};
    sdbs_status status = keep_typed(out, &key, &names, error);

    if (status == SDBS_ERR_CONFIG)
        sdbs__error_reword(error, status, "in profile \"%s\" of %s, %s", profile->name,
                           part->file.path, error->message);
    return status;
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

static sdbs_status from_credentials_file(sdbs__credential_cache *out, const search *at,
                                         sdbs_error *error)
{
    static const char *const outranking[] = {"sso_role_name", "sso_account_id", NULL};
    const sdbs__profile *profile = at->profile;
    sdbs_status status = refuse_any(profile, outranking, error);

    return status < 0 ? status : from_file(out, profile, &profile->credentials, error);
}

static sdbs_status from_process(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    static const char *const outranking[] = {"login_session", NULL};
    const char *command = sdbs__profile_get_whole(at->profile, "credential_process");
    const char *first_part = sdbs__profile_get(at->profile, "credential_process");

    if (refuse_any(at->profile, outranking, error) < 0)
        return SDBS_ERR_CONFIG;
    if (!first_part)
        return SDBS_OK;
    out->source = (sdbs__credential_source){
        sdbs__fetch_from_process,
        strcmp(command, first_part) == 0
            ? "the profile's credential_process"
            : "the profile's credential_process (in which any #, ; or indented line that follows "
              "is part of the command, and not a comment or a setting)"};
    return sdbs__setting_keep(&out->source.address, command) ? SDBS_OK : SDBS__NO_MEMORY(error);
}

static sdbs_status from_config_file(sdbs__credential_cache *out, const search *at,
                                    sdbs_error *error)
{
    return from_file(out, at->profile, &at->profile->config, error);
}

/* All that a profile can offer without the credentials of another. */
static sdbs_status from_profile(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    static provider *const providers[] = {from_web_identity, from_credentials_file, from_process,
                                          from_config_file, NULL};

    return ask_each(out, providers, at, error);
}

static sdbs_status from_container(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    return sdbs__find_container(&out->source, at->sources, error);
}

static sdbs_status from_instance(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    return sdbs__find_instance(&out->source, at->sources, error);
}

/* Release 0.1 had no variable, and took this with no role_arn as the request. */
static bool asks_for_instance(const sdbs__profile *profile)
{
    const char *source = sdbs__profile_get(profile, "credential_source");

    return source && strcmp(source, "Ec2InstanceMetadata") == 0;
}

/* The AWS tools try this source unasked, which off EC2 costs seconds. Here it must be asked for. */
static sdbs_status from_instance_on_request(sdbs__credential_cache *out, const search *at,
                                            sdbs_error *error)
{
    const sdbs__machine *machine = at->sources->machine;
    const char *variable = machine->variables[SDBS__ENV_INSTANCE_ROLE];

    if (at->sources->options->instance_role || machine->instance_role ||
        sdbs__setting_is_true(variable) || asks_for_instance(at->profile))
        return from_instance(out, at, error);
    if (variable && strcasecmp(variable, "false") != 0)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "SDBS_INSTANCE_ROLE must be true or false");
    return SDBS_OK;
}

static sdbs_status from_credential_source(sdbs__credential_cache *out, const search *at,
                                          const char *name, sdbs_error *error)
{
    static const struct {
        const char *name;
        provider *find;
        const char *needs;
    } known[] = {{"Environment", from_variables, "AWS_ACCESS_KEY_ID"},
                 {"EcsContainer", from_container,
                  "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI or AWS_CONTAINER_CREDENTIALS_FULL_URI"},
                 {"Ec2InstanceMetadata", from_instance, ""}};

    for (size_t i = 0; i < SDBS__COUNT(known); i++) {
        if (strcmp(name, known[i].name) != 0)
            continue;

        sdbs_status status = known[i].find(out, at, error);
        if (status < 0 || is_found(out))
            return status;
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "profile \"%s\" has credential_source = %s, which gives no keys; set %s",
                          at->profile->name, name, known[i].needs);
    }
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "the credential_source of profile \"%s\" must be Environment, EcsContainer "
                      "or Ec2InstanceMetadata, with no quotes",
                      at->profile->name);
}

static bool has_fixed_keys(const sdbs__profile *profile)
{
    return sdbs__profile_get(profile, "aws_access_key_id") ||
           sdbs__profile_get(profile, "aws_secret_access_key");
}

/* A profile may be its own source only if it holds keys, since those end the chain. */
static sdbs_status check_chain(const search *next, sdbs_error *error)
{
    const char *name = next->profile->name;
    size_t roles = 0;

    for (const search *at = next->for_role; at; at = at->for_role, roles++) {
        if (strcmp(at->profile->name, name) == 0 && !(roles == 0 && has_fixed_keys(at->profile)))
            return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                              "the source_profile of profile \"%s\" leads in a circle, back to "
                              "\"%s\"; end the chain at a profile that has keys",
                              next->for_role->profile->name, name);
    }
    if (roles > MAX_CHAINED_ROLES)
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "source_profile chains more than %d roles; shorten the chain",
                          MAX_CHAINED_ROLES);
    return SDBS_OK;
}

static provider from_role;

/* A source's own keys outrank its role, which is the other way round for the first profile. */
static sdbs_status from_source_profile(sdbs__credential_cache *out, const search *at,
                                       sdbs_error *error)
{
    static provider *const keys_only[] = {from_profile, NULL};
    static provider *const role_first[] = {from_role, from_profile, NULL};
    sdbs__profile source;
    const search next = {at->sources, at->service, &source, at};
    sdbs_status status = sdbs__profile_find_source(&source, at->profile, error);

    if (status < 0 || (status = check_chain(&next, error)) < 0)
        return status;
    status = ask_each(out, has_fixed_keys(&source) ? keys_only : role_first, &next, error);
    if (status < 0 || is_found(out))
        return status;
    return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                      "profile \"%s\", the source_profile of \"%s\", has no keys; give it keys, a "
                      "credential_process or a role",
                      source.name, at->profile->name);
}

static sdbs_status from_role(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    static const char *const unsupported[] = {"mfa_serial", NULL};
    const sdbs__profile *profile = at->profile;
    const char *named_source = sdbs__profile_get(profile, "credential_source");
    bool has_source_profile = sdbs__profile_get(profile, "source_profile") != NULL;
    const sdbs__role_settings settings = {
        .profile = profile->name,
        .arn = sdbs__profile_get(profile, "role_arn"),
        .session_name = sdbs__profile_get(profile, "role_session_name"),
        .external_id = sdbs__profile_get(profile, "external_id"),
        .duration_seconds = sdbs__profile_get(profile, "duration_seconds")};

    if (!settings.arn || sdbs__profile_get(profile, "web_identity_token_file"))
        return SDBS_OK;
    if (has_source_profile == (named_source != NULL))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG, "profile \"%s\" has role_arn %s", profile->name,
                          named_source ? "with both source_profile and credential_source; keep one"
                                       : "without source_profile, credential_source or "
                                         "web_identity_token_file; add one");

    sdbs_status status = refuse_any(profile, unsupported, error);
    if (status < 0 ||
        (status = sdbs__role_init(&out->source, &settings, at->sources, at->service, error)) < 0)
        return status;

    sdbs__credential_cache *source = &out->source.role->base;
    return named_source ? from_credential_source(source, at, named_source, error)
                        : from_source_profile(source, at, error);
}

/* For a profile that has given no keys. */
static sdbs_status refuse_failed_attempt(const sdbs__profile *profile, sdbs_error *error)
{
    static const char *const unsupported[] = {"sso_session", "sso_start_url", NULL};

    if (refuse_any(profile, unsupported, error) < 0)
        return SDBS_ERR_CONFIG;
    if (sdbs__profile_get(profile, "credential_source") ||
        sdbs__profile_get(profile, "source_profile"))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "no AWS keys were found: profile \"%s\" names the source for a role, but "
                          "no role; add role_arn",
                          profile->name);
    if (sdbs__profile_has_quoted(profile, "aws_access_key_id"))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "no AWS keys were found: in profile \"%s\", the name aws_access_key_id "
                          "has quotes round it; remove the quotes",
                          profile->name);
    return SDBS_OK;
}

/* A location that means to have keys must not act as the container, which may be of another
 * account. */
static sdbs_status from_locations_choice(sdbs__credential_cache *out, const search *at,
                                         sdbs_error *error)
{
    if (at->sources->use_environment)
        return SDBS_OK;
    if (asks_for_instance(at->profile))
        return from_instance(out, at, error);
    if (refuse_failed_attempt(at->profile, error) < 0)
        return SDBS_ERR_CONFIG;
    if (has_fixed_keys(at->profile))
        return SDBS__FAIL(error, SDBS_ERR_CONFIG,
                          "no AWS keys were found: profile \"%s\" has aws_secret_access_key "
                          "without aws_access_key_id; set both, in one place",
                          at->profile->name);
    return SDBS_OK;
}

static sdbs_status explain_absence(sdbs__credential_cache *out, const search *at, sdbs_error *error)
{
    const sdbs__profile *profile = at->profile;

    (void)out;
    if (refuse_failed_attempt(profile, error) < 0)
        return SDBS_ERR_CONFIG;
    return SDBS__FAIL(
        error, SDBS_ERR_CONFIG,
        "no AWS keys were found; %sput aws_access_key_id and aws_secret_access_key "
        "under [%s] in %s%s; on EC2, set SDBS_INSTANCE_ROLE=true to use the instance's role",
        environment_counts(at) ? "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or " : "",
        profile->name, profile->credentials.file.path, profile->credentials.file.note);
}

sdbs_status sdbs__credential_chain_resolve(sdbs__credential_cache *out,
                                           const sdbs__sources *sources,
                                           const sdbs__http_target *service, sdbs_error *error)
{
    static provider *const providers[] = {from_options,
                                          from_environment,
                                          from_role,
                                          from_profile,
                                          from_locations_choice,
                                          from_container,
                                          from_instance_on_request,
                                          explain_absence,
                                          NULL};
    const search first = {sources, service, sources->profile};

    return ask_each(out, providers, &first, error);
}
