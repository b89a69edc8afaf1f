/* The sdbshard tool. */
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "args.h"
#include "help.h"
#include "output.h"

/*
 * A socket would take a closed stream's number, and be read or written in its place. The stand-in
 * is open the wrong way round, so that using the stream still fails.
 */
static void hold_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static exit_code run(invocation *cli)
{
    if (cli->flags[FLAG_HELP].given)
        help_print(cli->command);
    else if (cli->flags[FLAG_VERSION].given)
        puts("sdbshard " SDBS_VERSION);
    else
        return cli->command->run(cli);
    return CLI_OK;
}

int main(int argc, char **argv)
{
    invocation cli = {0};

    hold_closed_streams();
    setlocale(LC_CTYPE, "C.UTF-8");       /* stored text is UTF-8 in any locale */
    json_set_alloc_funcs(allocate, free); /* so that JSON never comes out with a part missing */

    exit_code code = args_parse(&cli, argc, argv);
    if (code == CLI_OK)
        code = run(&cli);
    if (!output_flush())
        code = CLI_FAILED;
    if (cli.error)
        report("%s", sdbs_error_message(cli.error));

    sdbs_error_free(cli.error);
    sdbs_table_close(cli.table);
    sdbs_client_close(cli.client);
    free(cli.operands);
    return (int)code;
}
