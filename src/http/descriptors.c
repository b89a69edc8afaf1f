#include "http/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FOR_A_CONNECTION = 4 /* libcurl's pair for its resolver, and that one's file and socket */
};

#ifdef SOCK_CLOEXEC
#define CLOSE_ON_EXEC SOCK_CLOEXEC
#else
#define CLOSE_ON_EXEC 0
#endif

/* For a system that cannot do it in the same call that opens the socket. */
static void close_on_exec(int fd)
{
    if (CLOSE_ON_EXEC == 0 && fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
}

int sdbs__socket_open(int family, int type, int protocol)
{
    int fd = socket(family, type | CLOSE_ON_EXEC, protocol);

    close_on_exec(fd);
    return fd;
}

bool sdbs__socket_pair_open(int fds[2])
{
    if (socketpair(AF_UNIX, SOCK_STREAM | CLOSE_ON_EXEC, 0, fds) != 0) {
        fds[0] = fds[1] = -1;
        return false;
    }
    for (size_t i = 0; i < 2; i++) {
        close_on_exec(fds[i]);
        fcntl(fds[i], F_SETFL, O_NONBLOCK);
    }
    return true;
}

const char *sdbs__shortage_named_by(int error_number)
{
    if (error_number == EMFILE)
        return "the process has too many open files (EMFILE)";
    return error_number == ENFILE ? "the system has too many open files (ENFILE)" : NULL;
}

const char *sdbs__shortage_now(void)
{
    int fds[FOR_A_CONNECTION];
    size_t count = 0;

    while (count < FOR_A_CONNECTION &&
           (fds[count] = sdbs__socket_open(AF_UNIX, SOCK_STREAM, 0)) >= 0)
        count++;

    const char *shortage = count < FOR_A_CONNECTION ? sdbs__shortage_named_by(errno) : NULL;
    while (count > 0)
        close(fds[--count]);
    return shortage;
}
