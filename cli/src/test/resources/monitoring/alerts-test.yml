# Unit tests of the alert rules, for `promtool test rules`. Each series has one value a minute.
rule_files: [../../../../../conf/prometheus-alerts.yml]
evaluation_interval: 1m
tests:
  - name: a healthy agent raises nothing, also through short troubles and a restart
    interval: 1m
    input_series:
      - {series: 'up{job="millrace"}', values: 1 0 1x60}
      - {series: 'millrace_sink_stuck{name="k1"}', values: 0 1 1 1 0x60}
      - {series: 'millrace_sink_stuck{name="k2"}', values: 0x60}
      - {series: 'millrace_sink_standby{name="k2"}', values: 1x60}
      - {series: 'millrace_channel_capacity_used{name="c1"}', values: 100x5 10x55}
      - {series: 'millrace_channel_capacity{name="c1"}', values: 100x60}
      - {series: 'millrace_channel_oldest_event_age_seconds{name="c1"}', values: 600x60}
      - {series: 'millrace_source_lag_events{name="r1"}', values: 9000000-1000x60}
      - {series: 'millrace_source_lag_bytes{name="r2"}', values: 0+100x60}
      - {series: 'millrace_source_event_lost_total{name="r1"}', values: 0 _ 0x60}
      - {series: 'millrace_source_event_unrouted_total{name="r1"}', values: 0x60}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: each lasting trouble raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="millrace"}', values: 0x40}
      - {series: 'millrace_source_stuck{name="r1"}', values: 1x40}
      - {series: 'millrace_channel_stuck{name="c1"}', values: 1x40}
      - {series: 'millrace_sink_stuck{name="alone"}', values: 1x40}
      - {series: 'millrace_sink_stuck{name="replaced"}', values: 1x40}
      - {series: 'millrace_sink_standby{name="replaced"}', values: 1x40}
      - {series: 'millrace_sink_stuck{name="last"}', values: 1x40}
      - {series: 'millrace_sink_standby{name="last"}', values: 0x40}
      - {series: 'millrace_sink_degraded{name="k1"}', values: 1x40}
      - {series: 'millrace_source_event_unrouted_total{name="r1"}', values: 0+1x40}
      - {series: 'millrace_source_optional_channel_skip_total{name="r1"}', values: 0+1x40}
      - {series: 'millrace_dead_letters_waiting{name="k1"}', values: 3x40}
      - {series: 'millrace_channel_capacity_used{name="c1"}', values: 81x40}
      - {series: 'millrace_channel_capacity{name="c1"}', values: 100x40}
      - {series: 'millrace_channel_oldest_event_age_seconds{name="c1"}', values: 0+60x40}
      - {series: 'millrace_source_lag_events{name="kafka"}', values: 20000+100x40}
      - {series: 'millrace_source_lag_bytes{name="tail"}', values: 20000000+100x40}
      - {series: millrace_config_reload_failed, values: 1x40}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="MillraceDown"}', value: 1}
          - {labels: '{alertname="MillraceStuck", name="r1"}', value: 1}
          - {labels: '{alertname="MillraceStuck", name="c1"}', value: 1}
          - {labels: '{alertname="MillraceStuck", name="alone"}', value: 1}
          - {labels: '{alertname="MillraceStuck", name="last"}', value: 1}
          - {labels: '{alertname="MillraceSinkFailedOver", name="replaced"}', value: 1}
          - {labels: '{alertname="MillraceSinkDegraded", name="k1"}', value: 1}
          - {labels: '{alertname="MillraceEventsUnrouted", name="r1"}', value: 1}
          - {labels: '{alertname="MillraceOptionalChannelSkips", name="r1"}', value: 1}
          - {labels: '{alertname="MillraceDeadLettersWaiting", name="k1"}', value: 1}
          - {labels: '{alertname="MillraceChannelFilling", name="c1"}', value: 1}
          - {labels: '{alertname="MillraceEventsDelayed", name="c1"}', value: 1}
          - {labels: '{alertname="MillraceSourceFallingBehind", name="kafka"}', value: 1}
          - {labels: '{alertname="MillraceSourceFallingBehind", name="tail"}', value: 1}
          - {labels: '{alertname="MillraceReloadRefused"}', value: 1}
    alert_rule_test:
      - alertname: MillraceEventsDelayed
        eval_time: 40m
        exp_alerts:
          - exp_labels: {name: c1, severity: warning}
            exp_annotations: {summary: An event has waited in channel c1 for 40m 0s.}

  - name: a loss alerts for an hour, even if it came before the first scrape
    interval: 1m
    input_series:
      - {series: 'millrace_source_event_lost_total{name="running"}', values: 0x70 5x80}
      - {series: 'millrace_channel_event_lost_total{name="new"}', values: _x70 5x80}
      - {series: 'millrace_source_lost_file_total{name="running"}', values: 0x70 1x80}
      - {series: 'millrace_sink_lost_file_total{name="new"}', values: _x70 1x80}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples:
          - {labels: '{alertname="MillraceEventsLost", name="running"}', value: 1}
          - {labels: '{alertname="MillraceEventsLost", name="new"}', value: 1}
          - {labels: '{alertname="MillraceFilesLost", name="running"}', value: 1}
          - {labels: '{alertname="MillraceFilesLost", name="new"}', value: 1}
      - {expr: ALERTS, eval_time: 140m, exp_samples: []}
