# Prometheus alerting rules for the file that `condortui snapshot -o condortui.prom` writes. See ../recipes.md.
groups:
  - name: htcondor
    rules:
      - alert: HTCondorLosesWork
        expr: condortui_pool_problems{severity="error"} > 0
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "The HTCondor pool loses or stops work. Run condortui to see the cause."
      - alert: HTCondorNeedsALook
        expr: condortui_pool_problems{severity="warning"} > 0
        for: 30m
        labels: {severity: ticket}
        annotations:
          summary: "The HTCondor pool has a problem that does little harm so far."
      - alert: HTCondorHostNotSeen
        expr: condortui_host_unseen == 1 or condortui_host_unchecked == 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: "condortui cannot read or ask {{ $labels.host }}."
      # If no host can be read, the old file stays.
      - alert: HTCondorNotWatched
        expr: time() - condortui_snapshot_timestamp_seconds > 600 or absent(condortui_snapshot_timestamp_seconds)
        for: 3m
        labels: {severity: page}
        annotations:
          summary: "condortui has written no snapshot for 10 minutes."
