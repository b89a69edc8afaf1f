/* Credentials from a profile's credential_process. It gets no shell, and stalls no loop. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "config/words.h"
#include "credentials/credentials.h"
#include "credentials/source.h"

enum {
    MAX_WORDS = 256,
    POLL_MS = 10 /* it runs so seldom that its pipes are not worth watching */
};

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

typedef struct stream {
    int ends[2];
    sdbs__buffer text;
} stream;

typedef struct command_task {
    sdbs__task task;
    sdbs__credentials **out;
    pid_t child; /* or 0 */
    stream output;
    stream errors;
} command_task;

static void close_end(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void dispose_stream(stream *self)
{
    close_end(&self->ends[0]);
    close_end(&self->ends[1]);
    sdbs__buffer_wipe(&self->text);
}

static void finish(command_task *self)
{
    if (self->child > 0 && waitpid(self->child, NULL, WNOHANG) == 0 &&
        kill(self->child, SIGKILL) == 0) {
        while (waitpid(self->child, NULL, 0) < 0 && errno == EINTR)
            continue;
    }
    dispose_stream(&self->output);
    dispose_stream(&self->errors);
    sdbs__task_exit(&self->task);
}

/* It takes all its room at once, so that growing leaves no copy of a secret behind. */
static int open_stream(stream *self)
{
    if (!sdbs__buffer_reserve(&self->text, SDBS__MAX_CREDENTIALS_BYTES))
        return ENOMEM;
    if (pipe(self->ends) != 0 || fcntl(self->ends[0], F_SETFD, FD_CLOEXEC) != 0 ||
        fcntl(self->ends[1], F_SETFD, FD_CLOEXEC) != 0 ||
        fcntl(self->ends[0], F_SETFL, O_NONBLOCK) != 0)
        return errno;
    return 0;
}

/* False if it is over the limit. */
static bool drain(stream *self)
{
    sdbs__buffer *text = &self->text;
    ssize_t count = 0;

    while (text->length < SDBS__MAX_CREDENTIALS_BYTES &&
           (count = read(self->ends[0], text->data + text->length,
                         SDBS__MAX_CREDENTIALS_BYTES - text->length)) > 0)
        sdbs__buffer_commit(text, (size_t)count);
    return text->length < SDBS__MAX_CREDENTIALS_BYTES;
}

static void read_result(command_task *self, int wait_status)
{
    const sdbs__buffer *errors = &self->errors.text;
    char reason[256];

    if (wait_status == 0) {
        sdbs__credentials_parse(self->out, &self->output.text, SDBS__FROM_PROCESS,
                                &self->task.error);
        return;
    }
    sdbs__text_printable(reason, sizeof(reason), errors->data,
                         errors->length -
                             (errors->length > 0 && errors->data[errors->length - 1] == '\n'));
    sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG, "it ended with %s %d%s%s",
                    WIFEXITED(wait_status) ? "status" : "signal",
                    WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : WTERMSIG(wait_status),
                    *reason ? ": " : "", reason);
}

/* If the program reaps children itself, the status is lost, and the output alone decides. */
static void poll_child(sdbs__task *task)
{
    command_task *self = SDBS__STEP(task, command_task);
    int wait_status = 0;

    if (sdbs__task_failed(task)) {
        finish(self);
        return;
    }
    if (waitpid(self->child, &wait_status, WNOHANG) != 0)
        self->child = 0;
    if (!drain(&self->output) || !drain(&self->errors)) {
        sdbs__error_set(&task->error, SDBS_ERR_CONFIG, "it printed %d bytes or more",
                        SDBS__MAX_CREDENTIALS_BYTES);
    } else if (self->child > 0) {
        sdbs__task_sleep(task, sdbs__now() + SDBS__MS(POLL_MS), poll_child);
        return;
    } else {
        read_result(self, wait_status);
    }
    finish(self);
}

/* The child gets default signal handling and no input. Returns an errno or 0. */
static int spawn(command_task *self, char **words, posix_spawn_file_actions_t *files,
                 posix_spawnattr_t *traits)
{
    sigset_t none;
    sigset_t all;
    int failure = 0;

    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_setsigmask(traits, &none);
    posix_spawnattr_setsigdefault(traits, &all);
    posix_spawnattr_setflags(traits, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    if ((failure = open_stream(&self->output)) || (failure = open_stream(&self->errors)) ||
        (failure = posix_spawn_file_actions_adddup2(files, self->output.ends[1], STDOUT_FILENO)) ||
        (failure = posix_spawn_file_actions_adddup2(files, self->errors.ends[1], STDERR_FILENO)) ||
        (failure =
             posix_spawn_file_actions_addopen(files, STDIN_FILENO, "/dev/null", O_RDONLY, 0)) ||
        (failure = posix_spawnp(&self->child, words[0], files, traits, words, environ)))
        self->child = 0;
    close_end(&self->output.ends[1]);
    close_end(&self->errors.ends[1]);
    return failure;
}

/* Only the program's name is ever quoted: its arguments may hold a secret. */
static void run(command_task *self, char **words)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t traits;
    int failure = posix_spawn_file_actions_init(&files);
    char cause[128] = "";

    if (failure == 0) {
        if ((failure = posix_spawnattr_init(&traits)) == 0) {
            failure = spawn(self, words, &files, &traits);
            posix_spawnattr_destroy(&traits);
        }
        posix_spawn_file_actions_destroy(&files);
    }
    if (failure == ENOMEM) {
        (void)SDBS__NO_MEMORY(&self->task.error);
    } else if (failure) {
        strerror_r(failure, cause, sizeof(cause));
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "cannot run \"%s\" (%s); no shell is used, so write its path in full",
                        sdbs__excerpt(words[0], SDBS_NUL_TERMINATED).text, cause);
    }
}

void sdbs__fetch_from_process(sdbs__credentials **out, sdbs__task *parent,
                              const sdbs__credential_source *source, sdbs__step *next)
{
    command_task *self = sdbs__task_spawn(parent, sizeof(*self), next);
    char *words[MAX_WORDS + 1];
    sdbs__buffer line = {0};

    if (!self)
        return;
    self->out = out;
    self->output = self->errors = (stream){{-1, -1}};
    sdbs__buffer_puts(&line, source->address);
    if (line.failed)
        (void)SDBS__NO_MEMORY(&self->task.error);
    else if (!sdbs__split_words(words, SDBS__COUNT(words), line.data))
        sdbs__error_set(&self->task.error, SDBS_ERR_CONFIG,
                        "the command has a quote that is not closed, or over %d words", MAX_WORDS);
    else
        run(self, words);
    sdbs__buffer_wipe(&line);
    poll_child(&self->task);
}
