# Adds HTTPS on port 443: docker compose -f docker/compose.yaml -f docker/compose.tls.yaml up
services:
  proxy:
    environment:
      PROXY_TLS_PEM: /run/secrets/tls
    ports:
      - 443:8443
    secrets: [tls]

secrets:
  tls:
    file: ${TLS_PEM:?set it to the absolute path of a certificate chain followed by its key}
