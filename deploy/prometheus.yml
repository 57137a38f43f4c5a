# passerby.key holds a viewer's key, and nothing else.
rule_files: [alerts.yml]
scrape_configs:
  - job_name: passerby
    scrape_interval: 15s
    authorization: {credentials_file: passerby.key}
    static_configs:
      - targets: ["127.0.0.1:8000"]
