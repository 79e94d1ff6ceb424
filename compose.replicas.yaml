# Several servers behind nginx, at http://localhost:8000/passo/
services:
  passo:
    extends: { file: compose.yaml, service: passo }
    ports: !reset []
    environment:
      PASSO_ROOT_PATH: /passo
      PASSO_WORKERS: ${PASSO_WORKERS:-1} # the replicas share this host's cores
    deploy:
      replicas: ${REPLICAS:-2}
  nginx:
    image: nginxinc/nginx-unprivileged:1.28-alpine
    ports: ["${PASSO_HOST:+${PASSO_HOST}:}${PORT:-${PASSO_PORT:-8000}}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    depends_on:
      passo: { condition: service_healthy, restart: true }
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits: { nofile: 65536 }
    restart: unless-stopped
