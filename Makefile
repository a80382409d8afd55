# `make demo`, `make test` and the other phony targets install what they need; plain `make` only builds.

BUILD ?= build
CFLAGS ?= -O3 -g
JOBS ?= $(shell nproc)

LIBRARIES = epoxy libmicrohttpd libcjson libpng libturbojpeg libisal libxxhash nettle zlib
# No fused multiply-add, so that every instruction set rounds alike.
OWN_FLAGS = -std=c11 -D_GNU_SOURCE -I. -pthread -ffp-contract=off -fno-math-errno -fno-trapping-math \
            -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wno-format-truncation
LDLIBS = $(shell pkg-config --libs $(LIBRARIES)) -lunistring -lm -pthread

SOURCES = $(shell find renderer api -name '*.c')
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
ifneq ($(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),)
OBJECTS += $(BUILD)/renderer/vector/vector-avx2.o
endif
SERVER_OBJECTS = $(patsubst %.c,$(BUILD)/%.o,$(wildcard server/*.c))

COMPILE = mkdir -p $(@D) && $(CC) $(OWN_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/overcast: $(SERVER_OBJECTS) $(OBJECTS)
	@echo LINK $@
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

$(BUILD)/%.o: %.c Makefile
	@echo CC $<
	@$(COMPILE)

$(BUILD)/%-avx2.o: %.c Makefile
	@echo CC $< for AVX2
	@$(COMPILE) -mavx2

$(BUILD)/renderer/gl/program.o: $(wildcard shaders/*)
$(BUILD)/api/output/openapi.o: api/routes.json

-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
