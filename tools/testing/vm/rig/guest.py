# SPDX-License-Identifier: GPL-2.0
"""One run: the model, the file server and QEMU, from start to verdict."""

import contextlib
import math
import os
import shlex
import shutil
import socket
import sys
import termios
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from . import build, qemu, verdict
from .host import BUILD, DEBUG_KERNELS, EXIT_FAILURE, EXIT_TIMEOUT, VM, RigError, say, tail
from .process import EXIT_SECONDS, Process
from .qemu import RUN
from .tree import PATH, Tree, inside, working_directory

KEPT_RUNS = 20
KEPT_SECONDS = 24 * 3600
SOCKETS = ("fs", "fs.pid", "nic0", "nic1", "nic2", "peer", "control", "monitor")
COPIES = ("bnxt_re.ko", "bin/nicctl", "bin/bnxt-sim", "provider.so")
RESULTS = ("status", "failure", "finished", "console.log", "model.log", "leaks")
STOCK_MODULE = "/usr/lib/modules/{}/kernel/drivers/infiniband/hw/bnxt_re/bnxt_re.ko"
LATEST_CORE = "/opt/rdma-core/usr"
LATEST_LIBRARIES = f"{LATEST_CORE}/lib/x86_64-linux-gnu"
LIBRARIES = {"distro": "/usr/lib/x86_64-linux-gnu", "latest": LATEST_LIBRARIES}


def new_log_dir() -> Path:
    """Make a directory for a run under build/runs, point 'last' at it, and drop old ones."""
    runs = BUILD / "runs"
    path = runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    path.mkdir(parents=True)
    link = runs / f".{path.name}"
    link.symlink_to(path.name)
    link.replace(runs / "last")
    for old in sorted(runs.glob("[0-9]*"))[:-KEPT_RUNS]:
        with contextlib.suppress(FileNotFoundError):
            if time.time() - old.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(old, ignore_errors=True)
    return path


class Guest:
    """A guest as run's options describe it. Its directory is shared with it at /rig."""

    def __init__(self, args: Namespace) -> None:
        self.args = args
        self.tree = Tree()
        self.dir: Path = args.log_dir or new_log_dir()
        self.interactive = not args.command and sys.stdin.isatty()
        self.stack = contextlib.ExitStack()

    def run(self) -> int:
        """Build, boot, and return the exit status of the whole run."""
        with self.stack:
            self._remove(SOCKETS + RESULTS)
            shutil.rmtree(self.dir / "coverage", ignore_errors=True)
            self.stack.callback(self._remove, SOCKETS + COPIES)
            self._build()
            self._write_job()
            return self._boot()

    def _remove(self, names: Sequence[str]) -> None:
        for name in names:
            (self.dir / name).unlink(missing_ok=True)

    def _provider(self) -> Path:
        product = build.provider(self.tree, self.args.rdma_core, self.args.provider == "sanitized")
        return next(product.update().glob("libbnxt_re-*.so"))

    def _build(self) -> None:
        """Work from copies, so that a rebuild doesn't disturb a running guest."""
        (self.dir / "bin").mkdir(parents=True, exist_ok=True)
        if self.args.adapters:
            out = build.model(self.tree).update()
            for name in ("bnxt-sim", "nicctl"):
                shutil.copy(out / name, self.dir / "bin")
        if self.args.driver == "ours":
            shutil.copy(build.driver(self.tree, self.args.kernel).update() / "bnxt_re.ko", self.dir)
        if self.args.provider != "stock":
            shutil.copy(self._provider(), self.dir / "provider.so")
        if self.args.selftests:
            try:
                build.selftests(self.tree, self.args.kernel).update()
            except RigError as error:
                say(f"warning: {str(error).splitlines()[0]}")

    def _write_job(self) -> None:
        args = self.args
        env = {"PATH": f"{RUN}/bin:{inside(VM / 'guest/bin')}:{PATH}",
               "TERM": os.environ.get("TERM", "dumb") if self.interactive else "dumb",
               "SELFTEST_BUILD": inside(build.selftests(self.tree, args.kernel).out),
               "KSELFTEST_DIR": "/opt/linux/tools/testing/selftests"}
        for name in ("kernel", "chip", "driver", "rdma_core", "provider"):
            env[f"RIG_{name.upper()}"] = getattr(args, name)
        for name in ("vf", "iommu", "icount", "soft_roce", "two_ports", "pf_and_vf", "adapters"):
            env[f"RIG_{name.upper()}"] = str(int(getattr(args, name)))
        env["RIG_DEBUG"] = str(int(args.kernel in DEBUG_KERNELS))
        if args.kernel in DEBUG_KERNELS:
            env["PATIENCE"] = "180"
        if args.rdma_core == "latest":
            env["LD_LIBRARY_PATH"] = f"{LATEST_LIBRARIES}:{LATEST_LIBRARIES}/libibverbs"
            # ibv_devinfo uses private symbols, which only its own release's library has.
            env["PATH"] = f"{LATEST_CORE}/bin:{env['PATH']}"
        command = args.command
        if not command and not self.interactive:
            (self.dir / "script").write_bytes(sys.stdin.buffer.read())
            command = ["bash", f"{RUN}/script"]
        if args.provider == "sanitized":
            # ASan must be loaded before the program. The guest's own set-up is spared the cost.
            asan = {"LD_PRELOAD": "libasan.so.8", "ASAN_OPTIONS": "detect_leaks=0"}
            if command:
                command = [*map("=".join, asan.items()), *command]
            else:
                env.update(asan)
        lines = [f"export {name}={shlex.quote(str(value))}" for name, value in env.items()]
        lines += [f"cd {shlex.quote(str(working_directory()))}", f"set -- {shlex.join(command)}"]
        (self.dir / "job").write_bytes(os.fsencode("\n".join(lines) + "\n"))

    def _start(self, name: str, argv: list[str], binds: dict[str, Path],
               options: Sequence[str] = ()) -> Process:
        line = self.tree.command(argv, self.args.kernel, {RUN: self.dir, **binds}, options)
        return self.stack.enter_context(Process(name, line, self.dir / f"{name}.log",
                                                terminal=self.interactive and name == "qemu"))

    def _start_file_server(self) -> Process:
        binds = {"/mnt": self.args.share} if self.args.share else {}
        if self.args.driver == "ours":
            # In the stock module's place, it is what modprobe finds, with no depmod to wait for.
            stock = STOCK_MODULE.format(self.tree.release(self.args.kernel))
            binds[stock] = self.dir / "bnxt_re.ko"
        if self.args.provider != "stock":
            # In the stock one's place, a provider that can't be loaded has nothing to fall back on.
            stock = f"{LIBRARIES[self.args.rdma_core]}/libibverbs/{self._provider().name}"
            binds[stock] = self.dir / "provider.so"
        return self._start("virtiofsd", [
            "/usr/libexec/virtiofsd", "--socket-path", f"{RUN}/fs", "--shared-dir", "/",
            "--sandbox", "none", "--cache", "always", "--inode-file-handles=never"], binds)

    def _start_model(self) -> Process:
        args = self.args
        argv = [f"{RUN}/bin/bnxt-sim", "--dir", RUN, "--chip", args.chip]
        argv += ["--vf"] if args.vf else []
        argv += ["--two-ports"] if args.two_ports else []
        argv += ["--pf-and-vf"] if args.pf_and_vf else []
        argv += ["--stock"] if args.driver == "stock" else []
        argv += ["--seed", str(args.seed)] if args.seed is not None else []
        binds = {"/mnt": args.share} if args.share else {}
        for name in ("trace", "pcap"):
            if path := getattr(args, name):
                binds[f"/{name}"] = path.parent
                argv += [f"--{name}", f"/{name}/{path.name}"]
        return self._start("model", argv + args.model_option, binds)

    def _boot(self) -> int:
        for name in ("stdout", "stderr"):
            (self.dir / name).write_bytes(b"")
        server = self._start_file_server()
        model = self._start_model() if self.args.adapters else None
        server.wait_for(self.dir / "fs")
        if model:
            model.wait_for(self.dir / "control")
        if self.interactive:
            say("booting; leave the shell to stop the guest")
            self.stack.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
        kvm = ["--dev-bind", "/dev/kvm", "/dev/kvm"] if qemu.use_kvm(self.args) else []
        machine = self._start("qemu", qemu.command(self.args, self.interactive), {}, kvm)

        in_time = self._follow(machine, model)
        if not in_time:
            self._dump_tasks()
        crashed = machine.wait(0)
        machine.kill()

        reasons = verdict.kernel(self.dir / "console.log")
        if model:
            reasons += verdict.model(model.log, model.wait(EXIT_SECONDS))
        if not in_time:
            return self._fail([f"timed out after {self.args.timeout} s", *reasons], EXIT_TIMEOUT)
        if crashed:
            reasons.append(f"QEMU failed:\n{tail(machine.log, 10)}")
        if reasons := reasons + verdict.guest(self.dir):
            return self._fail(reasons, EXIT_FAILURE)
        status = int((self.dir / "status").read_text())
        if status:
            self._show_logs(8)
        return status

    def _follow(self, machine: Process, model: Process | None) -> bool:
        """Relay the command's output until QEMU or the model ends. Return False on a timeout."""
        deadline = time.monotonic() + (self.args.timeout or math.inf)
        with (self.dir / "stdout").open("rb") as out, (self.dir / "stderr").open("rb") as err:
            while True:
                over = machine.wait(0.1) is not None
                if not over and model and model.wait(0) is not None:
                    # QEMU may be on its way out. If not, it has lost its adapters.
                    machine.wait(5)
                    over = True
                for source, sink in ((out, sys.stdout.buffer), (err, sys.stderr.buffer)):
                    shutil.copyfileobj(source, sink)
                    sink.flush()
                if over or time.monotonic() > deadline:
                    return over

    def _dump_tasks(self) -> None:
        """Have a hung guest log its blocked tasks and what its CPUs are doing."""
        # The directory's own name may be too long for a socket address.
        directory = os.open(self.dir, os.O_PATH)
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as monitor:
            monitor.settimeout(1)
            monitor.connect(f"/proc/self/fd/{directory}/monitor")
            monitor.sendall(b"sendkey alt-sysrq-l\nsendkey alt-sysrq-w\n")
            time.sleep(2)
        os.close(directory)

    def _show_logs(self, lines: int) -> None:
        say(f"the kernel's log ends:\n{tail(self.dir / 'console.log', lines)}")
        say(f"logs are in {self.dir}")

    def _fail(self, reasons: list[str], status: int) -> int:
        self._show_logs(60)
        for reason in reasons:
            say(reason)
        return status
