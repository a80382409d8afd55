# OVERCAST_TOKEN=... docker compose -f docker/compose.yaml up --build --scale overcast=4
name: overcast

services:
  overcast:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      OVERCAST_TOKEN: ${OVERCAST_TOKEN:?set it to a secret, such as the output of openssl rand -hex 32}
      OVERCAST_ASSET_DIR: /var/lib/overcast
      OVERCAST_DRAIN_SECONDS: "3"
    volumes:
      - assets:/var/lib/overcast
      - shaders:/var/cache/overcast
    deploy:
      replicas: 2
      resources:
        limits:
          cpus: "2"
          memory: 8g
    # The drain, and then a request's 120 s.
    stop_grace_period: 150s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  proxy:
    image: docker.io/library/haproxy:3.0
    depends_on:
      overcast:
        condition: service_healthy
    # Tokens cross this port in the clear, so it is on loopback. compose.tls.yaml adds a public one.
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - ./haproxy.cfg:/usr/local/etc/haproxy/haproxy.cfg:ro
    stop_grace_period: 150s
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  assets:
  shaders:
