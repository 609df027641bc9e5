groups:
  - name: vigild-incidents
    rules:
      # This is the page. The daemon keeps the series up for five minutes after the end, so no scrape misses
      # a short one, and looking back bridges a restart. What may change meanwhile is in annotations.
      - alert: VigildSituation
        expr: last_over_time(vigild_situation_severity[5m]) == 3
        labels: {severity: critical}
        annotations: &situation
          summary: >-
            {{- range printf "vigild_situation_info{instance=%q, situation=%q}" $labels.instance $labels.situation | query -}}
            {{ .Labels.summary }}
            {{- else -}}
            Situation {{ $labels.situation }} on {{ $labels.instance }}
            {{- end }}
          runbook: >-
            {{- range printf "vigild_situation_info{instance=%q, situation=%q}" $labels.instance $labels.situation | query -}}
            {{ .Labels.runbook }}
            {{- end }}
          link: >-
            {{- range printf "vigild_situation_info{instance=%q, situation=%q}" $labels.instance $labels.situation | query -}}
            {{ .Labels.link }}
            {{- end }}

      - alert: VigildSituation
        expr: last_over_time(vigild_situation_severity[5m]) == 2
        labels: {severity: warning}
        annotations: *situation

      # Incidents that no scrape saw open. The counter is immune to a host's wrong clock, and the
      # timestamp catches what happened before the counter's first scrape.
      - record: vigild:recent_incident
        expr: |
          group without (kind, label, feature) (
            increase(vigild_incidents_total[5m]) > 0
            or time() - last_over_time(vigild_last_alert_timestamp_seconds[5m]) < 300
          )

      # Looking back five minutes bridges a restart. The label and feature are annotations,
      # because a change of Prometheus labels would ring the pager again for the same incident.
      - alert: VigildIncident
        expr: |
          (max_over_time(vigild_incident_severity[5m]) == 3
          or ignoring (severity) vigild:recent_incident{severity="critical"})
          unless ignoring (severity) last_over_time(vigild_silenced[5m]) == 1
        labels: {severity: critical}
        annotations: &incident
          summary: &latest_alert >-
            {{ $labels.stream }} on {{ $labels.instance }}
            {{- range printf "topk(1, last_over_time(vigild_last_alert_timestamp_seconds{instance=%q, stream=%q}[5m]))"
                $labels.instance $labels.stream | query -}}
            : {{ .Labels.label }} ({{ .Labels.kind }}, main feature {{ .Labels.feature }})
            {{- end }}
          description: >-
            {{- range printf "vigild_last_alert_info{instance=%q, stream=%q}" $labels.instance $labels.stream | query -}}
            {{ .Labels.summary }}
            {{- end }}
          link: >-
            {{- range printf "vigild_last_alert_info{instance=%q, stream=%q}" $labels.instance $labels.stream | query -}}
            {{ .Labels.link }}
            {{- end }}

      - alert: VigildIncident
        expr: |
          (max_over_time(vigild_incident_severity[5m]) == 2
          or ignoring (severity) vigild:recent_incident{severity="warning"})
          unless ignoring (severity) last_over_time(vigild_silenced[5m]) == 1
        labels: {severity: warning}
        annotations: *incident

      - alert: VigildNewCategory
        expr: |
          (increase(vigild_new_categories_total[5m]) > 0
          or group without (kind, severity, label, feature) (
            time() - last_over_time(vigild_last_alert_timestamp_seconds{kind="new_category"}[5m]) < 300
          ))
          unless last_over_time(vigild_silenced[5m]) == 1
        labels: {severity: info}
        annotations: {summary: *latest_alert}

  - name: vigild-health
    rules:
      - alert: VigildDown
        expr: up{job="vigild"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "vigild on {{ $labels.instance }} does not answer. See journalctl -u vigild."

      - alert: VigildNotScraped
        expr: absent(up{job="vigild"})
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Prometheus has no target in the job vigild, so a dead daemon would go unnoticed."

      - alert: VigildOutboxStuck
        expr: max_over_time(vigild_outbox_oldest_age_seconds[2m]) > 300
        labels: {severity: critical}
        annotations:
          summary: "Alerts from {{ $labels.instance }} are not reaching the broker. See vigild status."

      - alert: VigildCannotNotify
        expr: vigild_notifications_oldest_age_seconds > 300
        labels: {severity: critical}
        annotations:
          summary: "Notifications from {{ $labels.instance }} are not reaching {{ $labels.to }}. See vigild status."

      - alert: VigildTargetDown
        expr: vigild_target_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "vigild on {{ $labels.instance }} cannot poll {{ $labels.target }}. See vigild status."

      - alert: VigildAlertsDropped
        expr: increase(vigild_overflow_total{queue="outbox", action="dropped"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The outbox on {{ $labels.instance }} is full and has dropped alerts."

      - alert: VigildCollectorDown
        expr: vigild_collector_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.collector }} on {{ $labels.instance }} is failing. See vigild status."

      - alert: VigildCollectorEmpty
        expr: vigild_collector_empty == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Collector {{ $labels.collector }} on {{ $labels.instance }} gives no samples. See vigild check."

      - alert: VigildStreamSetAside
        expr: vigild_streams_set_aside > 0
        labels: {severity: warning}
        annotations:
          summary: "vigild on {{ $labels.instance }} cannot restore a stream, and does not watch it. See vigild status."

      - alert: VigildCannotSave
        expr: vigild_state_writable == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "vigild on {{ $labels.instance }} cannot save what it learns. Check the disk."

      - alert: VigildBadSettings
        expr: vigild_settings_ok == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "vigild on {{ $labels.instance }} refused its new settings, and would not start with them."
