# `docker compose up` serves on 127.0.0.1:8000: two replicas behind nginx.
name: evalsure

services:
  evalsure:
    build: .
    environment:
      EVALSURE_API_KEYS: ${EVALSURE_API_KEYS:-}
      EVALSURE_CORS_ORIGINS: ${EVALSURE_CORS_ORIGINS:-}
      EVALSURE_WORKERS: ${EVALSURE_WORKERS:-2}
    deploy:
      replicas: ${REPLICAS:-2}
    restart: unless-stopped
    # Time for a queued request to start, and then to reach its deadline.
    stop_grace_period: 250s
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

  nginx:
    image: nginxinc/nginx-unprivileged:stable-alpine
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    # Set EVALSURE_API_KEYS before you publish on another address.
    ports: ["${PUBLISH:-127.0.0.1:8000}:8080"]
    depends_on:
      evalsure:
        condition: service_healthy
        # nginx looks the replicas up as it starts.
        restart: true
    restart: unless-stopped
    # Compose stops nginx first, so it must finish its requests, and be given as long as they may take.
    stop_signal: SIGQUIT
    stop_grace_period: 250s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
