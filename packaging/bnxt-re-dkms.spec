# SPDX-License-Identifier: GPL-2.0
# scripts/make-rpm defines the version, and names the checkout and the packager in the environment.

# The files are sources, and must arrive as they are. Any rpm can unpack gzip.
%global __os_install_post %{nil}
%global _binary_payload w9.gzdio

Name:		bnxt-re-dkms
Version:	%{driver_version}
Release:	1
Summary:	RDMA driver for Broadcom NetXtreme-E RoCE adapters (DKMS)
License:	GPL-2.0-only
Packager:	%{getenv:RPM_PACKAGER}
BuildArch:	noarch
AutoReqProv:	no
Requires:	dkms ethtool gcc iproute make kmod python3 util-linux zstd
Requires(preun): dkms
Recommends:	kernel-devel

%description
Takes the place of the kernel's own bnxt_re module for BCM574xx, BCM575xx
and BCM576xx adapters, with the same user ABI. Removing the package brings
the kernel's own back. It also has bnxt_re-setup, which sets up lossless
RoCE, and bnxt_re-stat, which shows the counters.

%install
mkdir -p %{buildroot}
"$CHECKOUT/scripts/stage-package" %{buildroot}
install -D "$CHECKOUT/packaging/kernel-install" \
	%{buildroot}/usr/lib/kernel/install.d/41-bnxt-re-dkms.install
install -D -m 644 -t %{buildroot}/usr/share/licenses/%{name} "$CHECKOUT/COPYING"

# By now an upgrade has removed the old version, and kernels of the same transaction are whole.
%posttrans
/usr/sbin/bnxt_re-dkms install

# In an upgrade, the program is already the new version's. The package never enables the timer, but
# the administrator may have.
%preun
if [ "$1" = 0 ]; then
	systemctl stop bnxt_re-stat.timer 2>/dev/null || :
	systemctl --quiet disable bnxt_re-stat.timer 2>/dev/null || :
fi
BNXT_RE_VERSION=%{version} /usr/sbin/bnxt_re-dkms remove

# A kernel's headers may come later than the kernel.
%transfiletriggerin -- /usr/src/kernels
cat >/dev/null
/usr/sbin/bnxt_re-dkms install

%files
/usr/bin/bnxt_re-stat
/usr/lib/kernel/install.d/41-bnxt-re-dkms.install
/usr/lib/systemd/system/bnxt_re-*
/usr/lib/udev/rules.d/91-bnxt_re-setup.rules
/usr/sbin/bnxt_re-dkms
/usr/sbin/bnxt_re-setup
/usr/share/bash-completion/completions/bnxt_re-*
/usr/share/bnxt_re
/usr/src/bnxt_re-%{version}
%doc /usr/share/doc/%{name}
%doc /usr/share/man/man?/bnxt_re*
%license /usr/share/licenses/%{name}
