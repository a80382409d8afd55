#include "tests/support/support.h"

#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

struct server server;

static struct server running[8];

static pid_t start_shell(const char *command, int output) {
    const char *other = getenv("OVERCAST_PROGRAM");
    setenv("OVERCAST", other ? other : PROGRAM_PATH, 1);
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(output, STDOUT_FILENO);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    cr_assert_gt(child, 0);
    return child;
}

static const char *log_of(pid_t process) {
    return read_whole(text("%s/server-%d.log", scratch_folder(), process)).bytes;
}

const char *server_log(void) {
    return log_of(server.process);
}

struct server start_server(const char *flags) {
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    const char *command = text("exec $OVERCAST serve --listen 127.0.0.1:0 %s 2>%s/server-$$.log",
                               flags, scratch_folder());
    struct server started = {.process = start_shell(command, ends[1])};
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    cr_assert_eq(fscanf(output, "listening on %63s", started.url), 1, "no server: %s",
                 log_of(started.process));
    fclose(output);
    started.port = (int)strtol(strrchr(started.url, ':') + 1, NULL, 10);
    int slot = 0;
    while (running[slot].process)
        slot++;
    return server = running[slot] = started;
}

void stop_server(struct server stopped) {
    for (int slot = 0; slot < LENGTH(running); slot++)
        if (running[slot].process == stopped.process)
            running[slot].process = 0;
    int status = -1;
    kill(stopped.process, SIGTERM);
    waitpid(stopped.process, &status, 0);
    // Criterion overlooks a failed assertion in a fixture, but not a signal.
    if (status != 0) {
        fprintf(stderr, "the server ended with status %#x:\n%s", status, log_of(stopped.process));
        abort();
    }
}

void start_default_server(void) {
    start_server("");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void end_test(void) {
    for (int slot = 0; slot < LENGTH(running); slot++)
        if (running[slot].process)
            stop_server(running[slot]);
    nftw(scratch_folder(), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

struct outcome run_shell(const char *command) {
    const char *folder = scratch_folder();
    int status = -1;
    waitpid(
        start_shell(text("(%s) >%s/output 2>%s/errors", command, folder, folder), STDOUT_FILENO),
        &status, 0);
    return (struct outcome){WEXITSTATUS(status), read_whole(text("%s/output", folder)).bytes,
                            read_whole(text("%s/errors", folder)).bytes};
}
