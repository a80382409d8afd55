// What the tests share. Each test runs in a process of its own, and nothing here needs freeing.
#pragma once

#include <cjson/cJSON.h>
#include <criterion/criterion.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define TEST_SECONDS 240

// A suite whose tests each get a server with default flags.
#define SERVER_SUITE(name)                                                                         \
    TestSuite(name, .init = start_default_server, .fini = end_test, .timeout = TEST_SECONDS)
// A suite whose tests start what they need.
#define PLAIN_SUITE(name) TestSuite(name, .fini = end_test, .timeout = TEST_SECONDS)

// ---- Text and files

struct data {
    const void *bytes;
    size_t size;
};

#define DATA_OF(array) ((struct data){array, sizeof(array)})

void *keep(void *memory);
// Like printf, and each ' becomes ".
__attribute__((format(printf, 1, 2))) char *text(const char *format, ...);
struct data data_of_text(const char *string);
bool same_bytes(struct data a, struct data b);
char *data_uri(struct data content);
char *replace(const char *within, const char *old, const char *new);
// Copies of the entry, with commas between them.
const char *repeated(const char *entry, int times);
const char *scratch_folder(void);
const char *write_scratch(const char *name, struct data content);
struct data read_whole(const char *path);
// The path of a file under ../shared/data. Skips the test if that folder is missing.
const char *shared_file(const char *name);
// Seeded, and the same everywhere.
double random_between(double low, double high);

// ---- The program

struct server {
    pid_t process;
    char url[64];
    int port;
};

extern struct server server; // where requests go

// `flags` are split at spaces. Tests may start several servers, and assign to `server`.
struct server start_server(const char *flags);
// Fails unless it exits with 0, which is also how the sanitizers report.
void stop_server(struct server stopped);
// What `server` has written to standard error.
const char *server_log(void);
void start_default_server(void);
void end_test(void);

struct outcome {
    int status;
    const char *output, *errors;
};

// Runs a shell command in which $OVERCAST is the program.
struct outcome run_shell(const char *command);

// ---- HTTP

struct form_part {
    const char *name, *filename;
    struct data content;
};

struct request {
    const char *method, *path, *header; // several headers are separated by \n
    struct data body;
    const struct form_part *parts; // ends with one that has no name
};

struct response {
    long status;
    const char *headers;
    struct data body;
};

// Asserts nothing, so any thread may call it.
struct response send_request(struct request request);
struct response get(const char *path);
struct response post(const char *path, const char *body);
struct response post_data(const char *path, struct data body);
#define post_form(where, ...)                                                                      \
    send_request((struct request){.path = (where), .parts = (struct form_part[]){__VA_ARGS__, {0}}})

// For what curl would not do: connects to `server`, and sends the text.
int send_raw(const char *request);
void send_more(int socket, const char *more);
// The headers of a POST of `size` bytes, and a whole POST. Both return the socket.
int begin_post(const char *path, size_t size);
int post_raw(const char *path, const char *body);
// Reads until the server closes the connection, and closes it too. The status is 0 for no answer.
struct response read_raw(int socket);
// The value of a line of /metrics, such as overcast_errors_total{code='busy'}; 0 if there is none.
double metric(const char *series);
// A number of /v1/info, such as "cache.misses".
double info_number(const char *path);
// Returns its id.
const char *store_asset(struct data file);
// The suite's timeout ends a wait that would last for ever.
#define AWAIT(condition)                                                                           \
    while (!(condition))                                                                           \
    usleep(2000)

// Asserts a 200.
const cJSON *json_of(struct response response);
// Follows a path such as "camera.pose.matrix.0.3". NULL if it leads nowhere.
const cJSON *find(const cJSON *json, const char *path);
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);
// `mention` must occur in the message, and `path` be the error's, unless they are NULL.
void expect_error(struct response response, long status, const char *code, const char *path,
                  const char *mention);

// ---- Pictures

// Samples as the file stores them: levels for PNG, and floats for NPY and TIFF.
struct pixels {
    int width, height, channels, bits;
    float *values;
};

struct pixels decode(struct data file);
struct pixels pixels_of(struct response response);
struct pixels image_in(const cJSON *reply, const char *path);
// `image` is such as "ao.png?ssao.blur=false".
struct pixels render(const char *image, const char *scene);
struct data encode_png(int width, int height, const uint8_t *rgba);

#define EACH_PIXEL(x, y, picture)                                                                  \
    for (int(y) = 0; (y) < (picture).height; (y)++)                                                \
        for (int(x) = 0; (x) < (picture).width; (x)++)

float sample(struct pixels picture, int x, int y, int channel);
float centre(struct pixels picture);
struct summary {
    double min, max, mean;
};
struct summary summarise(struct pixels picture);
int count_equal(struct pixels picture, float value);
// Of the pixels that are not 0.
struct extent {
    int left, right, top, bottom;
};
struct extent extent_of(struct pixels label);
double rms_difference(struct pixels a, struct pixels b);
// The share of pixels whose channels all differ by at most `tolerance`.
double share_within(struct pixels a, struct pixels b, double tolerance);
void expect_color(struct pixels picture, int x, int y, const double rgb[3], double tolerance);
#define RGB(...) ((const double[]){__VA_ARGS__})
double srgb_level(double linear);
