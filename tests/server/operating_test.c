// What an operator sees and sets.

#include "renderer/base/cores.h"
#include "tests/support/scenes.h"

#include <stdlib.h>

PLAIN_SUITE(operating);

static const cJSON *log_line_with(const char *words) {
    AWAIT(strstr(server_log(), text("%s", words)));
    const char *log = server_log(), *line = strstr(log, text("%s", words));
    while (line[-1] != '\n')
        line--;
    const cJSON *json =
        cJSON_ParseWithOpts(text("%.*s", (int)strcspn(line, "\n"), line), NULL, true);
    cr_assert_not_null(json, "%s", line);
    return keep((void *)json);
}

Test(operating, each_request_has_an_id_timings_and_one_log_line) {
    start_server("");
    struct response response = post("/v1/render/ao.png?width=64", still_life());
    char id[65];
    cr_assert_eq(sscanf(strstr(response.headers, "X-Request-Id"), "%*s %64s", id), 1);
    const cJSON *line = log_line_with(id);
    cr_expect_str_eq(text_at(line, "path"), "/v1/render/ao.png");
    cr_expect(number_at(line, "status") == 200 &&
              number_at(line, "bytes_in") == strlen(still_life()) &&
              number_at(line, "bytes_out") == response.body.size);
    static const char *const stages[] = {"upload", "queue", "prepare", "render", "encode"};
    for (int i = 0; i < LENGTH(stages); i++) {
        cr_expect_not_null(strstr(response.headers, text("%s;dur=", stages[i])), "%s", stages[i]);
        cr_expect_leq(number_at(line, text("%s_ms", stages[i])), number_at(line, "ms"));
    }
    response =
        send_request((struct request){.path = "/a%0Ab%22%1B%FF", .header = "X-Request-Id: lb-7"});
    cr_expect_not_null(strstr(response.headers, "X-Request-Id: lb-7\r\n"));
    line = log_line_with("'lb-7'");
    cr_expect_str_eq(text_at(line, "path"), "/a\nb\"\x1b?");
    cr_expect_str_eq(text_at(line, "error"), "not_found");
    cr_expect_null(strstr(strstr(server_log(), id) + 1, id));
    response = send_request((struct request){.path = "/healthz", .header = "X-Request-Id: <b>"});
    cr_expect_null(strstr(response.headers, "<b>"));
}

Test(operating, metrics_count_what_happened) {
    start_server("--cache-mb 0 --log errors");
    for (int i = 0; i < 3; i++)
        json_of(post("/v1/render?width=32&height=32", still_life()));
    post("/v1/render?widht=1", "{}");
    AWAIT(strstr(server_log(), "unknown_key"));
    cr_expect_eq(metric("overcast_requests_total{route='/v1/render',status='200'}"), 3);
    cr_expect_eq(metric("overcast_errors_total{code='unknown_key'}"), 1);
    cr_expect_eq(metric("overcast_stage_seconds_count{stage='render'}"), 3);
    cr_expect_eq(metric("overcast_stage_seconds_bucket{stage='total',le='+Inf'}"), 4);
    cr_expect_gt(metric("overcast_stage_seconds_sum{stage='render'}"), 0);
    AWAIT(metric("overcast_cache_bytes{cache='resources'}") == 0);
    cr_expect_gt(metric("overcast_cache_evictions_total{cache='resources'}"), 0);
    cr_expect_gt(metric("process_resident_memory_bytes"), 1e7);
    cr_expect_null(strstr(server_log(), ":200,"));
}

Test(operating, variables_lie_between_the_config_and_the_flags) {
    setenv("OVERCAST_CONFIG",
           write_scratch("config.json",
                         data_of_text(text("{'queue': 1, 'workers': 1, 'max_lights': 1}"))),
           1);
    setenv("OVERCAST_WORKERS", "3", 1);
    setenv("OVERCAST_MAX_LIGHTS", "3", 1);
    setenv("OVERCAST_SSAO_SAMPLE_COUNT", "9", 1);
    setenv("OVERCAST_PORT", "tcp://10.0.0.1:8000", 1);
    start_server("--max-lights 2");
    const cJSON *info = json_of(get("/v1/info"));
    cr_expect(number_at(info, "limits.queue") == 1 && number_at(info, "workers") == 3 &&
              number_at(info, "limits.max_lights") == 2);
    cr_expect_eq(number_at(json_of(post("/v1/render", "{}")), "ssao.sample_count"), 9);
    cr_expect_eq(number_at(json_of(post("/v1/render?defaults=builtin", "{}")), "ssao.sample_count"),
                 128);
    cr_expect_eq(
        number_at(json_of(post("/v1/render", "{'defaults': 'builtin'}")), "ssao.sample_count"),
        128);
    struct outcome outcome = run_shell("OVERCAST_QUEUE=many $OVERCAST serve");
    cr_expect(outcome.status == 2 && strstr(outcome.errors, "OVERCAST_QUEUE"), "%s",
              outcome.errors);
}

Test(operating, the_tightest_quota_above_our_control_group_counts) {
    const char *root = scratch_folder();
    run_shell(text(
        "cd %s && mkdir -p slice/unit cpu,cpuacct/box && echo 250000 100000 >slice/cpu.max"
        " && echo max 100000 >slice/unit/cpu.max && echo 800000 100000 >cpu.max && cd cpu,cpuacct"
        " && echo 50000 >cpu.cfs_quota_us && echo -1 >box/cpu.cfs_quota_us"
        " && echo 100000 | tee box/cpu.cfs_period_us >cpu.cfs_period_us",
        root));
    const struct {
        const char *membership;
        double cores;
    } cases[] = {{"0::/slice/unit\n", 2.5},
                 {"0::/\n", 8},
                 {"5:memory:/x\n4:cpu,cpuacct:/box\n", 0.5},
                 {"4:cpu,cpuacct:/of/the/host\n", 0.5},
                 {"5:memory:/\n", INFINITY}};
    for (int i = 0; i < LENGTH(cases); i++)
        cr_expect_eq(
            cgroup_quota(write_scratch("membership", data_of_text(cases[i].membership)), root),
            cases[i].cores, "%s", cases[i].membership);
}
