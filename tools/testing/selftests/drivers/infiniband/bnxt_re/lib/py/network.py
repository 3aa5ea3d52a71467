# SPDX-License-Identifier: GPL-2.0
"""The interfaces' addresses and routes, with the peer's in its own namespace or in this one."""

import ctypes
import os
from functools import lru_cache

from .adapter import await_devices, near, peer
from .ksft import check, defer, env
from .system import Server, libc, peek, write_until_end

PEER_NS = env("PEER_NS", "peer")
# Each end's routing table, while both are in this namespace
ROUTES = (11, near, peer), (12, peer, near)
AF_INET, SOCK_DGRAM, SIOCETHTOOL, ETHTOOL_GCHANNELS, ETHTOOL_SCHANNELS = 2, 2, 0x8946, 0x3c, 0x3d


@lru_cache(maxsize=2)
def _ip_server(namespace: str, *indices: str) -> Server:
    """ip remembers the interfaces' indices, so it is started anew when they change."""
    return Server("ip", *(["-netns", namespace] if namespace else []), "-force", "-oneline",
                  "-batch", "-")


def ip(*commands: str, namespace: str = "") -> None:
    server = _ip_server(namespace, *(peek(f"{end.interface}/ifindex") for end in (near, peer)))
    # Only the last command has anything to say, which shows that the others are done.
    said = server.ask("\n".join([*commands, "link show lo"]), "1: lo:")
    check(len(said) == 1, f"ip {commands}: {said[:-1]}")


def change_channels() -> None:
    """Do what "ethtool -L" does, to go from one combined channel to two, or else to one."""
    # The kernel's struct ethtool_channels, which starts with the command and ends with that count
    channels = (ctypes.c_uint32 * 9)(ETHTOOL_GCHANNELS)
    request = near.netdev.encode().ljust(16, b"\0") + bytes(ctypes.pointer(channels)) + bytes(16)
    with open(libc("socket", AF_INET, SOCK_DGRAM, 0), "rb", 0) as socket:
        libc("ioctl", socket.fileno(), SIOCETHTOOL, request)
        channels[0], channels[-1] = ETHTOOL_SCHANNELS, 2 if channels[-1] == 1 else 1
        libc("ioctl", socket.fileno(), SIOCETHTOOL, request)


def peer_namespace() -> str:
    return "" if os.path.exists(peer.interface) else PEER_NS


def return_peer() -> None:
    ip(f"link set {peer.netdev} netns {PEER_NS}")
    ip(f"address add {peer.address}/24 dev {peer.netdev}", f"link set {peer.netdev} up",
       namespace=PEER_NS)


def raise_links() -> None:
    """Bring the interfaces up with their addresses and routes, whichever of those they lack."""
    commands = [f"address replace {near.address}/24 dev {near.netdev}",
                f"link set {near.netdev} up"]
    if not peer_namespace():
        commands += [f"address replace {peer.address}/32 dev {peer.netdev}",
                     f"link set {peer.netdev} up"]
        commands += [f"route replace {other.address} dev {end.netdev} src {end.address} "
                     f"table {table}" for table, end, other in ROUTES]
    ip(*commands)


def join_namespaces() -> None:
    """Bring the peer's interface here until the test ends, with traffic still on the cable."""
    ip(f"link set {peer.netdev} netns {os.getpid()}", namespace=PEER_NS)
    defer(return_peer)
    write_until_end("/proc/sys/net/ipv4/conf/all/accept_local", 1)
    write_until_end("/proc/sys/net/ipv4/conf/all/arp_ignore", 1)
    # Each address must be routed out of the other interface before the local table can claim it
    # for loopback. While that interface is down, the address must be unreachable.
    commands = ["rule add priority 100 table local", "rule delete priority 0"]
    undo = ["rule add priority 0 table local", "rule delete priority 100"]
    for table, end, other in ROUTES:
        commands += [f"route add unreachable {other.address} metric 1 table {table}",
                     f"rule add priority {table} iif {end.netdev} to {end.address} table local",
                     f"rule add priority {table + 10} to {other.address} table {table}"]
        undo += [f"route flush table {table}", f"rule delete priority {table}",
                 f"rule delete priority {table + 10}"]
    ip(*commands)
    defer(lambda: ip(*undo))
    raise_links()
    await_devices()
