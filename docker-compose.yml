# sh scripts/passwords.sh .env && docker compose up --build --wait
# docs/deployment.md says more.
name: emlin

x-hardened: &hardened
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  logging: {driver: local}  # It rotates, which the default does not.

x-emlin: &emlin
  <<: *hardened
  image: emlin:0.1.0
  pull_policy: never  # It is built here; a registry's image of that name would be a stranger's.
  init: true
  environment:
    EMLIN_POSTGRES_URL: ${DATABASE_URL:?run sh scripts/passwords.sh .env}
    EMLIN_NATS_URL: ${NATS_SCHEME:-nats}://emlin.services:${SERVICES_PASSWORD:?}@nats:4222
    EMLIN_GATEWAY_URL: ${NATS_SCHEME:-nats}://emlin.gateway:${GATEWAY_PASSWORD:?}@nats:4222
    EMLIN_BOT_HOST: bot-host:7460
  env_file:
    - deploy/compose/defaults
    - {path: emlin.env, required: false, format: raw}  # Or Compose would change a password that has $ or # in it.
  volumes:
    # z labels the file for SELinux, which must not be done to /dev/null.
    - &authority "${NATS_CA:-/dev/null}:/etc/emlin/ca.crt:ro${NATS_CA:+,z}"
  tmpfs: [/tmp]
  mem_limit: 512m

x-health: &health
  test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9460/readyz')"]
  interval: 15s
  timeout: 5s
  start_period: 60s

x-service: &service
  <<: *emlin
  healthcheck: *health
  stop_grace_period: 30s
  depends_on:
    nats: {condition: service_healthy}

services:
  postgres:
    <<: *hardened
    image: postgres:17.11
    user: "999:999"
    command: [-c, max_connections=200]
    environment:
      POSTGRES_PASSWORD: ${SUPERUSER_PASSWORD:?}
      POSTGRES_INITDB_ARGS: --data-checksums
    volumes:
      - postgres:/var/lib/postgresql/data
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    shm_size: 256m
    stop_grace_period: 60s
    healthcheck:
      <<: *health
      # Over TCP, because the server that the image starts to set itself up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]

  # At every start, because the Postgres image would run a script only once, and not again if it had failed.
  owner:
    <<: *hardened
    build: {context: ., target: owner}
    user: "999:999"
    entrypoint: [psql, --no-psqlrc, --set=ON_ERROR_STOP=1, --file=/etc/emlin/owner.sql]
    command: ["postgresql://postgres@postgres:5432/postgres"]
    environment:
      PGPASSWORD: ${SUPERUSER_PASSWORD:?}
      DATABASE_PASSWORD: ${DATABASE_PASSWORD:?}
    tmpfs: [/var/lib/postgresql/data]  # The image would otherwise leave an empty volume behind.
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  migrate:
    <<: *emlin
    build: .
    command: [log, migrate]
    restart: "no"
    depends_on:
      owner: {condition: service_completed_successfully}

  nats:
    <<: *emlin
    entrypoint: [bash, /etc/nats/nats.sh]
    command: [/etc/nats/server.conf]
    ports: ["127.0.0.1:4222:4222"]
    volumes:
      - nats:/var/lib/nats
      - *authority
    tmpfs: [/tmp, "/run/nats:uid=10001,gid=10001"]
    mem_limit: 1g
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8222/healthz')"]
    depends_on:
      migrate: {condition: service_completed_successfully}

  relay: {<<: *service, command: [serve, relay]}
  gateway: {<<: *service, command: [serve, gateway]}
  forum-ingest: {<<: *service, command: [serve, forum-ingest]}
  submission-validator: {<<: *service, command: [serve, submission-validator]}
  scorer: {<<: *service, command: [serve, scorer]}
  dealer-queue: {<<: *service, command: [serve, dealer-queue]}
  replay-fitter: {<<: *service, command: [serve, replay-fitter], mem_limit: 2g}
  trial-runner: {<<: *service, command: [serve, trial-runner]}

  tournament-runner:
    <<: *service
    command: [serve, tournament-runner]
    networks: [default, bots]
    mem_limit: 1g

  # Where Quadrature's hosted bots run: with no password, and no way to Postgres, NATS or the outside.
  bot-host:
    <<: *hardened
    image: emlin:0.1.0
    pull_policy: never
    init: true
    command: [quadrature, host, --listen, "0.0.0.0:7460"]
    networks: [bots]
    tmpfs: ["/tmp:exec,size=2g"]
    mem_limit: ${BOT_HOST_MEMORY:-4g}
    pids_limit: 4096
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import socket; socket.create_connection(('0.0.0.0', 7460))"]

  rater:
    <<: *service
    command: [serve, rater]
    cpus: ${RATER_CPUS:-2}
    mem_limit: 2g

  web:
    <<: *service
    command: [serve, web]
    ports: ["127.0.0.1:8460:8460"]

networks:
  bots: {internal: true}

volumes:
  postgres:
  nats:
