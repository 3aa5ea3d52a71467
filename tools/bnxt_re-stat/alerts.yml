# SPDX-License-Identifier: GPL-2.0
# Prometheus's alerting rules for the metrics of "bnxt_re-stat --prometheus". The thresholds are
# starting points for a lossless fabric: copy the file, and fit them to yours.
groups:
  - name: bnxt_re
    rules:
      - alert: BnxtRePacketLoss
        expr: >-
          increase(bnxt_re_to_retransmits_total[5m])
          + increase(bnxt_re_seq_err_naks_rcvd_total[5m])
          + increase(bnxt_re_missing_resp_total[5m]) > 10
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} retransmits lost packets"
          description: >-
            to_retransmits, seq_err_naks_rcvd or missing_resp is growing. "bnxt_re-stat --qps"
            names the process and its peer. Check that PFC covers RoCE's priority on every hop.

      - alert: BnxtReReceiverNotReady
        expr: rate(bnxt_re_rnr_naks_rcvd_total[5m]) > 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} waits for a peer's receives"
          description: >-
            rnr_naks_rcvd is growing, as a peer's application posts receives too slowly.
            "bnxt_re-stat --qps" names the peer, where rx_out_of_buffer grows.

      # A few notifications are congestion control at work. This is one for every 100 packets, and
      # at least 10 a second.
      - alert: BnxtReCongestion
        expr: >-
          rate(bnxt_re_rx_cnp_pkts_total[5m]) > 10
          and rate(bnxt_re_rx_cnp_pkts_total[5m]) > rate(bnxt_re_tx_pkts_total[5m]) / 100
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is slowed by congestion"
          description: rx_cnp_pkts is growing. Look for many senders to one receiver.

      - alert: BnxtReReset
        expr: increase(bnxt_re_restarts_total[15m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} was reset"
          description: >-
            restarts has grown, so every connection of the device was lost. The kernel's log and
            "devlink health" tell why.

      # A device that never comes back counts no restart. VFs come and go by design.
      - alert: BnxtReDeviceGone
        expr: >-
          max by (instance, device, pci) (max_over_time(bnxt_re_device_info{function="pf"}[1h]))
          unless on (instance, pci) bnxt_re_device_info
          and on (instance) bnxt_re_devices
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.device }} on {{ $labels.instance }} is gone"
          description: The kernel's log tells why the device did not come back.

      - alert: BnxtReStaleCounters
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?bnxt_re[.]prom"} > 300
        labels:
          severity: warning
        annotations:
          summary: "The counters of bnxt_re on {{ $labels.instance }} are stale"
          description: The other alerts are blind. See "systemctl status bnxt_re-stat.service".
