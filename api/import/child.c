// The importer's side. It frees nothing, since it ends after one file.

#include "api/import/assimp.h"
#include "api/import/draco.h"
#include "api/import/importer.h"
#include "api/import/tidy.h"
#include "renderer/base/common.h"

#include <assimp/cfileio.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <dlfcn.h>
#include <errno.h>
#include <float.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BASE_MEMORY_MB = 2048, MEMORY_PER_BYTE = 32 };

static const struct channel_end parent = {STDIN_FILENO, NULL};
static char main_name[32];
static struct bytes main_file;

static _Noreturn void end_with(int kind, struct bytes content) {
    _exit(message_send(parent, kind, content) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static _Noreturn void refuse(const char *reason) {
    end_with(NOT_IMPORTED, (struct bytes){(const uint8_t *)reason, strlen(reason)});
}

static struct bytes receive(void) {
    struct message message;
    const uint8_t *content = message_receive(parent, &message);
    if (!content)
        _exit(EXIT_FAILURE);
    return (struct bytes){content, message.size};
}

static struct bytes ask_for(const char *name, size_t length) {
    if (!message_send(parent, WANT_FILE, (struct bytes){(const uint8_t *)name, length}))
        _exit(EXIT_FAILURE);
    return receive();
}

// Assimp takes all of "mtllib a.mtl b.mtl" for one name, so it gets them as one file.
static struct bytes ask_for_all(const char *names) {
    char *joined;
    size_t size;
    FILE *out = open_memstream(&joined, &size);
    while (out && *names) {
        const char *end = names;
        while ((end = strcasestr(end, ".mtl")) && !strchr(" \t", *(end += strlen(".mtl"))))
            continue;
        end = end ? end : names + strlen(names);
        struct bytes content = ask_for(names, (size_t)(end - names));
        struct bytes text = without_bom(content);
        fwrite(text.data, 1, text.size, out);
        fputc('\n', out);
        free((void *)content.data);
        names = end + strspn(end, " \t");
    }
    if (!out || ferror(out) || fclose(out) != 0)
        _exit(EXIT_FAILURE);
    return (struct bytes){(const uint8_t *)joined, size};
}

struct open_file {
    struct aiFile interface;
    struct bytes content;
    size_t position;
};

static size_t read_file(struct aiFile *interface, char *out, size_t size, size_t count) {
    struct open_file *file = (struct open_file *)interface;
    count = size > 0 ? MIN(count, (file->content.size - file->position) / size) : 0;
    memcpy(out, file->content.data + file->position, size * count);
    file->position += size * count;
    return count;
}

static size_t tell_file(struct aiFile *interface) {
    return ((struct open_file *)interface)->position;
}

static size_t size_of_file(struct aiFile *interface) {
    return ((struct open_file *)interface)->content.size;
}

static enum aiReturn seek_file(struct aiFile *interface, size_t offset, enum aiOrigin origin) {
    struct open_file *file = (struct open_file *)interface;
    size_t position = offset + (origin == aiOrigin_CUR   ? file->position
                                : origin == aiOrigin_END ? file->content.size
                                                         : 0);
    if (position > file->content.size)
        return aiReturn_FAILURE;
    file->position = position;
    return aiReturn_SUCCESS;
}

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode) {
    (void)io, (void)mode;
    struct open_file *file = malloc(sizeof *file);
    if (!file)
        _exit(EXIT_FAILURE);
    *file = (struct open_file){{.ReadProc = read_file,
                                .TellProc = tell_file,
                                .FileSizeProc = size_of_file,
                                .SeekProc = seek_file},
                               text_equals(name, main_name) ? main_file : ask_for_all(name),
                               0};
    return &file->interface;
}

static void close_file(struct aiFileIO *io, struct aiFile *file) {
    (void)io;
    free(file);
}

// From here on the process can compute, and talk on the socket that it has.
static bool confine(size_t input_bytes) {
    static const int allowed[] = {
        SCMP_SYS(read),       SCMP_SYS(sendto),     SCMP_SYS(brk),          SCMP_SYS(mmap),
        SCMP_SYS(munmap),     SCMP_SYS(mremap),     SCMP_SYS(mprotect),     SCMP_SYS(madvise),
        SCMP_SYS(futex),      SCMP_SYS(exit_group), SCMP_SYS(rt_sigreturn), SCMP_SYS(clock_gettime),
        SCMP_SYS(sigaltstack)};
    rlim_t memory = (rlim_t)BASE_MEMORY_MB * MEBIBYTE + MEMORY_PER_BYTE * input_bytes;
#ifdef __SANITIZE_ADDRESS__
    memory = RLIM_INFINITY; // its shadow memory alone is terabytes
#endif
    struct rlimit present;
    getrlimit(RLIMIT_AS, &present);
    memory = MIN(memory, present.rlim_cur);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    bool is_confined = filter && setrlimit(RLIMIT_AS, &(struct rlimit){memory, memory}) == 0 &&
                       setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 &&
                       prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
    for (size_t i = 0; is_confined && i < COUNT_OF(allowed); i++)
        is_confined = seccomp_rule_add(filter, SCMP_ACT_ALLOW, allowed[i], 0) == 0;
    return is_confined && seccomp_load(filter) == 0;
}

static struct assimp load_assimp(void) {
    void *library = dlopen(ASSIMP_LIBRARY, RTLD_LAZY);
    if (!library)
        refuse("this server lacks " ASSIMP_LIBRARY);
    struct assimp assimp;
#define ASSIMP_LOOKUP(name) *(void **)&assimp.name = dlsym(library, #name);
    ASSIMP_FUNCTIONS(ASSIMP_LOOKUP)
    return assimp;
}

static _Noreturn void decode_draco(void) {
    char *answer;
    size_t size;
    FILE *stream = open_memstream(&answer, &size);
    const char *problem =
        stream ? draco_decode_all((const uint32_t *)main_file.data, main_file.size / 4, stream)
               : NULL;
    if (problem || !stream || ferror(stream) || fclose(stream) != 0 || size > UINT32_MAX)
        refuse(problem ? problem : "it is too large");
    end_with(IMPORTED, (struct bytes){(const uint8_t *)answer, size});
}

// Assimp reads numbers as floats, and a DAE cannot be moved to the origin beforehand.
static void check_precision(const struct aiScene *scene) {
    struct box bounds = BOX_EMPTY;
    for (unsigned m = 0; m < scene->mNumMeshes; m++) {
        for (unsigned v = 0; v < scene->mMeshes[m]->mNumVertices; v++) {
            struct vec3 position = vec3_of_floats(&scene->mMeshes[m]->mVertices[v].x);
            bounds = box_union(bounds, (struct box){position, position});
        }
    }
    // About a pixel of a view of the whole.
    if (vec3_length(origin_for(bounds)) * FLT_EPSILON > 1e-3 * box_diagonal(bounds))
        refuse("its vertices lie too far from the origin to keep their shape; move the model "
               "there, or export it as OBJ or PLY");
}

void import_child(void) {
    const char *extension = (const char *)receive().data;
    snprintf(main_name, sizeof main_name, "the file.%s", extension);
    main_file = receive();
    bool is_draco = text_equals(extension, DRACO_EXTENSION);
    struct assimp assimp = is_draco ? (struct assimp){0} : load_assimp();
    if (!confine(main_file.size))
        refuse("this system cannot confine the importer with seccomp");
    if (is_draco)
        decode_draco();

    struct tidied tidied = tidy(main_file, extension);
    if (tidied.problem)
        refuse(tidied.problem);
    main_file = tidied.file;
    struct aiPropertyStore *properties = assimp.aiCreatePropertyStore();
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION,
                                      true);
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
    assimp.aiSetImportPropertyInteger(properties, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
    unsigned steps = aiProcess_Triangulate | aiProcess_SortByPType | aiProcess_FlipUVs;
    struct aiFileIO io = {.OpenProc = open_file, .CloseProc = close_file};
    const struct aiScene *scene =
        assimp.aiImportFileExWithProperties(main_name, steps, &io, properties);
    if (!scene || scene->mNumMeshes == 0)
        refuse(scene ? "it holds no geometry" : assimp.aiGetErrorString());
    if (text_equals(extension, "dae"))
        check_precision(scene);
    struct bytes glb = assimp_to_glb(&assimp, scene, extension, tidied.origin);
    if (!glb.data)
        refuse("it is too large");
    end_with(IMPORTED, glb);
}
