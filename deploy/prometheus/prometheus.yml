# Scrapes an agent on this machine. The rules expect the job to be named zqagent.
global:
  scrape_interval: 30s
  evaluation_interval: 30s
rule_files:
  - alerts.yml
scrape_configs:
  - job_name: zqagent
    static_configs:
      - targets: ["127.0.0.1:8080"]
    # With api.token set:
    # authorization:
    #   credentials_file: /run/secrets/zqagent/api-token
