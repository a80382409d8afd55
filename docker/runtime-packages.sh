#!/bin/sh
# Prints the Debian packages that a built program needs. Their names change between releases.
set -eu

# Assimp, libcurl (for check --server), EGL and GL are loaded only at run time.
for library in $(objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }') 'libassimp.so.*' libcurl.so.4; do
    dpkg-query --search "*/$(gcc -dumpmachine)/$library"
done | cut -d: -f1 | sort -u
echo ca-certificates libegl1 libegl-mesa0 libopengl0 libgl1-mesa-dri
