# The guard, for another machine than the agent's. See docs/guard.md.
#
#   docker compose up -d
#
# It needs three things beside this file:
#   settings/         the agent's config.yaml, and its strategy's file if it has one
#   guard-key.json    from zqagent key new guard-key.json, readable by user 65532
#   .env              RPC_URL, ZQ_GUARD_KEYSTORE_PASSWORD, ZQ_API_TOKEN and, if it can be reached, the agent's REDIS_URL
name: zqagent-guard

services:
  guard:
    build: ../..
    command: [guard, --config, /etc/zqagent/config.yaml]
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 20s
    logging: {driver: local}
    env_file: .env
    environment:
      ZQ_GUARD_KEYSTORE_FILE: /run/secrets/guard-key
      ZQ_GUARD_DIR: /data
      # Every address inside the container, and only the loopback outside it.
      ZQ_API_LISTEN: 0.0.0.0:8080
      ZQ_API_TOKEN: ${ZQ_API_TOKEN:?put ZQ_API_TOKEN in .env; openssl rand -hex 32 makes one}
    ports: ["127.0.0.1:8082:8080"]
    secrets: [guard-key]
    volumes: ["./settings:/etc/zqagent:ro", "data:/data"]

secrets:
  guard-key: {file: ./guard-key.json}

volumes:
  data:
