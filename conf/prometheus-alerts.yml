# Prometheus alert rules for Millrace agents. docs/monitoring.md shows how to load them.
groups:
  - name: millrace
    rules:
      - alert: MillraceDown
        expr: up{job="millrace"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The agent at {{ $labels.instance }} does not answer."

      - alert: MillraceStuck
        expr: |
          millrace_source_stuck == 1
            or millrace_channel_stuck == 1
            or (millrace_sink_stuck == 1 unless millrace_sink_standby == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} is stuck. http://{{ $labels.instance }}/health says why."

      - alert: MillraceSinkFailedOver
        expr: millrace_sink_stuck == 1 and millrace_sink_standby == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Sink {{ $labels.name }} has failed, and another sink of its group does the work."

      - alert: MillraceSinkDegraded
        expr: millrace_sink_degraded == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Sink {{ $labels.name }} may repeat events. The agent's page says why."

      # An agent may find a loss as it starts, before the first scrape. The counter is then new, and increase() misses it.
      - alert: MillraceEventsLost
        expr: |
          increase(millrace_source_event_lost_total[1h]) > 0
            or increase(millrace_channel_event_lost_total[1h]) > 0
            or (millrace_source_event_lost_total > 0 unless millrace_source_event_lost_total offset 1h)
            or (millrace_channel_event_lost_total > 0 unless millrace_channel_event_lost_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} found that events were deleted or damaged. The agent's log names them."

      - alert: MillraceFilesLost
        expr: |
          increase(millrace_source_lost_file_total[1h]) > 0
            or increase(millrace_sink_lost_file_total[1h]) > 0
            or (millrace_source_lost_file_total > 0 unless millrace_source_lost_file_total offset 1h)
            or (millrace_sink_lost_file_total > 0 unless millrace_sink_lost_file_total offset 1h)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.name }} found that files were deleted or truncated. The agent's log names them."

      - alert: MillraceEventsUnrouted
        expr: increase(millrace_source_event_unrouted_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.name }} drops events that match no route. Set selector.default to keep them."

      - alert: MillraceOptionalChannelSkips
        expr: increase(millrace_source_optional_channel_skip_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "An optional channel of source {{ $labels.name }} is full, and misses events."

      - alert: MillraceDeadLettersWaiting
        expr: millrace_dead_letters_waiting > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} has {{ $value }} dead letters. The agent's page has the reasons."

      - alert: MillraceChannelFilling
        expr: millrace_channel_capacity_used / millrace_channel_capacity > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Channel {{ $labels.name }} is more than 80% full. Its sinks are slower than its sources."

      # Parquet and Iceberg sinks commit only when their files roll. Keep this limit above the longest roll interval.
      - alert: MillraceEventsDelayed
        expr: millrace_channel_oldest_event_age_seconds > 30 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An event has waited in channel {{ $labels.name }} for {{ $value | humanizeDuration }}."

      - alert: MillraceSourceFallingBehind
        expr: |
          (millrace_source_lag_events > 10000 and deriv(millrace_source_lag_events[15m]) > 0)
            or (millrace_source_lag_bytes > 10e6 and deriv(millrace_source_lag_bytes[15m]) > 0)
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Source {{ $labels.name }} keeps falling behind. Retention or rotation may overtake it."

      - alert: MillraceReloadRefused
        expr: millrace_config_reload_failed == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Agent {{ $labels.agent }} refused its new config and runs the old one. Its page says why."
