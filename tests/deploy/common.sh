# Sourced by the checks here, which run from the top of the repository.
set -euo pipefail

scratch=$(mktemp -d)
clean_up() {
    # Last started, first stopped.
    for job in $(jobs -p | tac); do
        kill "$job" 2>/dev/null && wait "$job" || true
    done
    rm -rf "$scratch"
}
trap clean_up EXIT

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

wait_until() {
    for _ in $(seq 240); do
        "$@" >/dev/null 2>&1 && return
        sleep 0.5
    done
    fail "gave up waiting for: $*"
}

free_port() {
    python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# The same triangle as triangle.obj and triangle.stl, which go through the confined importer.
write_models() {
    printf 'v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n' >"$1/triangle.obj"
    printf '%s\n' 'solid t' 'facet normal 0 0 0' 'outer loop' 'vertex 0 0 0' 'vertex 1 0 0' \
        'vertex 0 1 1' endloop endfacet 'endsolid t' >"$1/triangle.stl"
}

# Reads a label.npy. One label would be a blank picture.
expect_something_drawn() {
    [ "$(tail -c +129 "$1" | od -An -v -tu2 -w2 | sort -u | wc -l)" -gt 1 ] || fail "$1 is blank"
}
