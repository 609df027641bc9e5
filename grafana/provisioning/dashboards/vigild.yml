apiVersion: 1
providers:
  - name: vigild
    folder: vigild
    type: file
    options:
      path: /var/lib/grafana/dashboards/vigild
