groups:
  - name: passerby
    rules:
      - alert: PasserbyDown
        expr: up{job="passerby"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The server does not answer, or the key for its metrics was refused."
      - alert: PasserbyBusAway
        expr: up{job="passerby"} == 1 unless on (instance) passerby_bus_waiting
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The server cannot reach Redis. Reports wait in the workers, within a bound."
      - alert: PasserbyTaskFailing
        expr: passerby_task_failing == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.task }} is failing; /readyz says why. Look at the disk first."
      - alert: PasserbyReportsLost
        expr: increase(passerby_camera_lost_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Camera {{ $labels.camera }} has lost reports, to a long outage or a lost lease."
      - alert: PasserbyFallingBehind
        expr: passerby_bus_waiting > 2000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Reports come faster than the server takes them, so identities are late."
      - alert: PasserbyDeadLetters
        expr: passerby_bus_dead_letters > (passerby_bus_dead_letters offset 10m or 0 * passerby_bus_dead_letters)
        labels: {severity: warning}
        annotations:
          summary: "Reports were refused; the server's log says why."
      - alert: PasserbyCameraDown
        expr: passerby_camera_up == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} is down; its last_error says why."
      - alert: PasserbyCameraFlapping
        expr: increase(passerby_camera_reconnects_total[15m]) > 5
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} keeps breaking off."
      - alert: PasserbyWorkerOverloaded
        expr: rate(passerby_camera_shed_total[5m]) > 0.5 or passerby_camera_lag_seconds > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Camera {{ $labels.camera }} sheds work or lags. Add a worker, or lower detections_per_s."
      - alert: PasserbyClockSkew
        expr: abs(passerby_camera_clock_skew_seconds) > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The worker of camera {{ $labels.camera }} has a wrong clock. Run NTP."
      - alert: PasserbyDiskBudget
        expr: passerby_gallery_bytes / passerby_gallery_budget_bytes > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The gallery is near its disk budget, past which sightings expire early."
      - alert: PasserbyWebhookFailing
        expr: passerby_webhook_failing == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Webhook {{ $labels.webhook }} takes no events. They wait until they expire."
