/* The sdbshard tool. */
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli.h"
#include "output/output.h"

enum {
    EXIT_USAGE = 2
};

/*
 * Opens /dev/null on each standard stream that is closed, or a socket would get that descriptor. It
 * is opened in the wrong direction, so that using the stream still fails.
 */
static void reserve_standard_fds(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static bool run(invocation *cli)
{
    if (cli->flags[FLAG_HELP].given)
        help_print(cli->command);
    else if (cli->flags[FLAG_VERSION].given)
        puts("sdbshard " SDBS_VERSION);
    else
        return args_form(cli)->run(cli);
    return true;
}

int main(int argc, char **argv)
{
    invocation cli = {0};

    reserve_standard_fds();
    setlocale(LC_CTYPE, "C.UTF-8");       /* stored text is UTF-8 in any locale */
    json_set_alloc_funcs(allocate, free); /* so that JSON never comes out with a part missing */

    bool ok = args_parse(&cli, argc, argv) && run(&cli);
    ok = output_flush() && ok;
    if (cli.format > 0 && sdbs_table_format(cli.table) > cli.format)
        report("the table's layout is now format %u, so clients of release 0.1 will refuse it",
               sdbs_table_format(cli.table));
    if (cli.error)
        report("%s", sdbs_error_message(cli.error));
    if (cli.flags[FLAG_STATS].given && (cli.client || !cli.bad_usage))
        report_stats(&cli);

    sdbs_error_free(cli.error);
    sdbs_table_close(cli.table);
    sdbs_client_close(cli.client);
    binding_free(&cli.query);
    free(cli.codecs.codecs);
    free(cli.operands);
    free(cli.arguments);
    if (cli.bad_usage)
        return EXIT_USAGE;
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
