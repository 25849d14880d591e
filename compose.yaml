# PostgreSQL, a server that scores nothing itself, and workers. See docs/operating.md.
x-ramify: &ramify
  build: .
  init: true
  restart: unless-stopped
  # Longer than RAMIFY_DRAIN_SECONDS.
  stop_grace_period: 40s
  cap_drop: [ALL]
  depends_on:
    database:
      condition: service_healthy

x-database: &database
  DATABASE_URL: postgres://ramify:${POSTGRES_PASSWORD:?Set it in .env, with letters and digits only}@database/ramify

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: ramify
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ['database:/var/lib/postgresql/data']
    networks: [inside]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ramify]
      interval: 2s
      retries: 30

  server:
    <<: *ramify
    environment:
      <<: *database
      RAMIFY_THREADS: '0'
      RAMIFY_TOKEN: ${RAMIFY_TOKEN:?Set it in .env to a long random secret}
      # These are the container's own, whatever .env says.
      HOST: 0.0.0.0
      PORT: '4300'
      RAMIFY_DATA: /data
      RAMIFY_CONFIG: /etc/ramify.yaml
    # For RAMIFY_MODEL, a proxy, and whichever keys ramify.yaml names.
    env_file: [{ path: .env, required: false }]
    volumes:
      # It may be empty. Docker would put a folder in the place of a missing file.
      - {
          type: bind,
          source: ./ramify.yaml,
          target: /etc/ramify.yaml,
          read_only: true,
          bind: { create_host_path: false },
        }
    ports: ['127.0.0.1:4300:4300']
    networks: [inside, default]
    healthcheck:
      test: [CMD, node, --eval, "fetch('http://127.0.0.1:4300/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  # No key, and no network but the one to the database and the server.
  worker:
    <<: *ramify
    command: worker
    environment: *database
    networks: [inside]
    deploy:
      replicas: 2

networks:
  inside:
    internal: true

volumes:
  database:
