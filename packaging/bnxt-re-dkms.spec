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
Requires:	dkms gcc make kmod python3 zstd
Requires(preun): dkms
Recommends:	kernel-devel

%description
Takes the place of the kernel's own bnxt_re module for BCM574xx, BCM575xx
and BCM576xx adapters, with the same user ABI. Removing the package brings
the kernel's own back. It also has bnxt_re-stat, which shows the counters.

%install
mkdir -p %{buildroot}
"$CHECKOUT/scripts/stage-package" %{buildroot}
install -D "$CHECKOUT/packaging/kernel-install" \
	%{buildroot}/usr/lib/kernel/install.d/41-bnxt-re-dkms.install
install -D -m 644 -t %{buildroot}/usr/share/licenses/%{name} "$CHECKOUT/COPYING"

# By now an upgrade has removed the old version, and kernels of the same transaction are whole.
%posttrans
/usr/sbin/bnxt_re-dkms install

# In an upgrade, the program is already the new version's.
%preun
BNXT_RE_VERSION=%{version} /usr/sbin/bnxt_re-dkms remove

# A kernel's headers may come later than the kernel.
%transfiletriggerin -- /usr/src/kernels
cat >/dev/null
/usr/sbin/bnxt_re-dkms install

%files
/usr/bin/bnxt_re-stat
/usr/lib/kernel/install.d/41-bnxt-re-dkms.install
/usr/sbin/bnxt_re-dkms
/usr/share/bnxt_re
/usr/src/bnxt_re-%{version}
%doc /usr/share/doc/%{name}
%license /usr/share/licenses/%{name}
