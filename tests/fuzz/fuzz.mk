# `make fuzz` runs each of FUZZ_TARGETS for FUZZ_SECONDS under ASan and UBSan. A finding stops it, and
# `FUZZ_TARGET=gltf build/fuzz/fuzzer FILE` repeats that.

FUZZ_TARGETS ?= scene query gltf multipart drake bake tidy
FUZZ_SECONDS ?= 600
FUZZ = $(abspath $(BUILD))/fuzz

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/targets.o $(BUILD)/tests/fuzz/mutator.o $(OBJECTS)
	@echo LINK $@
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $^ $(LDLIBS) -o $@ \
	    -Wl,--wrap=import_file,--wrap=environment_prepare,--wrap=__ubsan_handle_pointer_overflow

# The mutator's own branches are not coverage.
$(BUILD)/tests/fuzz/mutator.o: override CFLAGS = -O2 -g

$(BUILD)/record-tests: $(BUILD)/tests/fuzz/recorder.o $(TEST_OBJECTS) $(OBJECTS)
	@echo LINK $@
	@$(CC) $(CFLAGS) -Wl,--wrap=curl_easy_setopt $^ $(LDLIBS) $(shell pkg-config --libs criterion libcurl libtiff-4) -o $@

.PHONY: fuzz fuzz-build
fuzz-build:
	@.ci/install build test fuzz
	@$(BUILD_NOW) $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang CXX=clang++ CPPFLAGS=-Wno-unknown-warning-option \
	    CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr \
	            -fno-sanitize-recover=all -fsanitize-recover=pointer-overflow'

fuzz: fuzz-build
	@$(BUILD_NOW) $(BUILD)/overcast $(BUILD)/record-tests
	rm -rf $(FUZZ)/seeds && tests/fuzz/seeds.sh $(FUZZ)/seeds $(BUILD)/record-tests
	for target in $(FUZZ_TARGETS); do \
	    mkdir -p $(FUZZ)/corpus/$$target && \
	    FUZZ_TARGET=$$target $(FUZZ)/fuzzer $(FUZZ)/corpus/$$target $(FUZZ)/seeds/$$target \
	        -dict=$(FUZZ)/seeds/dictionary -max_total_time=$(FUZZ_SECONDS) -max_len=20000 -timeout=10 \
	        -malloc_limit_mb=256 -entropic_scale_per_exec_time=1 -print_final_stats=1 \
	        -artifact_prefix=$(FUZZ)/$$target- $(FLAGS) || exit; \
	done
