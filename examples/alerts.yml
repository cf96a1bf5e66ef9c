# Prometheus alert rules, for five ways in which batch clusters fail quietly. They expect the
# controller's /metrics to be scraped as the job "troupe"; see docs/metrics.md.
groups:
  - name: troupe
    rules:
      - alert: TroupeUnreachable
        expr: up{job="troupe"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The controller is down or the token has expired, so no other alert can fire.

      # A job is placed at once, but takes minutes to start.
      - alert: TroupeJobSlowToStart
        expr: troupe_longest_start_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A job has been starting for minutes. See `troupe jobs --state starting`.

      # The controller's idea of a node is not the truth, and jobs wait for it.
      - alert: TroupeJobsAwaitBoot
        expr: troupe_jobs{reason="node_booting"} > 0 and ignoring(state, reason) increase(troupe_start_seconds_count[15m]) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Jobs wait for nodes to boot, and none has started. See `troupe nodes`.
      - alert: TroupeStaleConfiguration
        expr: troupe_nodes_with_stale_config > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A node lacks the configuration in force. See `troupe nodes --json`.
      - alert: TroupeNodeWarnings
        expr: troupe_nodes_with_warnings > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: A node has a warning, as of less memory than declared. See `troupe nodes`.

      # A cloud node stays off while jobs need it.
      - alert: TroupeBootsFail
        expr: troupe_nodes_failing_to_boot > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A node has not booted since its boot failed. See `troupe nodes`.

      # Jobs die with their nodes.
      - alert: TroupeNodeSilent
        expr: troupe_nodes_silent > 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: A node that should be up does not respond. See `troupe nodes`.
      - alert: TroupeAttemptsLost
        expr: increase(troupe_attempts_ended_total{state="lost"}[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Running jobs were lost with their nodes. See `troupe nodes`.

      # One node fails every job that it is sent.
      - alert: TroupeNodeFaults
        expr: increase(troupe_node_faults_total[15m]) >= 3
        labels: {severity: warning}
        annotations:
          summary: Nodes keep failing jobs. See `troupe nodes`.
      - alert: TroupeNodeQuarantined
        expr: troupe_nodes_by_health{health="quarantined"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A node stays in quarantine. See `troupe nodes`.
