#include "tests/support/scenes.h"

#include <pthread.h>

PLAIN_SUITE(http);

struct client {
    pthread_t thread;
    const char *path, *scene;
    int repeats;
    struct response responses[6];
};

static void *run_client(void *argument) {
    struct client *client = argument;
    for (int i = 0; i < client->repeats; i++)
        client->responses[i] = post(client->path, client->scene);
    return NULL;
}

static void run_together(struct client *clients, int count) {
    for (int i = 0; i < count; i++)
        cr_assert_eq(pthread_create(&clients[i].thread, NULL, run_client, &clients[i]), 0);
    for (int i = 0; i < count; i++)
        pthread_join(clients[i].thread, NULL);
}

Test(http, concurrent_overrides_do_not_affect_each_other) {
    static const char *const overrides[] = {"",
                                            "ssao.radius=0.05",
                                            "ssao.blur=false&ssao.sample_count=9",
                                            "ssao.intensity_shift=-0.3",
                                            "shading=drake&height=77",
                                            "ao=off&background=102030",
                                            "ssao.bias=0.1",
                                            "camera.azimuth_deg=-20"};
    start_server("--workers 4");
    struct client clients[LENGTH(overrides)];
    struct response alone[LENGTH(overrides)];
    for (int i = 0; i < LENGTH(overrides); i++) {
        clients[i] = (struct client){.path = text("/v1/render?width=200&%s", overrides[i]),
                                     .scene = still_life(),
                                     .repeats = 6};
        alone[i] = post(clients[i].path, still_life());
        cr_assert(alone[i].status == 200 && (i == 0 || !same_bytes(alone[i].body, alone[0].body)));
    }
    run_together(clients, LENGTH(clients));
    for (int i = 0; i < LENGTH(overrides); i++)
        for (int repeat = 0; repeat < clients[i].repeats; repeat++)
            cr_expect(same_bytes(clients[i].responses[repeat].body, alone[i].body), "%s",
                      overrides[i]);
}

static void *post_many_times(void *scene) {
    bool is_served = true;
    for (int i = 0; i < 120 && is_served; i++)
        is_served = post("/v1/render/color.png?width=96&height=96&ao=off", scene).status == 200;
    return is_served ? scene : NULL;
}

// Without device_begin_turn, Mesa 22 crashes about once in a thousand of these.
Test(http, many_workers_draw_textures_at_once) {
    start_server("--workers 8 --log errors");
    char *objects = "";
    for (int i = 0; i < 40; i++)
        objects =
            text("%s%s{'shape': 'sphere', 'position': [%d, %d, 0], 'material': {'texture': '%s'}}",
                 objects, i ? ", " : "", i % 6, i / 6,
                 data_uri(encode_png(1, 1, (uint8_t[]){(uint8_t)i, 9, 9, 255})));
    pthread_t threads[8];
    for (int i = 0; i < LENGTH(threads); i++)
        pthread_create(&threads[i], NULL, post_many_times,
                       text("{'lights': [], 'objects': [%s]}", objects));
    for (int i = 0; i < LENGTH(threads); i++) {
        void *was_served;
        pthread_join(threads[i], &was_served);
        cr_expect_not_null(was_served);
    }
}

Test(http, a_full_queue_answers_busy_and_the_rest_are_served) {
    start_server("--workers 1 --queue 1");
    struct client clients[8];
    for (int i = 0; i < LENGTH(clients); i++)
        clients[i] =
            (struct client){.path = "/v1/render/ao.png?ssao.blur=false&ssao.sample_count=1024",
                            .scene = still_life(),
                            .repeats = 1};
    run_together(clients, LENGTH(clients));
    int served = 0;
    for (int i = 0; i < LENGTH(clients); i++) {
        struct response response = clients[i].responses[0];
        served += response.status == 200;
        if (response.status != 200) {
            expect_error(response, 503, "busy", NULL, NULL);
            cr_expect_not_null(strstr(response.headers, "Retry-After: 1"));
        }
    }
    cr_expect(served >= 2 && served < LENGTH(clients), "%d served", served);
}

Test(http, stopping_finishes_the_work_that_was_accepted) {
    start_server("");
    double misses = info_number("cache.misses");
    struct client client = {.path = "/v1/render/ao.png?ssao.blur=false&ssao.sample_count=512",
                            .scene = still_life(),
                            .repeats = 1};
    cr_assert_eq(pthread_create(&client.thread, NULL, run_client, &client), 0);
    AWAIT(info_number("cache.misses") > misses);
    stop_server(server);
    pthread_join(client.thread, NULL);
    cr_expect_eq(pixels_of(client.responses[0]).width, 640);
}

Test(http, config_body_and_query_lie_over_each_other_key_by_key) {
    const char *config = text("\xef\xbb\xbf{'workers': 1,\r\n'width': 30, 'ssao': {'radius': 1, "
                              "'bias': 0.1, 'sample_count': 5}}");
    start_server(text("--config %s height=20", write_scratch("config.json", data_of_text(config))));
    const cJSON *reply = json_of(
        post("/v1/render?ssao.sample_count=7", "{'ssao': {'bias': 0.2, 'sample_count': 6}}"));
    cr_expect(number_at(reply, "width") == 30 && number_at(reply, "height") == 20);
    cr_expect(number_at(reply, "ssao.radius") == 1 && number_at(reply, "ssao.bias") == 0.2 &&
              number_at(reply, "ssao.sample_count") == 7);
    cr_expect_eq(number_at(json_of(post("/v1/render", "{}")), "ssao.bias"), 0.1,
                 "an override ends with its request");
    const cJSON *info = json_of(get("/v1/info"));
    cr_expect(number_at(info, "workers") == 1 &&
              number_at(info, "defaults.ssao.sample_count") == 5);
}

Test(http, the_server_describes_itself) {
    start_server("--device cpu");
    const cJSON *info = json_of(get("/v1/info"));
    cr_expect_not_null(strstr(text_at(info, "device.name"), "llvmpipe"));
    cr_expect_not_null(strstr(server_log(), text_at(info, "device.name")));
    cr_expect(number_at(info, "defaults.ssao.radius") == 0.25 &&
              number_at(info, "limits.max_body_mb") == 512);
    cr_expect_str_eq(text_at(json_of(get("/healthz")), "status"), "ok");
    cr_expect(cJSON_Compare(json_of(get("/openapi.json")),
                            keep(cJSON_Parse(read_whole("api/openapi.json").bytes)), true),
              "run make docs");
}

static const char two_cameras[] = "{'objects': [{'shape': 'box'}], 'cameras': [{'name': 'a'}, "
                                  "{'name': 'b', 'outputs': ['depth.tiff']}]}";

Test(http, a_tar_reply_holds_the_same_files) {
    start_server("");
    struct response tar =
        send_request((struct request){.path = "/v1/render",
                                      .header = "Accept: application/json;q=0.5, application/x-tar",
                                      .body = data_of_text(text("%s", two_cameras))});
    struct outcome listing = run_shell(
        text("tar -xvf %s -C %s", write_scratch("reply.tar", tar.body), scratch_folder()));
    cr_assert_str_eq(listing.output, "reply.json\na/color.png\na/ao.png\nb/depth.tiff\n", "%s",
                     listing.errors);
    struct pixels depth =
        image_in(json_of(post("/v1/render", two_cameras)), "cameras.b.images.depth");
    cr_expect_eq(
        share_within(decode(read_whole(text("%s/b/depth.tiff", scratch_folder()))), depth, 0), 1);
    const cJSON *reply =
        keep(cJSON_Parse(read_whole(text("%s/reply.json", scratch_folder())).bytes));
    cr_expect_str_eq(text_at(reply, "cameras.a.images.ao"), "a/ao.png");
}

Test(http, a_multipart_reply_holds_the_same_files) {
    start_server("");
    struct response reply =
        send_request((struct request){.path = "/v1/render",
                                      .header = "Accept: multipart/form-data",
                                      .body = data_of_text(text("%s", two_cameras))});
    char boundary[80];
    cr_assert_eq(
        sscanf(strstr(reply.headers, "multipart/form-data; "), "%*s boundary=%79s", boundary), 1);
    const char *start = reply.body.bytes, *end = start + reply.body.size,
               *delimiter = text("\r\n--%s", boundary);
    const char *headers = memmem(start, reply.body.size, "filename=\"a/color.png\"", 22);
    cr_assert_not_null(headers);
    const char *file = strstr(headers, "\r\n\r\n") + 4,
               *after = memmem(file, (size_t)(end - file), delimiter, strlen(delimiter));
    struct pixels color =
        image_in(json_of(post("/v1/render", two_cameras)), "cameras.a.images.color");
    cr_expect_eq(share_within(decode((struct data){file, (size_t)(after - file)}), color, 0), 1);
    cr_expect_str_eq(end - strlen(delimiter) - 4, text("%s--\r\n", delimiter));
}
