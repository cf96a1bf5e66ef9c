# For `promtool test rules`: each alert keeps quiet at first, and then fires.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="troupe"}', values: 1x9 0x20}
    alert_rule_test:
      - {alertname: TroupeUnreachable, eval_time: 11m}
      - alertname: TroupeUnreachable
        eval_time: 13m
        exp_alerts:
          - exp_labels: {severity: critical, job: troupe}
            exp_annotations:
              summary: The controller is down or the token has expired, so no other alert can fire.
  - interval: 1m
    input_series:
      - {series: 'troupe_longest_start_seconds', values: 0 30 0 0+60x20}
    alert_rule_test:
      - {alertname: TroupeJobSlowToStart, eval_time: 4m}
      - alertname: TroupeJobSlowToStart
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A job has been starting for minutes. See `troupe jobs --state starting`.
  - interval: 1m
    input_series:
      - {series: 'troupe_jobs{state="pending",reason="node_booting"}', values: 2x70}
      - {series: 'troupe_start_seconds_count', values: 0+1x30 30x40}
    alert_rule_test:
      - {alertname: TroupeJobsAwaitBoot, eval_time: 40m}
      - alertname: TroupeJobsAwaitBoot
        eval_time: 65m
        exp_alerts:
          - exp_labels: {severity: warning, state: pending, reason: node_booting}
            exp_annotations:
              summary: Jobs wait for nodes to boot, and none has started. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_nodes_with_stale_config', values: 0 1 0x7 1x20}
    alert_rule_test:
      - {alertname: TroupeStaleConfiguration, eval_time: 12m}
      - alertname: TroupeStaleConfiguration
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A node lacks the configuration in force. See `troupe nodes --json`.
  - interval: 1m
    input_series:
      - {series: 'troupe_nodes_with_warnings', values: 0 1x30}
    alert_rule_test:
      - {alertname: TroupeNodeWarnings, eval_time: 10m}
      - alertname: TroupeNodeWarnings
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: A node has a warning, as of less memory than declared. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_nodes_failing_to_boot', values: 1x5 0x5 1x30}
    alert_rule_test:
      - {alertname: TroupeBootsFail, eval_time: 20m}
      - alertname: TroupeBootsFail
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A node has not booted since its boot failed. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_nodes_silent', values: 0 1 0 0 1x10}
    alert_rule_test:
      - {alertname: TroupeNodeSilent, eval_time: 5m}
      - alertname: TroupeNodeSilent
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A node that should be up does not respond. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_attempts_ended_total{state="lost"}', values: 0x9 1x20}
      - {series: 'troupe_attempts_ended_total{state="failed"}', values: 0+5x30}
    alert_rule_test:
      - {alertname: TroupeAttemptsLost, eval_time: 9m}
      - alertname: TroupeAttemptsLost
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, state: lost}
            exp_annotations:
              summary: Running jobs were lost with their nodes. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_node_faults_total', values: 0x19 1x4 2+1x10}
    alert_rule_test:
      - {alertname: TroupeNodeFaults, eval_time: 23m}
      - alertname: TroupeNodeFaults
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Nodes keep failing jobs. See `troupe nodes`.
  - interval: 1m
    input_series:
      - {series: 'troupe_nodes_by_health{health="quarantined"}', values: 0 1x20}
      - {series: 'troupe_nodes_by_health{health="ok"}', values: 8 7x20}
    alert_rule_test:
      - {alertname: TroupeNodeQuarantined, eval_time: 4m}
      - alertname: TroupeNodeQuarantined
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, health: quarantined}
            exp_annotations:
              summary: A node stays in quarantine. See `troupe nodes`.
