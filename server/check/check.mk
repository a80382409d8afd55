# FLIP is compiled for AVX2 too, wherever the renderer's vector code is.
FLIP_AVX2 := $(if $(filter %-avx2.o,$(OBJECTS)),$(BUILD)/api/compare/flip_tile-avx2.o)
OBJECTS += $(FLIP_AVX2)
$(BUILD)/overcast $(BUILD)/run-tests: $(FLIP_AVX2)

$(BUILD)/server/check/report.o: server/check/report.css server/check/report.js

.PHONY: drift
drift: $(VENV)/installed ready
	$(IN_VENV) tests/bench/drift.py
