# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Setting up NVMe over RDMA and NFS over RDMA across the cable, until the test ends.

NQN=nqn.2014-08.org.nvmexpress:bnxt-re-selftest
HOST_ID=0b5e1f7e-57ed-4000-8000-000000000001
HOST_NQN=nqn.2014-08.org.nvmexpress:uuid:$HOST_ID
NVMET=/sys/kernel/config/nvmet
NFS_PORT=20049

# put_until_end FILE VALUE
put_until_end() {
	defer put_value "$1" "$(<"$1")"
	put_value "$@"
}

put_value() {
	echo "$2" >"$1"
}

return_peer() {
	ip link set "$PEER_NETDEV" netns "$PEER_NS"
	ip -netns "$PEER_NS" address add "$PEER_ADDR/24" dev "$PEER_NETDEV"
	ip -netns "$PEER_NS" link set "$PEER_NETDEV" up
}

# route_out TABLE INTERFACE ITS_ADDRESS OTHER_ADDRESS
# While the interface is down, the other address must be unreachable rather than local.
route_out() {
	ip -batch - <<-EOF
		route add unreachable $4 metric 1 table $1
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

# Brings the interfaces up with their addresses and routes, whichever of those they have lost.
raise_links() {
	if [ ! -e "/sys/class/net/$PEER_NETDEV" ]; then
		ip -batch - <<<"address replace $ADDR/24 dev $NETDEV"$'\n'"link set $NETDEV up"
		return
	fi
	ip -batch - <<-EOF
		address replace $ADDR/24 dev $NETDEV
		address replace $PEER_ADDR/32 dev $PEER_NETDEV
		link set $NETDEV up
		link set $PEER_NETDEV up
		route replace $PEER_ADDR dev $NETDEV src $ADDR table 11
		route replace $ADDR dev $PEER_NETDEV src $PEER_ADDR table 12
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
	put_until_end /proc/sys/net/ipv4/conf/all/accept_local 1
	put_until_end /proc/sys/net/ipv4/conf/all/arp_ignore 1
	move_local_rule 0 100
	defer move_local_rule 100 0
	route_out 11 "$NETDEV" "$ADDR" "$PEER_ADDR"
	route_out 12 "$PEER_NETDEV" "$PEER_ADDR" "$ADDR"
	raise_links
	wait_until find_devices
}

# nvmet takes its configuration lock both around and inside rdma_cm's handler lock, and lockdep
# objects when a port is removed. On such a kernel the target is left standing.
dismantle_later() {
	[ -e /proc/lockdep ] || defer "$@"
}

# make_directory PATH, in configfs, until the test ends
make_directory() {
	mkdir "$1"
	dismantle_later rmdir "$1"
}

# start_nvme_target BYTES: the peer serves $SCRATCH/disk.img. Its interface joins this namespace.
start_nvme_target() {
	local subsystem=$NVMET/subsystems/$NQN port=$NVMET/ports/4420

	need_modules nvme-rdma nvmet-rdma
	[ ! -e "$port" ] || skip "this machine has an NVMe target on that port"
	[ -d $NVMET ] || mount -t configfs none ${NVMET%/*}
	join_namespaces

	: >"$SCRATCH/disk.img"
	truncate -s "$1" "$SCRATCH/disk.img"
	make_directory "$subsystem"
	echo 1 >"$subsystem/attr_allow_any_host"
	make_directory "$subsystem/namespaces/1"
	echo -n "$SCRATCH/disk.img" >"$subsystem/namespaces/1/device_path"
	echo 1 >"$subsystem/namespaces/1/buffered_io"
	echo 1 >"$subsystem/namespaces/1/enable"

	make_directory "$port"
	echo rdma >"$port/addr_trtype"
	echo ipv4 >"$port/addr_adrfam"
	# A listener on one address would end for good with its RDMA device.
	echo 0.0.0.0 >"$port/addr_traddr"
	echo 4420 >"$port/addr_trsvcid"
	ln -s "$subsystem" "$port/subsystems/$NQN"
	dismantle_later rm "$port/subsystems/$NQN"
}

# mount_until_end ARGUMENT... DIRECTORY
mount_until_end() {
	mount "$@"
	defer umount "${@: -1}"
}

start_nfs_server() {
	need_program rpc.nfsd
	need_program mount.nfs4
	need_modules nfsd nfsv4 rpcrdma
	[ ! -e /proc/fs/nfsd/threads ] || skip "this machine has an NFS server of its own"
	mkdir -p "$SCRATCH/export" "$SCRATCH/mount"
	mount_until_end -t tmpfs none "$SCRATCH/export"
	mount_until_end -t tmpfs none /var/lib/nfs
	: >/var/lib/nfs/etab
	mount_until_end -t nfsd none /proc/fs/nfsd
	exportfs -i -o rw,insecure,no_root_squash,fsid=0 "$PEER_ADDR:$SCRATCH/export"
	defer exportfs -au
	background rpc.mountd --foreground --no-nfs-version 3
	rpc.nfsd --no-nfs-version 3 --grace-time 10 --rdma=$NFS_PORT 2
	defer rpc.nfsd 0
	echo Y >/proc/fs/nfsd/v4_end_grace || :
	defer unmount_nfs
}

mount_nfs() {
	bounded nsenter --net="/run/netns/$PEER_NS" mount -t nfs4 -o proto=rdma,port=$NFS_PORT \
		"$ADDR:/" "$SCRATCH/mount"
	grep -q " $SCRATCH/mount .*proto=rdma" /proc/mounts
}

unmount_nfs() {
	! mountpoint -q "$SCRATCH/mount" || bounded umount "$SCRATCH/mount"
}
