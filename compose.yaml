# Put POSTGRES_PASSWORD (letters and digits) and SIGNALBOX_SECRET_KEY in .env beside this file,
# with any other setting from docs/reference/server.md. Then: docker compose up --build
name: signalbox

x-signalbox: &signalbox
  build: .
  restart: unless-stopped
  stop_grace_period: 75s  # a stopping worker waits for calls that cannot be repeated
  env_file: .env
  environment:
    DATABASE_URL: postgres://signalbox:${POSTGRES_PASSWORD:?set it in .env}@database/signalbox
    SIGNALBOX_SECRET_KEY: ${SIGNALBOX_SECRET_KEY:?set it in .env}
    SIGNALBOX_INTERNAL_HOSTS: web  # other containers call http://web:8000
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: signalbox
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, signalbox]
      interval: 2s
      retries: 30

  web:
    <<: *signalbox
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:8000:8000

  worker:
    <<: *signalbox
    command: [worker]
    healthcheck:
      disable: true  # it has no port; /metrics on the web service reports its heartbeat

volumes:
  database:
