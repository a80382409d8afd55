#!/usr/bin/env bash
# Installs the last commit from its archive and from a git URL, and renders with the sources gone.
. tests/deploy/common.sh

git clone --quiet "file://$PWD" "$scratch/clone"
make -s dist BUILD="$scratch/first"
(umask 077 && TZ=Asia/Tokyo make -s -C "$scratch/clone" dist BUILD="$scratch/second")
cmp "$scratch"/first/*.tar.gz "$scratch"/second/*.tar.gz

mkdir "$scratch/archive" "$scratch/no-git"
tar -xf "$scratch"/first/*.tar.gz -C "$scratch/archive" --strip-components=1
ln -s /bin/false "$scratch/no-git/git"
(
    PATH=$scratch/no-git:$PATH
    cd "$scratch/archive"
    make -s demo
    test -s out/ao.png
    make -s install PREFIX="$scratch/from archive"
)

make -s -C "$scratch/clone" install PREFIX=/opt/overcast DESTDIR="$scratch/staged"
grep -q '^ExecStart="/opt/overcast/bin/overcast"' "$scratch"/staged/opt/overcast/lib/systemd/*/*
cp -a "$scratch/staged/opt/overcast" "$scratch/from git"
make -s -C "$scratch/clone" uninstall PREFIX=/opt/overcast DESTDIR="$scratch/staged"
[ -z "$(find "$scratch/staged" -type f)" ] || fail "uninstall left files"

rm -rf "$scratch/clone" "$scratch/archive"
cd "$scratch"
write_models .
for prefix in "$scratch/from archive" "$scratch/from git"; do
    for file in "$prefix/share/doc/overcast/api/examples/cloudy-day.json" triangle.obj; do
        rm -rf out
        "$prefix/bin/overcast" render "$file" outputs=color,label.npy >/dev/null
        expect_something_drawn out/label.npy
    done
    MANPATH=$prefix/share/man man --warnings=w overcast 2>warnings >page
    grep -q -e --asset-dir page && grep -q ssao.radius page && [ ! -s warnings ] || fail "man page"
done
MANPATH="$scratch/from archive/share/man" systemd-analyze verify --recursive-errors=no \
    "$scratch/from archive/lib/systemd/system/overcast.service"
echo "Installed from the archive and from git, and both render."
