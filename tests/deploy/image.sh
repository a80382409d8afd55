#!/usr/bin/env bash
# Builds the image with buildah and renders in it, confined as the compose file asks.
# BASE_TREE names a Debian tree to build on; without it, debootstrap makes one.
. tests/deploy/common.sh

buildah() {
    command buildah --root "$scratch/storage" --runroot "$scratch/run" --storage-driver vfs "$@"
}
if [ -z "${BASE_TREE:-}" ]; then
    BASE_TREE=$scratch/tree
    debootstrap --variant=minbase "${SUITE:-trixie}" "$BASE_TREE"
fi
base=$(buildah from scratch)
buildah add --quiet "$base" "$BASE_TREE" /
buildah config --env PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$base"
buildah commit --quiet --rm "$base" localhost/base
# The OCI format has no place for a health check.
buildah build --isolation chroot --format docker --build-arg BASE=localhost/base \
    -f docker/Dockerfile -t localhost/overcast .
buildah images

container=$(buildah from localhost/overcast)
root=$(buildah mount "$container")
[ ! -e "$root/usr/bin/gcc" ] || fail "the image holds a compiler"
mkdir -m 777 "$scratch/data" "$scratch/cache"
write_models "$scratch/data"
cp api/examples/still-life.json "$scratch/data"

# As the image's user, with no capabilities and the usual seccomp profile of containers.
# buildah has no --read-only, so each folder is mounted that way.
read_only=()
for folder in etc home opt root run/lock tmp usr var; do
    read_only+=(-v "$root/$folder:/$folder:ro")
done
address=127.0.0.1:$(free_port)
contained() {
    buildah run --isolation chroot --cap-drop all "${read_only[@]}" \
        --env "OVERCAST_LISTEN=$address" --env OVERCAST_TOKEN=secret \
        -v "$scratch/data:/data" -v "$scratch/cache:/var/cache/overcast" "$container" -- "$@"
}
[ "$(contained id -u)" = 10001 ] || fail "wrong user"
writable=$(contained find / /etc /tmp /usr /var -xdev -type d -writable 2>/dev/null | sort -u || true)
[ "$(echo $writable)" = "/data /var/cache/overcast" ] || fail "writable: $writable"
for file in still-life.json triangle.obj triangle.stl; do
    contained overcast render $file -o $file.out outputs=color,ao,label.npy >/dev/null
    expect_something_drawn "$scratch/data/$file.out/label.npy"
done
contained overcast render triangle.obj ao=raytraced >/dev/null
mkdir -m 777 "$scratch/data/scenes"
cp api/examples/still-life.json "$scratch/data/scenes"
contained overcast check scenes --update
contained overcast check scenes
[ -n "$(find "$scratch/cache" -type f)" ] || fail "no shader was cached"

mapfile -t health < <(buildah inspect --type image \
    --format '{{range slice .Docker.Config.Healthcheck.Test 1}}{{println .}}{{end}}' localhost/overcast)
! contained "${health[@]}" 2>/dev/null || fail "healthy with no server"
contained sh -c 'echo $$ >server.pid && exec timeout 120 overcast serve' &
server=$!
wait_until contained "${health[@]}"
curl --silent --show-error --fail --noproxy '*' --oauth2-bearer secret -o "$scratch/label.npy" \
    --data-binary "@$scratch/data/triangle.stl" \
    "http://$address/v1/render/label.npy?filename=triangle.stl"
expect_something_drawn "$scratch/label.npy"
contained overcast check scenes --server "http://$address"
kill "$(cat "$scratch/data/server.pid")"
wait $server
echo "The image renders, imports, reports its health and stops cleanly."
