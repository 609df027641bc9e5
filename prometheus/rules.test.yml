# Run with: promtool test rules prometheus/rules.test.yml
rule_files: [rules.yml]
evaluation_interval: 1m

tests:
  - name: a situation is one unbroken page across a restart, until the daemon ends it
    interval: 1m
    input_series:
      - {series: 'vigild_situation_severity{instance="hub", situation="7"}', values: _x10 3x9 stale _ 3x9 0x4}
      - series: >-
          vigild_situation_info{instance="hub", situation="7", cause="sw1", summary="All of sw1 went silent.",
          runbook="Call the site.", link="http://hub:9753/#stream=sw1"}
        values: _x10 1x9 stale _ 1x14
    alert_rule_test:
      - {eval_time: 9m, alertname: VigildSituation}
      - eval_time: 10m
        alertname: VigildSituation
        exp_alerts:
          - exp_labels: &seventh {instance: hub, situation: "7", severity: critical}
            exp_annotations:
              {summary: All of sw1 went silent., runbook: Call the site., link: "http://hub:9753/#stream=sw1"}
      - eval_time: 21m
        alertname: VigildSituation
        exp_alerts:
          - {exp_labels: *seventh, exp_annotations: {summary: Situation 7 on hub, runbook: "", link: ""}}
      - {eval_time: 32m, alertname: VigildSituation}

  - name: notifications that are stuck page, and a dead target warns
    interval: 1m
    input_series:
      - {series: 'vigild_notifications_oldest_age_seconds{to="ops"}', values: 0+60x10}
      - {series: 'vigild_target_up{target="switches/sw1"}', values: 0x10}
    promql_expr_test:
      - eval_time: 6m
        expr: count by (alertname, severity) (ALERTS{alertstate="firing", alertname!="VigildNotScraped"})
        exp_samples:
          - {labels: '{alertname="VigildCannotNotify", severity="critical"}', value: 1}
          - {labels: '{alertname="VigildTargetDown", severity="warning"}', value: 1}

  - name: the very first new category fires, then clears
    interval: 1m
    input_series:
      - {series: 'vigild_new_categories_total{instance="web1", stream="host"}', values: 0x9 1x20}
      - series: &first_alert >-
          vigild_last_alert_timestamp_seconds{instance="web1", stream="host",
          kind="new_category", severity="warning", label="unknown", feature="tcp_opens"}
        values: _x10 590x20
    alert_rule_test:
      - {eval_time: 9m, alertname: VigildNewCategory}
      - &new_category
        eval_time: 10m
        alertname: VigildNewCategory
        exp_alerts:
          - exp_labels: {instance: web1, stream: host, severity: info}
            exp_annotations: &unknown {summary: "host on web1: unknown (new_category, main feature tcp_opens)"}
      - {eval_time: 16m, alertname: VigildNewCategory}

  - name: a new category from before the first scrape fires, and novelty of a warning does not page
    interval: 1m
    input_series:
      - {series: 'vigild_new_categories_total{instance="web1", stream="host"}', values: _x10 1x20}
      - {series: *first_alert, values: _x10 590x20}
    alert_rule_test:
      - *new_category
      - eval_time: 10m
        alertname: VigildIncident
        exp_alerts:
          - {exp_labels: {instance: web1, stream: host, severity: warning}, exp_annotations: {<<: *unknown, description: "", link: ""}}

  - name: an incident shorter than the scrape interval pages, even if the host's clock is an hour slow
    interval: 1m
    input_series:
      - {series: &severity 'vigild_incident_severity{instance="web1", stream="host"}', values: 0x30}
      - series: &critical vigild_incidents_total{instance="web1", stream="host", severity="critical"}
        values: 0x9 1x20
      - series: &fault >-
          vigild_last_alert_timestamp_seconds{instance="web1", stream="host",
          kind="known_fault", severity="critical", label="packet loss", feature="tcp_retransmits"}
        values: _x10 -3010x20
    alert_rule_test:
      - {eval_time: 9m, alertname: VigildIncident}
      - &pages
        eval_time: 10m
        alertname: VigildIncident
        exp_alerts:
          - exp_labels: {instance: web1, stream: host, severity: critical}
            exp_annotations:
              summary: "host on web1: packet loss (known_fault, main feature tcp_retransmits)"
              description: ""
              link: ""
      - {eval_time: 16m, alertname: VigildIncident}

  - name: a long incident is one unbroken alert, across a restart
    interval: 1m
    input_series:
      - {series: *severity, values: 0x9 3x19 stale _ 3x10 0x20}
      - {series: *critical, values: 0x9 1x19 stale _ 0x30}
      - {series: *fault, values: _x10 590x19 stale _ 590x30}
    alert_rule_test:
      - *pages
      - {<<: *pages, eval_time: 31m}
      - {<<: *pages, eval_time: 40m}
      - {eval_time: 50m, alertname: VigildIncident}

  - name: a silence stops the page, across a restart too, and its end brings it back
    interval: 1m
    input_series:
      - {series: *severity, values: 0x9 3x9 stale _ 3x20}
      - {series: *critical, values: 0x9 1x9 stale _ 0x20}
      - {series: *fault, values: _x10 590x9 stale _ 590x20}
      - {series: 'vigild_silenced{instance="web1", stream="host"}', values: 0x10 1x8 stale _ 1x7 0x10}
    alert_rule_test:
      - *pages
      - {eval_time: 11m, alertname: VigildIncident}
      - {eval_time: 21m, alertname: VigildIncident}
      - {eval_time: 28m, alertname: VigildIncident}
      - {<<: *pages, eval_time: 31m}

  - name: a restart fires nothing
    interval: 1m
    input_series:
      - {series: 'up{job="vigild", instance="web1"}', values: 1x9 0 1x10}
      - {series: 'vigild_new_categories_total{instance="web1", stream="host"}', values: 7x9 stale 0x10}
      - {series: *severity, values: 0x9 stale 0x10}
      - {series: *critical, values: 2x9 stale 0x10}
      - {series: *fault, values: -3600x9 stale -3600x10}
    promql_expr_test:
      - {eval_time: 20m, expr: 'count_over_time(ALERTS{alertstate="firing"}[20m])'}

  - name: a dead daemon pages
    interval: 1m
    input_series:
      - {series: 'up{job="vigild", instance="web1"}', values: 1x9 0x10}
    alert_rule_test:
      - eval_time: 12m
        alertname: VigildDown
        exp_alerts:
          - exp_labels: {job: vigild, instance: web1, severity: critical}
            exp_annotations: {summary: vigild on web1 does not answer. See journalctl -u vigild.}

  - name: a stuck outbox pages until it drains
    interval: 1m
    input_series:
      - {series: 'vigild_outbox_oldest_age_seconds{instance="web1"}', values: 0+60x10 0x10}
    alert_rule_test:
      - {eval_time: 4m, alertname: VigildOutboxStuck}
      - eval_time: 6m
        alertname: VigildOutboxStuck
        exp_alerts:
          - exp_labels: {instance: web1, severity: critical}
            exp_annotations: {summary: Alerts from web1 are not reaching the broker. See vigild status.}
      - {eval_time: 15m, alertname: VigildOutboxStuck}

  - name: lesser troubles warn
    interval: 1m
    input_series:
      - {series: vigild_collector_up, values: 0x10}
      - {series: vigild_collector_empty, values: 1x70}
      - {series: vigild_streams_set_aside, values: 1x10}
      - {series: vigild_state_writable, values: 0x10}
      - {series: vigild_settings_ok, values: 0x10}
      - {series: 'vigild_overflow_total{queue="outbox", action="dropped"}', values: 0+1x10}
    promql_expr_test:
      - eval_time: 10m
        expr: count by (alertname) (ALERTS{alertstate="firing", severity="warning"})
        exp_samples:
          - {labels: '{alertname="VigildAlertsDropped"}', value: 1}
          - {labels: '{alertname="VigildBadSettings"}', value: 1}
          - {labels: '{alertname="VigildCannotSave"}', value: 1}
          - {labels: '{alertname="VigildCollectorDown"}', value: 1}
          - {labels: '{alertname="VigildNotScraped"}', value: 1}
          - {labels: '{alertname="VigildStreamSetAside"}', value: 1}
      - eval_time: 65m
        expr: count(ALERTS{alertstate="firing", alertname="VigildCollectorEmpty"})
        exp_samples: [{labels: "{}", value: 1}]
