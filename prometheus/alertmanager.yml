route:
  receiver: quiet
  # Not by instance, so that one upheaval on many hosts is one page.
  group_by: [alertname]
  group_wait: 30s
  routes:
    - matchers: [alertname="VigildIncident"] # Its situation pages for it.
      receiver: quiet
    - matchers: [severity="critical"]
      receiver: pager

receivers:
  - name: quiet # Warnings show in Alertmanager and Grafana, and wake nobody.
  - name: pager
    # Add your pager here, such as pagerduty_configs, email_configs or webhook_configs.
