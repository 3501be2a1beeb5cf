# PostgreSQL, a server and a worker. docs/install.md says what to put in docker/.env.
name: kolmo

x-database: &database
  DATABASE_URL: postgres://kolmo@postgres/kolmo
  # Apart from the URL, a password needs no escaping.
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in docker/.env, for example to the output of openssl rand -hex 24}

x-kolmo: &kolmo
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  # Kolmo takes up to 25 seconds to finish what is under way.
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  volumes:
    - data:/data
    - ${KOLMO_IMAGES:-no-images}:/images:ro
  depends_on:
    postgres:
      condition: service_healthy

services:
  server:
    <<: *kolmo
    command: serve --host 0.0.0.0 --no-jobs --allow-import /images
    environment:
      <<: *database
      KOLMO_ADMIN_KEY: ${KOLMO_ADMIN_KEY:?set it in docker/.env, for example to the output of openssl rand -hex 24}
    ports:
      - ${KOLMO_LISTEN:-127.0.0.1:4000}:4000

  worker:
    <<: *kolmo
    # The image's health check asks this port.
    command: worker --port 4000 --allow-import /images
    environment: *database

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: kolmo
      POSTGRES_PASSWORD: *password
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that runs during the first start's set-up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, kolmo]
      interval: 5s
      start_period: 1m

volumes:
  data:
  no-images:
  postgres:
