# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules", which stat_tool.py runs. Each test has a device that must raise its
# alert, and others that must not.
rule_files:
  - ../../../bnxt_re-stat/alerts.yml
evaluation_interval: 1m

tests:
  - name: each kind of loss, but neither a stray one nor a driver that was loaded anew
    interval: 1m
    input_series:
      - {series: 'bnxt_re_to_retransmits_total{device="timeouts"}', values: 0x9 200x10}
      - {series: 'bnxt_re_seq_err_naks_rcvd_total{device="timeouts"}', values: 0x20}
      - {series: 'bnxt_re_missing_resp_total{device="timeouts"}', values: 0x20}
      - {series: 'bnxt_re_to_retransmits_total{device="gaps"}', values: 0x20}
      - {series: 'bnxt_re_seq_err_naks_rcvd_total{device="gaps"}', values: 0x9 200x10}
      - {series: 'bnxt_re_missing_resp_total{device="gaps"}', values: 0x20}
      - {series: 'bnxt_re_to_retransmits_total{device="reads"}', values: 0x20}
      - {series: 'bnxt_re_seq_err_naks_rcvd_total{device="reads"}', values: 0x20}
      - {series: 'bnxt_re_missing_resp_total{device="reads"}', values: 0x9 200x10}
      - {series: 'bnxt_re_to_retransmits_total{device="fine"}', values: 900x9 0x10}
      - {series: 'bnxt_re_seq_err_naks_rcvd_total{device="fine"}', values: 0x9 2x10}
      - {series: 'bnxt_re_missing_resp_total{device="fine"}', values: 0x20}
    promql_expr_test:
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 11m
        exp_samples:
          - {labels: '{alertname="BnxtRePacketLoss", device="timeouts"}', value: 1}
          - {labels: '{alertname="BnxtRePacketLoss", device="gaps"}', value: 1}
          - {labels: '{alertname="BnxtRePacketLoss", device="reads"}', value: 1}
      - {expr: ALERTS, eval_time: 20m, exp_samples: []}

  - name: RNR and congestion that last, but not a burst or a small share
    interval: 1m
    input_series:
      - {series: 'bnxt_re_rnr_naks_rcvd_total{device="starved"}', values: 0+600x30}
      - {series: 'bnxt_re_rnr_naks_rcvd_total{device="burst"}', values: 0x22 9000x8}
      - {series: 'bnxt_re_rx_cnp_pkts_total{device="congested"}', values: 0+6000x30}
      - {series: 'bnxt_re_tx_pkts_total{device="congested"}', values: 0+60000x30}
      - {series: 'bnxt_re_rx_cnp_pkts_total{device="busy"}', values: 0+6000x30}
      - {series: 'bnxt_re_tx_pkts_total{device="busy"}', values: 0+60000000x30}
      - {series: 'bnxt_re_rx_cnp_pkts_total{device="idle"}', values: 0+6x30}
      - {series: 'bnxt_re_tx_pkts_total{device="idle"}', values: 0+6x30}
    promql_expr_test:
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="BnxtReReceiverNotReady", device="starved"}', value: 1}
          - {labels: '{alertname="BnxtReCongestion", device="congested"}', value: 1}

  - name: a reset, in which the device misses a scrape
    interval: 1m
    input_series:
      - {series: 'bnxt_re_restarts_total{instance="a", device="reset"}', values: 0x9 stale 1x30}
      - {series: 'bnxt_re_restarts_total{instance="a", device="long_ago"}', values: 3x40}
    alert_rule_test:
      - eval_time: 12m
        alertname: BnxtReReset
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, device: reset}
            exp_annotations:
              summary: reset on a was reset
              description: >-
                restarts has grown, so every connection of the device was lost. The kernel's log
                and "devlink health" tell why.
      - {eval_time: 30m, alertname: BnxtReReset, exp_alerts: []}

  - name: a PF that stays away, but not a VF, a renamed device or a host that is down
    interval: 1m
    input_series:
      - {series: 'bnxt_re_devices{instance="a"}', values: 3x9 1x20}
      - series: bnxt_re_device_info{instance="a", device="lost", pci="1", function="pf"}
        values: 1x9 stale
      - series: bnxt_re_device_info{instance="a", device="vf", pci="2", function="vf"}
        values: 1x9 stale
      - series: bnxt_re_device_info{instance="a", device="old", pci="3", function="pf"}
        values: 1x9 stale
      - series: bnxt_re_device_info{instance="a", device="new", pci="3", function="pf"}
        values: _x10 1x20
      - {series: 'bnxt_re_devices{instance="down"}', values: 1x9 stale}
      - series: bnxt_re_device_info{instance="down", device="any", pci="1", function="pf"}
        values: 1x9 stale
    promql_expr_test:
      - expr: count by (alertname, device) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="BnxtReDeviceGone", device="lost"}', value: 1}

  - name: a file of ours that is no longer written
    interval: 1m
    input_series:
      - {series: 'node_textfile_mtime_seconds{instance="a", file="/x/bnxt_re.prom"}', values: 0x10}
      - {series: 'node_textfile_mtime_seconds{instance="b", file="/x/other.prom"}', values: 0x10}
      - {series: 'node_textfile_mtime_seconds{instance="c", file="bnxt_re.prom"}', values: 0+60x10}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="BnxtReStaleCounters", instance="a"}', value: 1}
