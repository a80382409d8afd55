// Clients that are slow, many or gone, and the server's own end.

#include "tests/support/scenes.h"

#include <poll.h>
#include <signal.h>
#include <stdlib.h>

PLAIN_SUITE(overload);

#define SMALL "/v1/render?width=8&height=8"
// Many minutes of work, so a test that waited for it would time out.
#define ENDLESS                                                                                    \
    "/v1/render?ao=raytraced&raytraced.sample_count=4096&raytraced.blur=false&"                    \
    "width=2000&height=2000"

static const char *spaces(size_t count) {
    return memset(keep(calloc(1, count + 1)), ' ', count);
}

static bool has_answer(int socket, int wait_ms) {
    return poll(&(struct pollfd){socket, POLLIN, 0}, 1, wait_ms) > 0;
}

Test(overload, stalled_and_trickling_clients_time_out_and_block_no_one) {
    start_server("--workers 1 --idle-timeout 1 --max-inflight-mb 512");
    int stalled = begin_post(SMALL, 512 << 20), trickling = begin_post(SMALL, 100000),
        in_headers = send_raw("POST /v1/render HTTP/1.1\r\nX-Slow: "), silent = send_raw("");
    int of_drake = begin_post("/render", 1000);
    send_more(stalled, spaces(1 << 20));
    json_of(post(SMALL, "{}"));
    while (!has_answer(trickling, 50) || !has_answer(in_headers, 50)) {
        send_more(trickling, " ");
        send_more(in_headers, "x");
    }
    expect_error(read_raw(stalled), 408, "slow_upload", NULL, "--idle-timeout");
    expect_error(read_raw(trickling), 408, "slow_upload", NULL, NULL);
    cr_expect(read_raw(in_headers).status == 0 && read_raw(silent).status == 0);
    cr_expect(strstr(read_raw(of_drake).body.bytes, "\"code\":408"));
    AWAIT(metric("overcast_errors_total{code='slow_upload'}") == 3);
    AWAIT(metric("overcast_inflight_bytes") == 0);
}

Test(overload, bodies_in_flight_share_one_limit) {
    start_server("--max-inflight-mb 2");
    int first = begin_post(SMALL, (3 << 19) + 2);
    send_more(first, spaces(3 << 19));
    AWAIT(metric("overcast_inflight_bytes") == 3 << 19);
    json_of(post(SMALL, text("%s{}", spaces((1 << 19) - 2))));
    static const char *const framings[] = {NULL, "Transfer-Encoding: chunked"};
    for (int i = 0; i < LENGTH(framings); i++) {
        struct response refused = send_request((struct request){
            .path = SMALL, .header = framings[i], .body = data_of_text(spaces(1 << 20))});
        expect_error(refused, 503, "busy", NULL, "--max-inflight-mb");
        cr_expect_not_null(strstr(refused.headers, "Retry-After"));
    }
    expect_error(post(SMALL, spaces(3 << 20)), 413, "too_large", NULL, "--max-inflight-mb");
    send_more(first, "{}");
    json_of(read_raw(first));
}

Test(overload, an_endless_chunked_body_is_refused_at_the_limit) {
    start_server("--max-body-mb 1");
    int socket = send_raw("POST /v1/render HTTP/1.1\r\nHost: localhost\r\n"
                          "Transfer-Encoding: chunked\r\n\r\n");
    const char *chunk = text("10000\r\n%s\r\n", spaces(0x10000));
    while (!has_answer(socket, 1))
        send_more(socket, chunk);
    struct response response = read_raw(socket);
    expect_error(response, 413, "too_large", NULL, "--max-body-mb");
    cr_expect_not_null(strstr(response.headers, "X-Request-Id: "));
}

Test(overload, past_the_connection_limit_probes_answer_and_idlers_make_room) {
    start_server("--max-connections 2");
    int uploads[] = {begin_post(SMALL, 2), begin_post(SMALL, 2)};
    expect_error(post(SMALL, "{}"), 503, "busy", NULL, "--max-connections");
    json_of(get("/healthz"));
    for (int i = 0; i < LENGTH(uploads); i++) {
        send_more(uploads[i], "{}");
        json_of(read_raw(uploads[i]));
    }
    int idlers[] = {send_raw(""), send_raw("")};
    AWAIT(post(SMALL, "{}").status == 200 &&
          (has_answer(idlers[0], 50) || has_answer(idlers[1], 50)));
}

Test(overload, a_flood_of_connections_is_answered_in_full) {
    start_server("--max-connections 2 --log errors");
    static int sockets[700];
    for (int i = 0; i < LENGTH(sockets); i++)
        sockets[i] = begin_post(SMALL, 2);
    for (int i = 0; i < LENGTH(sockets); i++) {
        send_more(sockets[i], "{}");
        long status = read_raw(sockets[i]).status;
        cr_assert(status == 200 || status == 503, "%ld for connection %d", status, i);
    }
    AWAIT(post(SMALL, "{}").status == 200);
}

Test(overload, work_for_a_client_that_has_gone_is_dropped) {
    start_server("--workers 1 --timeout 10000");
    int running = post_raw(ENDLESS, still_life()), queued = post_raw(ENDLESS, still_life());
    AWAIT(metric("overcast_queue_depth") == 1 && metric("overcast_workers_busy") == 1);
    close(running);
    close(queued);
    AWAIT(metric("overcast_requests_total{route='/v1/render',status='499'}") == 2);
    cr_expect_eq(metric("overcast_workers_busy"), 0);
    cr_expect_eq(metric("overcast_errors_total{code='timed_out'}"), 0);
}

Test(overload, long_ray_traced_renders_let_short_ones_pass) {
    start_server("--workers 1 --timeout 10000");
    int running = post_raw(ENDLESS, still_life()), queued = post_raw(ENDLESS, still_life());
    AWAIT(metric("overcast_queue_depth") == 1 && metric("overcast_workers_busy") == 1);
    json_of(post("/v1/render?width=64&height=48", still_life()));
    cr_expect_not(has_answer(running, 0) || has_answer(queued, 0));
    close(running);
    close(queued);
}

Test(overload, ray_traced_renders_stop_at_the_deadline_even_in_the_queue) {
    start_server("--workers 1 --timeout 1");
    int running = post_raw(ENDLESS, still_life()), queued = post_raw(ENDLESS, still_life());
    expect_error(read_raw(running), 504, "timed_out", NULL, NULL);
    expect_error(read_raw(queued), 504, "timed_out", NULL, NULL);
}

Test(overload, a_request_with_many_cameras_leaves_workers_for_others) {
    start_server("--workers 2 --timeout 10000 --max-image-side 500");
    char *cameras = text("{'name': 'first'}");
    for (int i = 1; i < 64; i++)
        cameras = text("%s, {'name': 'c%d'}", cameras, i);
    int many =
        post_raw("/v1/render?width=200&height=200&ssao.blur=false&ssao.sample_count=4096",
                 text("{'objects': [{'shape': 'plane', 'size': 9}], 'cameras': [%s]}", cameras));
    AWAIT(metric("overcast_workers_busy") == 1);
    json_of(post(SMALL, "{}"));
    json_of(post(SMALL, "{}"));
    cr_expect_not(has_answer(many, 100));
    close(many);
}

Test(overload, a_stopping_server_is_not_ready_and_finishes_an_upload_that_has_begun) {
    start_server("");
    json_of(get("/readyz"));
    int upload = begin_post(SMALL, 2);
    send_more(upload, "{");
    AWAIT(metric("overcast_inflight_bytes") == 1);
    kill(server.process, SIGTERM);
    AWAIT(post(SMALL, "{}").status == 503);
    expect_error(get("/readyz"), 503, "busy", NULL, "stopping");
    json_of(get("/healthz"));
    send_more(upload, "}");
    json_of(read_raw(upload));
}

Test(overload, a_draining_server_still_serves_until_a_second_signal) {
    start_server("--drain-seconds 3000 --timeout 10000");
    int endless = post_raw(ENDLESS, still_life());
    AWAIT(metric("overcast_workers_busy") == 1);
    kill(server.process, SIGTERM);
    AWAIT(get("/readyz").status == 503);
    struct response response = post(SMALL, "{}");
    cr_expect(response.status == 200 && strstr(response.headers, "Connection: close"));
    stop_server(server);
    cr_expect_neq(read_raw(endless).status, 200);
}
