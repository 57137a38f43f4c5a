# Opens Redis to workers on other hosts, by TLS alone: it carries pictures and the cameras' passwords.
#   docker compose -f docker-compose.yml -f deploy/compose.tls.yml up -d
# ./tls holds redis.crt and redis.key, which the container's user (999) must be able to read.
services:
  redis:
    command: [--tls-port, "6380", --tls-cert-file, /tls/redis.crt, --tls-key-file, /tls/redis.key, --tls-auth-clients, "no"]
    ports: ["6380:6380"]
    volumes: ["${TLS_FOLDER:-./tls}:/tls:ro"]
