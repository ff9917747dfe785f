# The agent, set up by .env, with a persistent Redis:   docker compose up -d
# Everything on a devnet, with worthless money:         docker compose up devnet-agent
# Both need ZQ_API_TOKEN in .env; see docs/deploy.md.
name: zqagent

x-zqagent: &zqagent
  # No image is named, so each service tags its own: builds that run at once cannot share a tag.
  build: .
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  logging: {driver: local}

x-environment: &environment
  REDIS_URL: redis://redis:6379
  # Every address inside the container, and only the loopback outside it.
  ZQ_API_LISTEN: 0.0.0.0:8080
  ZQ_API_TOKEN: ${ZQ_API_TOKEN:?put ZQ_API_TOKEN in .env; openssl rand -hex 32 makes one}

services:
  agent:
    <<: *zqagent
    restart: unless-stopped
    env_file: .env
    environment: *environment
    ports: ["127.0.0.1:8080:8080"]
    # The agent's backup, from which it starts and enforces its stops while Redis is down.
    volumes: ["data:/data"]
    depends_on:
      redis: {condition: service_healthy}

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, --appendonly, "yes", --appendfsync, always, --maxmemory-policy, noeviction]
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

  devnet:
    <<: *zqagent
    profiles: [devnet]
    command: [devnet, --dir, /data/devnet, --step, 2s]
    tmpfs: ["/tmp:mode=1777"]
    volumes: ["devnet:/data"]
    # The devnet serves only its own loopback, so its agent shares its network.
    ports: ["127.0.0.1:8081:8080"]
    healthcheck:
      test: [CMD, /zqagent, config, --config, /data/devnet/config.yaml]
      interval: 2s
      retries: 30

  devnet-agent:
    <<: *zqagent
    profiles: [devnet]
    command: [run, --config, /data/devnet/config.yaml]
    network_mode: service:devnet
    environment:
      <<: *environment
      ZQ_STATE_DIR: /tmp
    tmpfs: ["/tmp:mode=1777"]
    volumes: ["devnet:/data:ro"]
    depends_on:
      devnet: {condition: service_healthy}
      redis: {condition: service_healthy}

volumes:
  data:
  devnet:
  redis:
