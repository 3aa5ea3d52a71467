#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's own consumers, across the cable: NVMe over RDMA and NFS over RDMA.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"
# shellcheck source=lib_storage.sh
source "$TEST_DIR/lib_storage.sh"

SIZE=$((2 << 20))

# crossed COMMAND...: at least SIZE bytes leave each adapter for the other while it runs.
crossed() {
	local here there

	here=$(bytes_received "$DEV") there=$(bytes_received "$PEER_DEV")
	"$@"
	wait_until received "$DEV" $((here + SIZE))
	wait_until received "$PEER_DEV" $((there + SIZE))
}

# The model can tell the cable from loopback. Elsewhere, two busy adapters have to do.
bytes_received() {
	if have_model; then
		model_stat "$1" wire_rx_bytes
	else
		counter "$1" rx_bytes
	fi
}

received() {
	(($(bytes_received "$1") >= $2))
}

# Sets DISK to the block device of our subsystem, and of no other.
find_disk() {
	local block

	for block in /sys/block/nvme*; do
		DISK=/dev/${block##*/}
		[ -b "$DISK" ] && [ "$(<"$block/device/subsysnqn")" = "$NQN" ] && return
	done
	return 1
}

test_nvme() {
	need_disruption
	need_peer
	need_program nvme
	need_program fio
	start_nvme_target $((2 * SIZE))

	bounded nvme connect --transport rdma --traddr "$PEER_ADDR" --trsvcid 4420 --nqn "$NQN" \
		--hostid "$HOST_ID" --hostnqn "$HOST_NQN" \
		--queue-size 32 --keep-alive-tmo "$PATIENCE"
	defer nvme disconnect --nqn "$NQN"
	wait_until find_disk

	# Small writes travel in the command, and large ones are read by the target.
	crossed bounded fio --name verify --filename "$DISK" --size $SIZE --direct 1 --thread \
		--ioengine libaio --iodepth 8 --rw randwrite --bssplit 4k/60:32k/30:128k/10 \
		--verify crc32c --verify_fatal 1 --verify_state_save 0
	[[ $(cmp -n $SIZE "$SCRATCH/disk.img" /dev/zero || :) == *differ* ]] ||
		fail "nothing reached the target's file"
}

# The second mount starts with an empty cache, so the files really come back.
copy_and_check() {
	local size

	mkdir "$SCRATCH/files"
	for size in 1 1000 4097 70001 $SIZE; do
		head -c "$size" /dev/urandom >"$SCRATCH/files/$size"
	done
	(cd "$SCRATCH/files" && sha256sum -- *) >"$SCRATCH/sums"

	mount_nfs
	bounded cp "$SCRATCH"/files/* "$SCRATCH/mount"
	unmount_nfs
	env -C "$SCRATCH/export" sha256sum --check "$SCRATCH/sums"
	mount_nfs
	bounded env -C "$SCRATCH/mount" sha256sum --check "$SCRATCH/sums"
}

test_nfs() {
	need_disruption
	need_peer
	start_nfs_server
	crossed copy_and_check
}

# The mount outlives the driver, and carries on when it is back.
test_nfs_unload() {
	need_disruption
	need_peer
	stock_cannot "unloading can hang while NFS is mounted"
	start_nfs_server
	mount_nfs
	head -c $((SIZE / 8)) /dev/urandom >"$SCRATCH/data"
	bounded cp "$SCRATCH/data" "$SCRATCH/mount/before"

	defer load_driver
	bounded rmmod bnxt_re
	load_driver
	bounded cp "$SCRATCH/data" "$SCRATCH/mount/after"
	cmp "$SCRATCH/data" "$SCRATCH/export/before"
	cmp "$SCRATCH/data" "$SCRATCH/export/after"
}

run_tests nvme nfs nfs_unload
