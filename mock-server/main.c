/* sdbshard-mock: turns its flags into settings and runs a server until it is told to stop. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include <sqlite3.h>

#include "sdbshard/mock.h"

enum {
    EXIT_USAGE = 2,
    KEEP_GOING = -1
};

static void print_help(void)
{
    const sdbs_mock_setting *setting;

    puts("Usage: sdbshard-mock [--FLAG VALUE]...\n\n"
         "A SimpleDB server for tests, on 127.0.0.1. It prints its URL once it is listening, and\n"
         "runs until SIGTERM or SIGINT.\n");
    for (size_t i = 0; (setting = sdbs_mock_setting_at(i)); i++) {
        printf("  --%s %s\n        %s", setting->name, setting->syntax, setting->help);
        if (setting->default_value)
            printf(" (default %s)", setting->default_value);
        putchar('\n');
    }
    puts("  --help, --version\n\n"
         "Example: domains of 64 kB, and one request in ten throttled\n"
         "  sdbshard-mock --port 8080 --domain-bytes 64000 --fault 503=0.1");
}

static int usage_error(const char *problem, const char *argument)
{
    fprintf(stderr, "sdbshard-mock: %s%s\nTry 'sdbshard-mock --help'.\n", problem, argument);
    return EXIT_USAGE;
}

/* Fills `settings` with a "name=value" for each flag. Returns KEEP_GOING or an exit status. */
static int read_flags(char **settings, char *const *arguments)
{
    while (*arguments) {
        const char *flag = *arguments++;

        if (strcmp(flag, "--help") == 0 || strcmp(flag, "-h") == 0) {
            print_help();
            return EXIT_SUCCESS;
        }
        if (strcmp(flag, "--version") == 0) {
            puts("sdbshard-mock " SDBS_VERSION);
            return EXIT_SUCCESS;
        }
        if (strncmp(flag, "--", 2) != 0)
            return usage_error("expected a flag, not ", flag);

        bool value_follows = !strchr(flag, '=') && *arguments && strncmp(*arguments, "--", 2) != 0;
        int length = value_follows ? asprintf(settings, "%s=%s", flag + 2, *arguments++)
                                   : asprintf(settings, "%s", flag + 2);
        if (length < 0) {
            *settings = NULL;
            perror("sdbshard-mock");
            return EXIT_FAILURE;
        }
        settings++;
    }
    return KEEP_GOING;
}

/* Each connection takes a descriptor, and the usual soft limit is 1024. */
static void allow_many_connections(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int serve(const char *const *settings)
{
    sdbs_mock *mock = NULL;
    sdbs_mock_error error;
    sigset_t stop_signals;
    int received;

    /* Blocked before the URL appears, so that whoever has read it may signal at once. */
    sigemptyset(&stop_signals);
    sigaddset(&stop_signals, SIGTERM);
    sigaddset(&stop_signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &stop_signals, NULL);

    allow_many_connections();
    /* Its statistics take a lock for each allocation. The choice is the process's, not a library's.
     */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (!sdbs_mock_start(&mock, settings, &error)) {
        if (error.bad_argument)
            return usage_error(error.message, "");
        fprintf(stderr, "sdbshard-mock: %s\n", error.message);
        return EXIT_FAILURE;
    }

    bool announced = puts(sdbs_mock_url(mock)) != EOF && fflush(stdout) != EOF;
    if (announced)
        sigwait(&stop_signals, &received);
    else
        perror("sdbshard-mock: cannot print the URL");
    sdbs_mock_stop(mock);
    return announced ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    char **settings = calloc((size_t)argc, sizeof(*settings));

    if (!settings) {
        perror("sdbshard-mock");
        return EXIT_FAILURE;
    }

    int status = read_flags(settings, argv + 1);
    if (status == KEEP_GOING)
        status = serve((const char *const *)settings);
    for (int i = 0; i < argc; i++)
        free(settings[i]);
    free(settings);
    return status;
}
