# From the top of the repository: docker build -f docker/Dockerfile -t overcast .
ARG BASE=docker.io/library/debian:13-slim

FROM ${BASE} AS build
WORKDIR /src
COPY .ci/install .ci/
RUN .ci/install build && apt-get install -y -qq --no-install-recommends make
COPY . .
RUN make -j"$(nproc)" CFLAGS=-O3 LDFLAGS=-s && docker/runtime-packages.sh build/overcast >packages

FROM ${BASE}
COPY --from=build /src/packages /usr/local/share/overcast/packages
# Any user may write the cache, so that --user works.
RUN apt-get update -qq \
    && DEBIAN_FRONTEND=noninteractive xargs -a /usr/local/share/overcast/packages \
        apt-get install -y -qq --no-install-recommends \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /var/lib/overcast --shell /usr/sbin/nologin overcast \
    && install -d -o overcast -g overcast /var/lib/overcast /data \
    && install -d -m 1777 /var/cache/overcast
COPY --from=build /src/build/overcast /usr/local/bin/overcast

# Compiled shaders go under XDG_CACHE_HOME. As a volume, it stays writable under --read-only.
# NVIDIA (--gpus all): its toolkit mounts the EGL driver only with the graphics capability.
# Intel and AMD: --device /dev/dri --group-add "$(stat -c %g /dev/dri/renderD128)".
ENV OVERCAST_LISTEN=0.0.0.0:8000 \
    XDG_CACHE_HOME=/var/cache/overcast \
    NVIDIA_DRIVER_CAPABILITIES=graphics,utility
VOLUME /var/cache/overcast

# By number, so that Kubernetes can verify runAsNonRoot.
USER 10001:10001
WORKDIR /data
EXPOSE 8000
# Bash makes the request, which spares the image an HTTP client.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["bash", "-c", \
    "exec 3<>/dev/tcp/127.0.0.1/${OVERCAST_LISTEN##*:} && printf 'GET /readyz HTTP/1.0\\r\\nHost: localhost\\r\\n\\r\\n' >&3 && read -r _ status _ <&3 && [ $status = 200 ]"]
ENTRYPOINT ["overcast"]
CMD ["serve"]
