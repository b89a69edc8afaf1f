#include "gateway/options.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "gateway/report.h"
#include "server/text.h"

enum {
    HOUR_MS = 60 * 60 * 1000,
    FIRST_FLAG = 256 /* getopt_long()'s value for the first row, beyond every letter */
};

typedef struct flag {
    const char *name;
    const char *operand; /* NULL for a switch */
    size_t offset;
    int64_t least;
    int64_t most; /* 0 unless it is a number */
    const char *usual;
    const char *help;
} flag;

#define AT(field) offsetof(gateway_options, field)

static const flag flags[] = {
    {"port", "N", AT(port), 0, UINT16_MAX, .help = "listen here; 0 picks a free port"},
    {"credentials-file", "FILE", AT(credentials_file),
     .help = "clients' keys, one profile each, in the form of ~/.aws/credentials"},
    {"address", "IP", AT(address), .usual = "127.0.0.1",
     .help = "listen on this address; beyond loopback only with TLS"},
    {"tls-cert", "FILE", AT(tls_cert), .help = "serve HTTPS with this certificate chain, in PEM"},
    {"tls-key", "FILE", AT(tls_key), .help = "its private key, in PEM"},
    {"admin-port", "N", AT(admin_port), 0, UINT16_MAX,
     .help = "serve /healthz, /metrics and a status page here; 0 picks a free port"},
    {"admin-address", "IP", AT(admin_address), .usual = "127.0.0.1",
     .help = "the address of that port, which has no keys and no TLS"},
    {"create-tables", "DOMAINS", AT(create_tables), 1, 1024,
     .help = "CreateDomain makes a hashed table of this many domains, a power of two"},
    {"lease-ms", "N", AT(lease_ms), 2000, HOUR_MS, .help = "the lease of those tables"},
    {"margin-ms", "N", AT(margin_ms), 1, HOUR_MS, .help = "the margin of those tables"},
    {"endpoint", "URL", AT(endpoint), .help = "where SimpleDB is (default: $AWS_ENDPOINT_URL)"},
    {"region", "NAME", AT(region), .help = "use this region's endpoint (default: $AWS_REGION)"},
    {"profile", "NAME", AT(profile),
     .help = "the AWS profile with the gateway's own keys (default: $AWS_PROFILE)"},
    {"instance-role", NULL, AT(instance_role),
     .help = "with no other keys, use those of the EC2 instance's role"},
    {"catalog", "DOMAIN", AT(catalog), .help = "the domain that lists tables (default: sdbshard)"},
    {"no-combining", NULL, AT(no_combining),
     .help = "never send a throttled domain's writes as batches"},
    {"no-hedging", NULL, AT(no_hedging), .help = "never send a late read a second time"},
    {"timeout-ms", "N", AT(timeout_ms), 1, HOUR_MS, "30000",
     "how long a request may wait for SimpleDB"},
    {"request-timeout-ms", "N", AT(request_timeout_ms), 100, HOUR_MS, "10000",
     "how long a client may take to send a request, or to read a reply"},
    {"idle-timeout-s", "N", AT(idle_timeout_s), 1, 86400, "120",
     "close a connection that is unused for this long"},
    {"max-connections", "N", AT(max_connections), 1, 1000000, "10000",
     "more clients than this wait to be accepted"},
    {"max-requests", "N", AT(max_requests), 1, 1000000, "5000",
     "answer 503 while this many requests wait for SimpleDB"},
    {"max-buffer-mb", "N", AT(max_buffer_mb), 8, 2000, "64",
     "answer 503 while requests and replies take this many megabytes"},
};

static void print_help(void)
{
    puts("Usage: sdbshard-gateway --port N --credentials-file FILE [FLAG]...\n\n"
         "Serves sdbshard's tables to any SimpleDB client, each as one domain. It prints its URL,\n"
         "and then that of the admin port. SIGHUP rereads the credentials file; SIGTERM finishes\n"
         "the requests that are under way, and exits.\n");
    for (const flag *row = flags; row < flags + SDBS__COUNT(flags); row++) {
        printf("  --%s%s%s\n        %s", row->name, row->operand ? " " : "",
               row->operand ? row->operand : "", row->help);
        if (row->usual)
            printf(" (default: %s)", row->usual);
        putchar('\n');
    }
    puts("  --help, --version\n\n"
         "Example: every new domain is a table of 8\n"
         "  sdbshard-gateway --port 8080 --credentials-file clients.ini --create-tables 8");
}

static bool assign(gateway_options *out, const flag *row, const char *text)
{
    void *field = (char *)out + row->offset;
    uint64_t number;

    if (!row->operand) {
        *(bool *)field = true;
    } else if (row->most == 0) {
        if (!*text)
            return COMPLAIN("--%s needs a value", row->name);
        *(const char **)field = text;
    } else {
        if (!sdbs__parse_u64(&number, text, strlen(text)) || number < (uint64_t)row->least ||
            number > (uint64_t)row->most)
            return COMPLAIN("--%s must be a number from %" PRId64 " to %" PRId64 ", not '%s'",
                            row->name, row->least, row->most, EXCERPT(text_of(text)));
        *(int64_t *)field = (int64_t)number;
    }
    return true;
}

static bool check_together(const gateway_options *options)
{
    if (options->port == NO_PORT)
        return COMPLAIN("--port is required; 0 picks a free one");
    if (!options->credentials_file)
        return COMPLAIN("--credentials-file is required, since there are no default keys");
    if (!options->tls_cert != !options->tls_key)
        return COMPLAIN("--tls-cert and --tls-key go together");
    if (options->create_tables & (options->create_tables - 1))
        return COMPLAIN("--create-tables must be a power of two, such as 4 or 8");
    if (!options->create_tables && (options->lease_ms || options->margin_ms))
        return COMPLAIN("--lease-ms and --margin-ms are for --create-tables");
    return true;
}

static int usage_error(void)
{
    fputs("Try 'sdbshard-gateway --help'.\n", stderr);
    return EXIT_USAGE;
}

int options_read(gateway_options *out, int argc, char **argv)
{
    struct option known[SDBS__COUNT(flags) + 3] = {{"help", .val = 'h'}, {"version", .val = 'V'}};

    *out = (gateway_options){.port = NO_PORT, .admin_port = NO_PORT};
    for (size_t i = 0; i < SDBS__COUNT(flags); i++) {
        known[i + 2] =
            (struct option){flags[i].name, flags[i].operand ? required_argument : no_argument, NULL,
                            FIRST_FLAG + (int)i};
        if (flags[i].usual)
            assign(out, &flags[i], flags[i].usual);
    }

    for (int found; (found = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (found == 'h') {
            print_help();
            return EXIT_SUCCESS;
        }
        if (found == 'V') {
            puts("sdbshard-gateway " SDBS_VERSION);
            return EXIT_SUCCESS;
        }
        if (found < FIRST_FLAG || !assign(out, &flags[found - FIRST_FLAG], optarg))
            return usage_error();
    }
    if (optind < argc) {
        report("expected a flag, not '%s'", EXCERPT(text_of(argv[optind])));
        return usage_error();
    }
    return check_together(out) ? KEEP_GOING : usage_error();
}
