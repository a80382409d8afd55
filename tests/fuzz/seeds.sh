#!/bin/sh
# Gathers seeds and a dictionary from the examples, the fixtures and the tests' requests.
# Usage: seeds.sh FOLDER RECORDING_TESTS
set -eu
seeds=$1
for target in scene gltf query multipart drake tidy; do mkdir -p "$seeds/$target"; done
ln -sfn gltf "$seeds/bake"

part() {
    printf -- '--b\r\nContent-Disposition: form-data; name="%s"%s\r\n\r\n' "$1" "${2:+; filename=\"$2\"}"
    cat
    printf '\r\n'
}

for file in api/examples/*.json; do
    { echo && cat "$file"; } >"$seeds/scene/${file##*/}"
done

for file in tests/fixtures/drake/*.gltf; do
    kind=${file%.gltf}
    { echo && cat "$file"; } >"$seeds/gltf/${file##*/}"
    {
        echo ao=off
        for field in "image_type=${kind##*.}" width=64 height=48 near=0.05 far=20 focal_x=64 focal_y=64 \
            center_x=32 center_y=24 min_depth=0.1 max_depth=10; do
            printf %s "${field#*=}" | part "${field%=*}"
        done
        part scene scene.gltf <"$file"
        echo --b--
    } >"$seeds/drake/${file##*/}"
done

form() {
    echo 'multipart/form-data; charset=utf-8; boundary="b"'
    echo "$1" | part scene in/scene.json
    part sky.png sky.png <api/examples/cloudy-day/sky.png
    part file 'In\a b.PNG' <api/examples/cloudy-day/floor.png
    part models/../empty.gltf <tests/fixtures/drake/empty.color.gltf
    part file cube.gltf <tests/fixtures/drake/gltf_only.color.gltf
    printf '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 8\n\2\2\0\10\210a\210b\2cd\206e\210\200' | part sky.hdr
    echo --b--
}
form '{"objects": [{"file": "../empty.gltf"}, {"file": "./cube.gltf"}, {"shape": "box",
    "material": {"texture": "a%20b.png"}}]}' >"$seeds/multipart/models"
form '{"environment": {"file": "sky.png"}, "objects": [{"shape": "box"}]}' >"$seeds/multipart/sky"
form '{"environment": {"file": "sky.hdr"}}' >"$seeds/multipart/radiance"

grep -oh '"[A-Za-z0-9_.]\{2,40\}"' api/options/*.c api/gltf/*.c api/drake/*.c api/import/*ply.c | sort -u >"$seeds/dictionary"

FUZZ_SEEDS=$seeds "$2" --quiet --filter '@(camera|environment|errors|gltf|import|material|motion|scene|sensors)/*' ||
    echo "Some tests failed; their requests serve as seeds all the same."
