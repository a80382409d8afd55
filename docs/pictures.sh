#!/bin/sh
# Renders every picture of the docs from the example scenes: make pictures
set -eu
program=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# picture NAME SCENE OUTPUT [OPTION=VALUE...]
picture() {
    name=$1 scene=$2 output=$3
    shift 3
    "$program" render "api/examples/$scene.json" -o "$scratch" "outputs=$output" "$@" >/dev/null
    mv "$scratch/$output" "docs/pictures/$name.${output#*.}"
}

# strip PARAMETER VALUES [OPTION=VALUE...]
strip() {
    parameter=$1 values=$2
    shift 2
    for value in $values; do
        picture "$parameter-$value" still-life ao.png width=280 height=210 camera.fov_y_deg=24 \
            "ssao.$parameter=$value" "$@"
    done
}

mkdir -p docs/pictures
even_light="lights=[] ambient.intensity=1.5 antialias=ssaa2 camera.fov_y_deg=26"
picture without-ao still-life color.jpg $even_light ao=off
picture with-ao still-life color.jpg $even_light composite=multiply ssao.sample_count=256
for scene in materials robot-arm evening cloudy-day; do
    picture $scene $scene color.jpg antialias=ssaa3
done

picture by-ssao cloudy-day ao.png width=400 height=300 ao=ssao ssao.radius=0.5 raytraced.intensity_scale=1
picture by-rays cloudy-day ao.png width=400 height=300 raytraced.intensity_scale=1

strip radius "0.05 0.25 0.8"
strip bias "0 0.03 0.1"
strip sample_count "4 16 128" ssao.blur=false
strip intensity_scale "0.5 1 2.5"
strip intensity_shift "-0.2 0 0.15"
strip blur "false true" ssao.sample_count=48
