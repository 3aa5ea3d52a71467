#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# UCX and libfabric between the two adapters. Their figures mean nothing here.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

PORT=13337
ITERATIONS=20

# rdma_received COUNT: whether the peer's adapter has received that many RoCE packets
rdma_received() {
	(($(counter "$PEER_DEV" rx_pkts) >= $1))
}

# over_rdma COMMAND...: both libraries would rather fall back on TCP or shared memory than fail.
over_rdma() {
	local before

	before=$(counter "$PEER_DEV" rx_pkts)
	"$@"
	wait_until rdma_received $((before + ITERATIONS))
}

# Unless its input is a terminal, ucx_perftest takes itself for a part of an MPI job.
UCX_PERFTEST=(sh -c 'exec ucx_perftest "$@" </dev/ptmx' sh -p "$PORT")

# ucx TRANSPORTS OPTION...
ucx() {
	need_program ucx_perftest
	# The default pools take seconds to fill and register on an emulated CPU.
	export UCX_TLS=$1 UCX_MODULES=ib UCX_IB_RX_QUEUE_LEN=256 UCX_IB_RX_BUFS_GROW=256 \
		UCX_IB_TX_BUFS_GROW=128 UCX_WARN_UNUSED_ENV_VARS=n
	UCX_NET_DEVICES=$DEV:1 UCX_IB_GID_INDEX=$GID_INDEX serve tcp $PORT "${UCX_PERFTEST[@]}"
	UCX_NET_DEVICES=$PEER_DEV:1 UCX_IB_GID_INDEX=$PEER_GID_INDEX \
		visit "${UCX_PERFTEST[@]}" -n $ITERATIONS -w 2 "${@:2}" "$ADDR" >"$SCRATCH/report"
	grep -Eq "^Final: +$ITERATIONS " "$SCRATCH/report" || fail "$(<"$SCRATCH/report")"
}

test_ucx_rc_tag() { over_rdma ucx rc_verbs,ud_verbs -t tag_lat -s 65536; }
test_ucx_rc_put() { over_rdma ucx rc_verbs,ud_verbs -t ucp_put_lat -s 64; }
test_ucx_ud_tag() { over_rdma ucx ud_verbs -t tag_lat -s 3000; }

# fabric PROVIDER ENDPOINT DOMAIN_SUFFIX SIZE: -c has it check the data.
fabric() {
	local options=(-p "$1" -e "$2" -S "$4" -I "$ITERATIONS" -c)

	need_program fi_pingpong
	export FI_PROVIDER=verbs,ofi_rxm FI_VERBS_GID_IDX=$GID_INDEX
	serve tcp $PORT fi_pingpong "${options[@]}" -d "$DEV$3" -B $PORT
	visit fi_pingpong "${options[@]}" -d "$PEER_DEV$3" -P $PORT "$ADDR" >"$SCRATCH/report"
	grep -Eq " $ITERATIONS +=$ITERATIONS " "$SCRATCH/report" || fail "$(<"$SCRATCH/report")"
}

test_fabric_msg() { over_rdma fabric verbs msg "" 4096; }
test_fabric_dgram() { over_rdma fabric verbs dgram -dgram 512; }

run_tests ucx_rc_tag ucx_rc_put ucx_ud_tag fabric_msg fabric_dgram
