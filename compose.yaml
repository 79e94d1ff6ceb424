# One server on port 8000. docs/deploying.md lists the settings.
services:
  passo:
    build: .
    ports: ["${PASSO_HOST:+${PASSO_HOST}:}${PORT:-${PASSO_PORT:-8000}}:8000"]
    environment:
      # PASSO_HOST and PASSO_PORT choose the published address. These override `.env` inside the container.
      PASSO_HOST: 0.0.0.0
      PASSO_PORT: 8000
      PASSO_TITLE: ${PASSO_TITLE:-}
      PASSO_LANGUAGE: ${PASSO_LANGUAGE:-}
      PASSO_LESSONS: ${PASSO_LESSONS:-}
      PASSO_ROOT_PATH: ${PASSO_ROOT_PATH:-}
      PASSO_WORKERS: ${PASSO_WORKERS:-}
    env_file: [{ path: .env, required: false }]
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: { nofile: 65536 }
    restart: unless-stopped
