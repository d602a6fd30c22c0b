# POSTGRES_PASSWORD comes from deploy/.env, and further settings from deploy/caseledger.env.
name: caseledger

x-caseledger: &caseledger
  image: caseledger:local
  pull_policy: never
  env_file:
    - path: caseledger.env
      required: false
  environment:
    CASELEDGER_DATABASE_URL: postgresql://caseledger@postgres/caseledger
    CASELEDGER_METRICS_ADDRESS: 0.0.0.0:9464
    PGPASSWORD: ${POSTGRES_PASSWORD:?write POSTGRES_PASSWORD=... to deploy/.env}
  volumes:
    # The signing key, checkpoints and the journal of erasures are not in PostgreSQL.
    - home:/var/lib/caseledger
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  stop_grace_period: 40s

services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: caseledger
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?write POSTGRES_PASSWORD=... to deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new database listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, caseledger]
      interval: 2s
      retries: 30
    restart: unless-stopped

  migrate:
    <<: *caseledger
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        EXTRAS: ${EXTRAS:-}
    command: [migrate]
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *caseledger
    command: [serve, --host, 0.0.0.0, --no-worker]
    ports:
      - 127.0.0.1:${PORT:-8000}:8000
    depends_on:
      migrate:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 10s
      timeout: 8s
      start_period: 60s
    restart: unless-stopped

  worker:
    <<: *caseledger
    command: [worker]
    depends_on:
      migrate:
        condition: service_completed_successfully
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]
      interval: 10s
      timeout: 8s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
  home:
