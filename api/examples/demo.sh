#!/bin/sh
# Starts a server on a free port, posts an example, writes out/color.png and out/ao.png, and stops.
set -eu
program=$1
example=$(dirname "$0")/still-life.json

announcement=$(mktemp)
"$program" serve --log errors --listen 127.0.0.1:0 >"$announcement" &
server=$!
trap 'kill $server 2>/dev/null; wait; rm -f "$announcement"' EXIT
until url=$(grep -o 'http://.*' "$announcement"); do
    kill -0 $server
    sleep 0.05
done

mkdir -p out
for buffer in color ao; do
    echo "POST $url/v1/render/$buffer.png < $example"
    curl --silent --show-error --fail --noproxy '*' --data-binary "@$example" \
        "$url/v1/render/$buffer.png" --output "out/$buffer.png"
done
echo "Wrote out/color.png and out/ao.png"
