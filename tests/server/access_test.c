#include "tests/support/scenes.h"

#include <stdlib.h>

PLAIN_SUITE(access);

static struct response render_with(const char *query, const char *header) {
    return send_request((struct request){.path = text("/v1/render?width=8&height=8%s", query),
                                         .header = header,
                                         .body = data_of_text("{}")});
}

Test(access, a_token_guards_all_but_the_probes_and_reaches_no_log) {
    setenv("OVERCAST_TOKEN", "open+sesame/7=", 1);
    start_server("");
    json_of(render_with("", "Authorization: Bearer open+sesame/7="));
    json_of(render_with("", "authorization: bearer  open+sesame/7= "));
    json_of(render_with("&token=open%2Bsesame%2F7%3D", NULL));
    json_of(render_with("&token=open+sesame/7=", NULL));
    static const char *const wrong[] = {NULL, "Authorization: Bearer open+sesame/7",
                                        "Authorization: Bearer open+sesame/7=x",
                                        "Authorization: Bearer", "Authorization: open+sesame/7="};
    for (int i = 0; i < LENGTH(wrong); i++)
        expect_error(render_with("", wrong[i]), 401, "unauthorized", NULL, "token");
    cr_expect_not_null(strstr(render_with("&token=", NULL).headers, "WWW-Authenticate: Bearer"));
    cr_expect(get("/v1/info").status == 401 && get("/metrics").status == 401 &&
              post("/v1/assets", "{}").status == 401 && post("/render", "{}").status == 401);
    cr_expect(get("/healthz").status == 200 && get("/readyz").status == 200);
    cr_expect_null(strstr(get("/v1/info?token=open+sesame/7=").body.bytes, "sesame"));
    get("/v1/info&token=open+sesame/7=");
    get("/v1/info%3Ftoken=open+sesame/7=");
    render_with("&height=token=open+sesame/7=", "Authorization: Bearer open+sesame/7=");
    get("/the-last");
    AWAIT(strstr(server_log(), "/the-last"));
    cr_expect_null(strstr(server_log(), "sesame"), "%s", server_log());
}

Test(access, the_token_is_checked_before_the_body_is_read) {
    setenv("OVERCAST_TOKEN", "secret", 1);
    start_server("");
    static const char *const framings[] = {"Content-Length: 1000", "Transfer-Encoding: chunked"};
    for (int i = 0; i < LENGTH(framings); i++)
        expect_error(
            read_raw(send_raw(
                text("POST /v1/render HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n", framings[i]))),
            401, "unauthorized", NULL, NULL);
}

Test(access, a_token_file_holds_several_however_it_was_saved) {
    start_server(text("--token-file %s",
                      write_scratch("tokens", data_of_text("\xef\xbb\xbfold \r\n\r\nnew\r\n"))));
    json_of(render_with("&token=old", NULL));
    json_of(render_with("&token=new", NULL));
    expect_error(render_with("&token=", NULL), 401, "unauthorized", NULL, NULL);
    const struct data broken[] = {data_of_text("\n"), data_of_text("two words"),
                                  DATA_OF("\xff\xfet\0o\0")};
    for (int i = 0; i < LENGTH(broken); i++) {
        struct outcome outcome =
            run_shell(text("$OVERCAST serve --listen 127.0.0.1:0 --token-file %s",
                           write_scratch("broken", broken[i])));
        cr_expect(outcome.status == 2 && strstr(outcome.errors, "broken must hold a token"), "%s",
                  outcome.errors);
    }
}

Test(access, listening_beyond_loopback_needs_a_token_or_consent) {
    struct outcome outcome = run_shell("$OVERCAST serve --listen 0.0.0.0:0");
    cr_expect(outcome.status == 2 && strstr(outcome.errors, "--allow-anonymous") &&
                  strstr(outcome.errors, "OVERCAST_TOKEN"),
              "%s", outcome.errors);
}

Test(access, a_page_of_another_origin_cannot_drive_the_server) {
    start_server("");
    static const char *const foreign[] = {"Origin: https://elsewhere.example", "Origin: null",
                                          "Origin: http://127.0.0.1:1\nSec-Fetch-Site: same-site"};
    for (int i = 0; i < LENGTH(foreign); i++) {
        struct response response = render_with("", foreign[i]);
        expect_error(response, 403, "forbidden", NULL, "--cors-origin");
        cr_expect_null(strstr(response.headers, "Access-Control"));
    }
    const char *rebound = "Host: rebound.example\nOrigin: http://rebound.example";
    expect_error(render_with("", rebound), 403, "forbidden", NULL, "--allow-anonymous");
    json_of(render_with("", text("Origin: %s", server.url)));
    json_of(render_with("", "Host: localhost:8000\nOrigin: http://localhost:8000"));
    json_of(render_with("", "Origin: https://proxy.example\nSec-Fetch-Site: same-origin"));
    start_server("--allow-anonymous");
    json_of(render_with("", rebound));
    expect_error(render_with("", *foreign), 403, "forbidden", NULL, NULL);
}

Test(access, listed_origins_pass_their_preflight_without_a_token) {
    setenv("OVERCAST_TOKEN", "secret", 1);
    start_server("--cors-origin https://one.example/,https://two.example");
    struct request preflight = {"OPTIONS", "/v1/render", .header = "Origin: https://one.example"};
    struct response response = send_request(preflight);
    cr_expect(response.status == 204 && strstr(response.headers, "Authorization") &&
              strstr(response.headers, "Allow-Origin: https://one.example\r\n"));
    response = render_with("&token=secret", "Origin: https://two.example");
    cr_expect(response.status == 200 &&
              strstr(response.headers, "Allow-Origin: https://two.example\r\n"));
    expect_error(render_with("", "Origin: https://two.example"), 401, "unauthorized", NULL, NULL);
    preflight.header = "Origin: https://one.example.org";
    response = send_request(preflight);
    cr_expect(response.status >= 400 && !strstr(response.headers, "Access-Control"));
}
