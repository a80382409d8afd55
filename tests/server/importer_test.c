// The life of the importer's child process.

#include "tests/support/scenes.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

PLAIN_SUITE(importer);

#define ROUTE "/v1/render/label.png?filename=a.obj&" FROM_ABOVE_QUERY

// One face like a saw blade, which takes minutes to cut into triangles.
static struct data slow_obj(void) {
    enum { CORNERS = 300000 };
    char *content;
    size_t size;
    FILE *out = open_memstream(&content, &size);
    for (int i = 0; i < CORNERS; i++) {
        double angle = 2 * M_PI * i / CORNERS, radius = 1 + i % 2;
        fprintf(out, "v %f %f 0\n", radius * cos(angle), radius * sin(angle));
    }
    for (int i = 0; i < CORNERS; i++)
        fprintf(out, "%s %d", i ? "" : "f", i + 1);
    fputc('\n', out);
    fclose(out);
    return (struct data){keep(content), size};
}

// Of our server; 0 for none.
static pid_t importer(void) {
    const char *listed =
        run_shell(text("grep -ls '^PPid:.%d$' /proc/[0-9]*/status", server.process)).output;
    return *listed ? (pid_t)strtol(listed + strlen("/proc/"), NULL, 10) : 0;
}

static pid_t await_importer(void) {
    pid_t child;
    AWAIT(child = importer());
    return child;
}

static void expect_server_well(void) {
    cr_expect_eq(importer(), 0);
    cr_expect_eq(count_equal(pixels_of(post(ROUTE, "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\n"
                                                   "f 1 2 3 4\n")),
                             1),
                 1024);
}

struct posting {
    struct data body;
    struct response response;
};

static void *post_in_thread(void *argument) {
    struct posting *posting = argument;
    posting->response = post_data(ROUTE, posting->body);
    return NULL;
}

Test(importer, one_that_is_killed_or_crashes_costs_one_request) {
    start_server("--workers 1");
    struct posting posting = {slow_obj(), {0}};
    const int signals[] = {SIGKILL, SIGSEGV};
    for (int i = 0; i < LENGTH(signals); i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, post_in_thread, &posting);
        kill(await_importer(), signals[i]);
        pthread_join(thread, NULL);
        expect_error(posting.response, 400, "bad_model", NULL, "crashed its reader");
        expect_server_well();
    }
}

Test(importer, it_ends_with_the_deadline) {
    start_server("--workers 1 --timeout 1");
    expect_error(post_data(ROUTE, slow_obj()), 504, "timed_out", NULL, NULL);
    cr_expect_eq(importer(), 0);
}

Test(importer, it_ends_when_its_client_goes) {
    start_server("--workers 1 --timeout 1000");
    int client = post_raw(ROUTE, slow_obj().bytes);
    await_importer();
    close(client);
    for (int waits = 0; waits < 200 && importer(); waits++)
        usleep(50000);
    expect_server_well();
}
