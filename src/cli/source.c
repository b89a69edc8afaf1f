#include "source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"
#include "scratch.h"

enum {
    IDLE_MS = 200
};

static bool cannot(const char *verb, const source *from)
{
    report("cannot %s %s: %s", verb, from->name, strerror(errno));
    return false;
}

bool source_open(source *from, const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    struct stat facts;

    *from = (source){.name = standard ? "standard input" : path,
                     .fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
    if (from->fd < 0 || fstat(from->fd, &facts) < 0)
        return cannot("open", from);
    from->is_file = S_ISREG(facts.st_mode);
    if (from->is_file) {
        from->origin = lseek(from->fd, 0, SEEK_CUR);
        from->size = (uint64_t)(facts.st_size - from->origin);
    }
    return true;
}

static bool wait_for_bytes(const source *from)
{
    struct pollfd watched = {.fd = from->fd, .events = POLLIN};

    for (;;) {
        int ready = poll(&watched, 1, IDLE_MS);

        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true; /* read() will name any error */
        if (from->on_idle && !from->on_idle(from->idle_data))
            return false;
    }
}

bool source_read(source *from, char *out, size_t size, size_t *count)
{
    *count = 0;
    if (from->ended) /* a terminal would wait for a second Ctrl-D */
        return true;
    if (!wait_for_bytes(from))
        return false;

    ssize_t result = read(from->fd, out, size);
    if (result < 0)
        return cannot("read", from);
    *count = (size_t)result;
    from->bytes_read += *count;
    from->ended = result == 0;
    return true;
}

static bool copy_to(FILE *copy, source *from)
{
    char chunk[CHUNK_BYTES];
    size_t count;

    while (!from->ended) {
        if (!source_read(from, chunk, sizeof(chunk), &count))
            return false;
        if (fwrite(chunk, 1, count, copy) < count || fflush(copy) != 0)
            return scratch_failed();
    }
    return true;
}

bool source_make_rewindable(source *from)
{
    if (from->is_file)
        return true;

    FILE *copy = scratch_open();
    if (!copy)
        return false;

    bool ok = copy_to(copy, from) && (dup2(fileno(copy), from->fd) >= 0 || cannot("read", from));
    fclose(copy);
    from->is_file = true;
    from->size = from->bytes_read;
    return ok;
}

bool source_rewind(source *from)
{
    from->bytes_read = 0;
    from->ended = false;
    return lseek(from->fd, from->origin, SEEK_SET) >= 0 || cannot("read", from);
}

void source_close(source *from)
{
    if (from->fd > STDIN_FILENO)
        close(from->fd);
}
