# echo "REDIS_PASSWORD=$(openssl rand -hex 24)" > .env
# docker compose up -d                                   the API, one worker and Redis
# docker compose --profile gpu up -d --scale worker=0    the same, with the worker on a GPU
# docker compose --profile demo up demo                  only the sample clip
name: passerby

x-service: &service
  image: passerby:cpu
  build: {context: ., dockerfile: deploy/Dockerfile, target: service}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging {driver: local}
  depends_on:
    redis: {condition: service_healthy}
    models: {condition: service_completed_successfully}

x-environment: &environment
  PASSERBY_REDIS: redis://:${REDIS_PASSWORD:?put a password of letters and digits in .env}@redis:6379
  PASSERBY_WEIGHTS: /models

x-worker: &worker
  <<: *service
  command: [passerby, worker]
  environment: *environment
  volumes: ["models:/models:ro"]
  healthcheck:
    test: [CMD, python, /opt/passerby/worker_health.py]
    interval: 30s
    timeout: 20s
    start_period: 2m

services:
  redis:
    image: redis:7.2.10-alpine
    user: redis
    restart: unless-stopped
    logging: *logging
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?put a password of letters and digits in .env}
    # The password goes in by standard input, since any user of the host can read a command line.
    entrypoint:
      - sh
      - -c
      - |
        exec redis-server --bind 0.0.0.0 --port 6379 --dir /data --save "" --appendonly yes --appendfsync always \
          --maxmemory 1gb --maxmemory-policy noeviction "$$@" - <<END
        requirepass $$REDISCLI_AUTH
        END
      - sh
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s
      start_period: 1m

  # Runs once, and keeps PyTorch and Ultralytics out of the images that serve.
  models:
    image: passerby:export
    build: {context: ., dockerfile: deploy/Dockerfile, target: export}
    command: [passerby-models, export, --out, /models]
    environment:
      PASSERBY_MODELS: ${PASSERBY_MODELS:-}
      PASSERBY_WEIGHTS: /weights
      PASSERBY_CACHE: /cache
    volumes: ["models:/models", "cache:/cache", "${WEIGHTS_FOLDER:-./weights}:/weights:ro"]
    restart: "no"

  api:
    <<: *service
    command: [passerby, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *environment
      PASSERBY_DATA: /data
      PASSERBY_MODELS: ${PASSERBY_MODELS:-}
      PASSERBY_API_KEY: ${PASSERBY_API_KEY:-}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["data:/data", "models:/models:ro"]
    healthcheck:
      test: [CMD, python, -c, "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); assert c.getresponse().status == 200"]
      interval: 10s
      timeout: 10s
      start_period: 5m

  worker: *worker

  worker-gpu:
    <<: *worker
    profiles: [gpu]
    image: passerby:gpu
    build: {context: ., dockerfile: deploy/Dockerfile.gpu}
    environment:
      <<: *environment
      PASSERBY_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  demo:
    <<: *service
    profiles: [demo]
    command: [passerby, demo, --host, 0.0.0.0, --port, "8001"]
    environment:
      PASSERBY_MODELS: ${PASSERBY_MODELS:-}
      PASSERBY_WEIGHTS: /models
      PASSERBY_CACHE: /cache
    ports: ["127.0.0.1:8001:8001"]
    volumes: ["models:/models:ro", "cache:/cache"]
    depends_on:
      models: {condition: service_completed_successfully}
    restart: "no"

volumes:
  data:
  redis:
  models:
  cache:
