// The same request gives the same bytes, whatever else the server does or did.

#include "tests/support/support.h"

#include <endian.h>
#include <pthread.h>

PLAIN_SUITE(repeatability);

enum { REQUESTS = 4, THREADS = 4 };

static struct request requests[REQUESTS];
static struct response firsts[REQUESTS];

// Every buffer, with a texture, translucency and shadows, for both AO methods and two poses. Tar
// holds the files as they are, and has times of its own to leave out.
static void make_requests(void) {
    uint8_t texels[4 * 16 * 16];
    for (int i = 0; i < LENGTH(texels); i++)
        texels[i] = i % 4 == 3 ? 255 : (uint8_t)random_between(0, 256);
    const char *texture = data_uri(encode_png(16, 16, texels));
    for (int i = 0; i < REQUESTS; i++) {
        const char *scene = text(
            "{'width': 97, 'height': 70, 'ao': '%s', 'raytraced': {'sample_count': 16}, "
            "'environment': {'file': '%s'}, 'depth': {'noise': [0.01, 0, 0]}, "
            "'lights': [{'direction': [1, 1, -2]}], 'outputs': ['color', 'ao', 'depth', 'label', "
            "'normal', 'bent_normal', 'diffuse', 'ambient', 'shadow'], "
            "'cameras': [{'name': 'png'}, {'name': 'other', 'azimuth_deg': 80, 'outputs': "
            "['color.webp', 'ao.npy', 'depth.tiff', 'bent_normal.npy', 'ambient.npy']}], "
            "'objects': [{'shape': 'plane', 'size': 5, 'material': {'texture': '%s'}}, "
            "{'shape': 'sphere', 'position': [0, %d, 0.5]}, {'shape': 'cone', 'position': [1, 0, "
            "0.5]}, "
            "{'shape': 'box', 'position': [0.4, -0.9, 0.6], 'material': {'color': '3070d080'}}]}",
            i % 2 ? "raytraced" : "ssao", texture, texture, i / 2);
        requests[i] = (struct request){.path = "/v1/render",
                                       .header = "Accept: application/x-tar",
                                       .body = data_of_text(scene)};
    }
}

static bool is_repeated(int index) {
    return same_bytes(send_request(requests[index]).body, firsts[index].body);
}

static void *repeat_all_from(void *first) {
    bool are_repeated = true;
    for (int i = 0; i < REQUESTS; i++)
        are_repeated &= is_repeated((*(int *)first + i) % REQUESTS);
    return are_repeated ? first : NULL;
}

static void expect_repeats_under_load(const char *situation) {
    pthread_t threads[THREADS];
    int starts[THREADS];
    for (int i = 0; i < THREADS; i++) {
        starts[i] = i;
        cr_assert_eq(pthread_create(&threads[i], NULL, repeat_all_from, &starts[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        cr_expect_not_null(result, "under load, with \"%s\"", situation);
    }
}

Test(repeatability, holds_across_order_load_workers_caches_and_restarts) {
    make_requests();
    start_server("");
    for (int i = 0; i < REQUESTS; i++) {
        firsts[i] = send_request(requests[i]);
        cr_assert_eq(firsts[i].status, 200, "%.300s", (const char *)firsts[i].body.bytes);
        cr_assert_not(i > 0 && firsts[i].body.size == firsts[i - 1].body.size);
    }
    for (int i = REQUESTS - 1; i >= 0; i--)
        cr_expect(is_repeated(i), "request %d, in another order", i);
    sleep(1); // a timestamp would now differ
    const char *restarts[] = {"--workers 1 --kernels portable", "--workers 3", "--cache-mb 0"};
    for (int i = 0; i < LENGTH(restarts); i++) {
        stop_server(server);
        start_server(restarts[i]);
        expect_repeats_under_load(restarts[i]);
    }
}

Test(repeatability, holds_on_one_core) {
    const char *render = "$OVERCAST render api/examples/still-life.json width=200 height=150 "
                         "outputs=color,ao.npy,depth.npy raytraced.sample_count=16";
    for (int i = 0; i < 2; i++) {
        struct outcome run = run_shell(
            text("d=%s ao=%s; core=$(taskset -cp $$ | grep -o '[0-9]*$') && %s ao=$ao -o $d/all && "
                 "taskset -c $core %s ao=$ao -o $d/one && diff -r $d/all $d/one",
                 scratch_folder(), i ? "raytraced" : "ssao", render, render));
        cr_expect_eq(run.status, 0, "%s%s", run.output, run.errors);
    }
}

Test(repeatability, a_png_holds_nothing_but_pixels) {
    start_server("");
    struct data png = post("/v1/render/color.png", text("{'objects': [{'shape': 'box'}]}")).body;
    const char *chunk = (const char *)png.bytes + 8;
    for (uint32_t size; memcmp(chunk + 4, "IEND", 4) != 0; chunk += 12 + be32toh(size)) {
        cr_assert(!memcmp(chunk + 4, "IHDR", 4) || !memcmp(chunk + 4, "IDAT", 4), "%.4s",
                  chunk + 4);
        memcpy(&size, chunk, sizeof size);
    }
}
