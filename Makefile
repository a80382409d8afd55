# `make demo`, `make test` and the other phony targets install what they need; plain `make` only builds.

BUILD ?= build
CFLAGS ?= -O3 -g
JOBS ?= $(shell nproc)

LIBRARIES = epoxy libmicrohttpd libcjson libpng libturbojpeg libisal libxxhash nettle zlib libwebp libseccomp
# No fused multiply-add, so that every instruction set rounds alike.
OWN_FLAGS = -std=c11 -D_GNU_SOURCE -I. -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
            -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wno-format-truncation
EMBREE = -lembree$(if $(shell echo | $(CC) $(CPPFLAGS) -E -include embree4/rtcore.h - 2>/dev/null | grep -m1 rtcNewDevice),4,3)
ASSIMP_FLAGS = -DASSIMP_LIBRARY='"libassimp.so.$(firstword $(subst ., ,$(shell pkg-config --modversion assimp)))"'
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) $(EMBREE) -lmeshoptimizer -ldraco -lstdc++ -lunistring -lm -pthread

SOURCES = $(shell find renderer api -name '*.c')
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/api/import/draco.o
ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS += $(BUILD)/renderer/vector/vector-avx2.o $(BUILD)/renderer/vector/vector-avx512.o \
           $(BUILD)/api/compare/flip_tile-avx2.o
endif
SERVER_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(shell find server -name '*.c'))

COMPILE = mkdir -p $(@D) && $(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/overcast: $(SERVER_OBJECTS) $(OBJECTS)
	@echo LINK $@
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/%.o: %.c Makefile
	@echo CC $<
	@$(COMPILE)

$(BUILD)/%.o: %.cc Makefile
	@echo CXX $<
	@mkdir -p $(@D) && $(CXX) -I. -Wall -Wextra $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%-avx2.o: %.c Makefile
	@echo CC $< for AVX2
	@$(COMPILE) -mavx2

$(BUILD)/%-avx512.o: %.c Makefile
	@echo CC $< for AVX-512
	@$(COMPILE) -mavx512f -mavx512dq -mavx512vl -mavx512bw

$(BUILD)/api/import/child.o: OWN_FLAGS += $(ASSIMP_FLAGS)
$(BUILD)/renderer/gl/program.o: $(wildcard shaders/*)
$(BUILD)/api/output/openapi.o: api/routes.json
$(BUILD)/server/check/report.o: server/check/report.css server/check/report.js

# ---- Using it

.PHONY: demo run test test-sanitized test-threads test-python test-drake bench drift lint format docs clean

# The targets below build in a second make, which sees the compiler that they may have installed.
BUILD_NOW = $(MAKE) --no-print-directory -s -j$(JOBS)

demo:
	@.ci/install build demo
	@$(BUILD_NOW)
	@api/examples/demo.sh $(BUILD)/overcast

run:
	@.ci/install build
	@$(BUILD_NOW)
	$(BUILD)/overcast serve $(FLAGS)

clean:
	rm -rf $(BUILD)

# ---- Tests

TEST_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(filter-out tests/fuzz/%,$(wildcard tests/*/*.c)))
TEST_FLAGS = -DPROGRAM_PATH='"$(abspath $(BUILD))/overcast"'
$(TEST_OBJECTS): OWN_FLAGS += $(TEST_FLAGS)
$(TEST_OBJECTS): override CFLAGS += -O1

$(BUILD)/run-tests: $(TEST_OBJECTS) $(OBJECTS)
	@echo LINK $@
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) $(shell pkg-config --libs criterion libcurl libtiff-4) -o $@

test:
	@.ci/install build test
	@$(BUILD_NOW) $(BUILD)/overcast $(BUILD)/run-tests
	$(BUILD)/run-tests $(FLAGS)

# The vptr check probes memory through a pipe, which the confined importer may not open.
test-sanitized:
	ASAN_OPTIONS=abort_on_error=1 \
	$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized \
	    CFLAGS='-O1 -g1 -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all'

# Criterion cannot run under ThreadSanitizer, so plain tests drive a server that does. The importer
# cannot either, so these are suites that import nothing.
test-threads:
	@.ci/install build test
	@$(BUILD_NOW) $(BUILD)/run-tests
	@$(BUILD_NOW) BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread'
	OVERCAST_PROGRAM=$(abspath $(BUILD))/threads/overcast TSAN_OPTIONS=suppressions=$(abspath tests/support/races.txt) \
	$(BUILD)/run-tests --filter '@(http|overload|access|operating|assets|repeatability)/*' $(FLAGS)

# Python serves only the client, the benchmarks and the tests with other programs.
PYTHON ?= python3
VENV ?= $(BUILD)/venv
IN_VENV = OVERCAST_PROGRAM=$(abspath $(BUILD))/overcast PYTHONPATH=api/python:tests/python $(VENV)/bin/python -B

$(VENV)/installed: tests/python/requirements.txt tests/bench/requirements.txt
	@.ci/install python
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet $(addprefix -r ,$^)
	@touch $@

test-python test-drake bench drift: $(VENV)/installed ready

.PHONY: ready pictures
ready:
	@.ci/install build
	@$(BUILD_NOW)

test-python:
	@.ci/install demo browser proxy
	$(IN_VENV) -m pytest -q -rs -p no:cacheprovider tests/python -k 'not drake' $(FLAGS)

test-drake:
	@.ci/install demo browser
	$(IN_VENV) -m pytest -q -rs -p no:cacheprovider tests/python -k drake $(FLAGS)

bench:
	$(IN_VENV) tests/bench/main.py $(FLAGS)

drift:
	$(IN_VENV) tests/bench/drift.py

# ---- Upkeep

C_FILES = $(shell find server api renderer tests -name '*.[ch]' -o -name '*.cc')

lint: $(VENV)/installed
	@.ci/install build test lint
	clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
	    xargs -P $(JOBS) -I{} clang-tidy --quiet {} -- $(OWN_FLAGS) $(TEST_FLAGS) $(ASSIMP_FLAGS) -Wno-unknown-warning-option -fno-caret-diagnostics
	clang-tidy --quiet $(filter %.cc,$(C_FILES)) -- -I. -fno-caret-diagnostics
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy --strict api/python/overcast
	$(IN_VENV) -m mypy --ignore-missing-imports --disallow-untyped-defs --exclude 'test_|conftest' api/examples tests

format: $(VENV)/installed
	clang-format -i $(C_FILES)
	$(VENV)/bin/ruff format

docs: ready
	$(BUILD)/overcast reference markdown >docs/reference.md
	$(BUILD)/overcast reference openapi >api/openapi.json

pictures: ready
	docs/pictures.sh $(BUILD)/overcast

-include $(wildcard server/*.mk server/*/*.mk tests/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
