apiVersion: 1
datasources:
  - name: Prometheus for vigild
    uid: vigild-prometheus
    type: prometheus
    access: proxy
    url: http://127.0.0.1:9090
    jsonData:
      timeInterval: 60s # The longest scrape interval that vigild's rules allow.
