# Two servers on one Postgres and one Redis, at 127.0.0.1:8080 and :8081.
#
#   printf 'HONGBAO_JWT_SECRET=%s\nPOSTGRES_PASSWORD=%s\n' $(openssl rand -hex 32) $(openssl rand -hex 16) > .env
#   docker compose up --build -d
#   docker compose exec server-1 /hongbao token --service backend

x-server: &server
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    DATABASE_URL: postgres://hongbao:${POSTGRES_PASSWORD:?see the top of compose.yaml}@postgres/hongbao?sslmode=disable
    REDIS_URL: redis://redis:6379
    HONGBAO_JWT_SECRET: ${HONGBAO_JWT_SECRET:?see the top of compose.yaml}
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_started }

services:
  server-1:
    <<: *server
    ports: ["127.0.0.1:8080:8080"]

  server-2:
    <<: *server
    ports: ["127.0.0.1:8081:8080"]

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: hongbao
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see the top of compose.yaml}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, hongbao]
      interval: 2s
      retries: 30

  # Disposable, so it keeps nothing on disk and evicts when full.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]

volumes:
  postgres:
