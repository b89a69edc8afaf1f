#include "http/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FOR_A_CONNECTION = 4 /* libcurl's pair for its resolver, and that one's file and socket */
};

int sdbs__socket_open(int family, int type, int protocol)
{
#ifdef SOCK_CLOEXEC
    return socket(family, type | SOCK_CLOEXEC, protocol);
#else
    int fd = socket(family, type, protocol);

    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return fd;
#endif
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
