#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The kernel's own consumers, across the cable: NVMe over RDMA and NFS over RDMA.

# shellcheck source=lib.sh
source "$(dirname "$0")/lib.sh"

NQN=nqn.2014-08.org.nvmexpress:bnxt-re-selftest
HOST_ID=0b5e1f7e-57ed-4000-8000-000000000001
NVMET=/sys/kernel/config/nvmet
NFS_PORT=20049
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

# set_sysctl NAME VALUE, until the test ends
set_sysctl() {
	defer sysctl -qw "$1=$(sysctl -n "$1")"
	sysctl -qw "$1=$2"
}

return_peer() {
	ip link set "$PEER_NETDEV" netns "$PEER_NS"
	ip -netns "$PEER_NS" address add "$PEER_ADDR/24" dev "$PEER_NETDEV"
	ip -netns "$PEER_NS" link set "$PEER_NETDEV" up
}

# route_out TABLE INTERFACE ITS_ADDRESS OTHER_ADDRESS
route_out() {
	set_sysctl "net.ipv4.conf.$2.accept_local" 1
	set_sysctl "net.ipv4.conf.$2.arp_ignore" 1
	ip -batch - <<-EOF
		route add $4 dev $2 src $3 table $1
		rule add priority $1 iif $2 to $3 table local
		rule add priority $(($1 + 10)) to $4 table $1
	EOF
	defer unroute "$1"
}

unroute() {
	ip -batch - <<-EOF
		route flush table $1
		rule delete priority $1
		rule delete priority $(($1 + 10))
	EOF
}

# move_local_rule FROM TO
move_local_rule() {
	ip rule add priority "$2" table local
	ip rule delete priority "$1"
}

# NVMe works only in the initial namespace. With both interfaces there, each address must be
# routed out of the other interface before the local table can claim it for loopback.
join_namespaces() {
	ip -netns "$PEER_NS" link set "$PEER_NETDEV" netns $$
	defer return_peer
	ip address add "$PEER_ADDR/32" dev "$PEER_NETDEV"
	ip link set "$PEER_NETDEV" up
	move_local_rule 0 100
	defer move_local_rule 100 0
	route_out 11 "$NETDEV" "$ADDR" "$PEER_ADDR"
	route_out 12 "$PEER_NETDEV" "$PEER_ADDR" "$ADDR"
	wait_until find_devices
}

# make_directory PATH, in configfs, until the test ends
make_directory() {
	mkdir "$1"
	defer rmdir "$1"
}

start_nvme_target() {
	local subsystem=$NVMET/subsystems/$NQN port=$NVMET/ports/4420

	truncate -s $((2 * SIZE)) "$SCRATCH/disk"
	make_directory "$subsystem"
	echo 1 >"$subsystem/attr_allow_any_host"
	make_directory "$subsystem/namespaces/1"
	echo -n "$SCRATCH/disk" >"$subsystem/namespaces/1/device_path"
	echo 1 >"$subsystem/namespaces/1/buffered_io"
	echo 1 >"$subsystem/namespaces/1/enable"

	make_directory "$port"
	echo rdma >"$port/addr_trtype"
	echo ipv4 >"$port/addr_adrfam"
	echo "$PEER_ADDR" >"$port/addr_traddr"
	echo 4420 >"$port/addr_trsvcid"
	ln -s "$subsystem" "$port/subsystems/$NQN"
	defer rm "$port/subsystems/$NQN"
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
	need_program nvme
	need_program fio
	modprobe -a nvme-rdma nvmet-rdma || skip "needs nvme-rdma and nvmet-rdma"
	[ -d $NVMET ] || mount -t configfs configfs ${NVMET%/*}
	join_namespaces
	start_nvme_target

	bounded nvme connect --transport rdma --traddr "$PEER_ADDR" --trsvcid 4420 --nqn $NQN \
		--hostid $HOST_ID --hostnqn nqn.2014-08.org.nvmexpress:uuid:$HOST_ID \
		--queue-size 32 --keep-alive-tmo "$PATIENCE"
	defer nvme disconnect --nqn $NQN
	wait_until find_disk

	# Small writes travel in the command, and large ones are read by the target.
	crossed bounded fio --name verify --filename "$DISK" --size $SIZE --direct 1 --thread \
		--ioengine libaio --iodepth 8 --rw randwrite --bssplit 4k/60:32k/30:128k/10 \
		--verify crc32c --verify_fatal 1 --verify_state_save 0
	! cmp -s -n $SIZE "$SCRATCH/disk" /dev/zero || fail "nothing reached the target's file"
}

# mount_until_end ARGUMENT... DIRECTORY
mount_until_end() {
	mount "$@"
	defer umount "${@: -1}"
}

start_nfs_server() {
	mkdir "$SCRATCH/export"
	mount_until_end -t tmpfs tmpfs "$SCRATCH/export"
	mount_until_end -t tmpfs tmpfs /var/lib/nfs
	: >/var/lib/nfs/etab
	mount_until_end -t nfsd nfsd /proc/fs/nfsd
	exportfs -i -o rw,insecure,no_root_squash,fsid=0 "$PEER_ADDR:$SCRATCH/export"
	defer exportfs -au
	background rpc.mountd --foreground --no-nfs-version 3
	rpc.nfsd --no-nfs-version 3 --grace-time 10 --rdma=$NFS_PORT 2
	defer rpc.nfsd 0
	echo Y >/proc/fs/nfsd/v4_end_grace || :
}

mount_nfs() {
	bounded nsenter --net="/run/netns/$PEER_NS" mount -t nfs4 -o proto=rdma,port=$NFS_PORT \
		"$ADDR:/" "$SCRATCH/mount"
	grep -q " $SCRATCH/mount .*proto=rdma" /proc/mounts
}

unmount_nfs() {
	! mountpoint -q "$SCRATCH/mount" || bounded umount "$SCRATCH/mount"
}

# The second mount starts with an empty cache, so the files really come back.
copy_and_check() {
	local size

	mkdir "$SCRATCH/files" "$SCRATCH/mount"
	for size in 1 1000 4097 70001 $SIZE; do
		head -c "$size" /dev/urandom >"$SCRATCH/files/$size"
	done
	(cd "$SCRATCH/files" && sha256sum -- *) >"$SCRATCH/sums"

	defer unmount_nfs
	mount_nfs
	bounded cp "$SCRATCH"/files/* "$SCRATCH/mount"
	unmount_nfs
	env -C "$SCRATCH/export" sha256sum --check "$SCRATCH/sums"
	mount_nfs
	bounded env -C "$SCRATCH/mount" sha256sum --check "$SCRATCH/sums"
}

test_nfs() {
	need_program rpc.nfsd
	need_program mount.nfs4
	modprobe -a nfsd nfsv4 rpcrdma || skip "needs NFS over RDMA"
	[ ! -e /proc/fs/nfsd/threads ] || skip "this machine has an NFS server of its own"
	start_nfs_server
	crossed copy_and_check
}

run_tests nvme nfs
