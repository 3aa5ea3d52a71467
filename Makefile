# SPDX-License-Identifier: GPL-2.0

KDIR	?= /lib/modules/$(shell uname -r)/build
RELEASE	:= $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		$(KDIR)/include/generated/utsrelease.h 2>/dev/null)
O	?= build/$(RELEASE)
OUT	:= $(abspath $(O))
SOURCES	= Kbuild $(shell find drivers include -name Makefile -o \
		-name '*.[ch]' ! -name '*.mod.c')
VM	:= tools/testing/vm
SELFTESTS := tools/testing/selftests/drivers/infiniband/bnxt_re
PROVIDER_OUT := $(if $(filter command line,$(origin O)),$(O),build/provider)
SELFTEST_BUILD ?= build/selftests-local-$(RELEASE)
FIND_KSELFTEST = KSELFTEST_DIR=$(or $(KSELFTEST_DIR),$$(scripts/kselftest-files $(KDIR) \
		 $(SELFTEST_BUILD)/kernel)) && export KSELFTEST_DIR
# The package's maintainer, and the author of the patches
AUTHOR	?= $(or $(shell git var GIT_AUTHOR_IDENT 2>/dev/null | sed 's/>.*/>/'),$(NOBODY))
NOBODY	:= bnxt_re developers <bnxt_re@localhost>
NEWEST_SOURCE := /usr/src/linux-source-$$(cut -d. -f1,2 /opt/kernel/latest/release).tar.xz

# depmod prefers updates/ to the kernel's own modules.
INSTALL_MOD_PATH ?= $(DESTDIR)
INSTALLED := $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/updates/bnxt_re.ko
PREFIX	?= /usr/local
DEPMOD	= depmod $(if $(INSTALL_MOD_PATH),-b $(INSTALL_MOD_PATH)) $(RELEASE)

# These are ours. kbuild would take them for its own.
unexport O
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

.PHONY: modules kernel-found install uninstall clean prerequisites demo test test-all lint help
.PHONY: test-debug test-faults soak bench deb rpm patches cross test-release selftests hw-check
.PHONY: provider provider-deb

# Before 6.13, kbuild writes next to a module's sources. Give it a tree of links to them, so that
# one checkout can build for several kernels.
modules: kernel-found
	@scripts/check-kernel $(KDIR)
	@mkdir -p $(OUT)/bnxt_en
	@python3 -B scripts/bnxt-en-header $(KDIR) $(OUT)/bnxt_en
	@scripts/probe-kernel $(KDIR) $(OUT)
	@find $(OUT) -xtype l -delete -o -type l -name bnxt_re.ko -delete
	@for file in $(SOURCES); do test -L $(OUT)/$$file || \
		{ mkdir -p $(OUT)/$$(dirname $$file) && ln -sr $$file $(OUT)/$$file; } || exit; done
	@$(MAKE) --no-print-directory -C $(KDIR) M=$(OUT) modules
	@test -n "$(CROSS_COMPILE)" || ln -sfr $(OUT)/bnxt_re.ko bnxt_re.ko
	@echo "The module is $(O)/bnxt_re.ko"

kernel-found:
	@test $(words $(OUT)) = 1 || { \
		echo "The kernel's build can't cope with a space in '$(OUT)'." >&2; false; }
	@test -n "$(RELEASE)" || { \
		echo "There are no kernel headers in $(KDIR)."; \
		echo "Install linux-headers-$$(uname -r), or set KDIR to a kernel's build directory."; \
		echo "'make demo' and 'make test' need neither."; false; } >&2

install: modules
	install -D -m 644 $(OUT)/bnxt_re.ko $(INSTALLED)
	scripts/install-tools install "$(DESTDIR)" "$(PREFIX)"
	$(DEPMOD)

uninstall: kernel-found
	rm -f $(INSTALLED)
	scripts/install-tools remove "$(DESTDIR)" "$(PREFIX)"
	$(DEPMOD)

provider:
	@scripts/make-provider "$(PROVIDER_OUT)" "$$RDMA_CORE"

provider-deb: provider
	@scripts/make-provider-deb "$(PROVIDER_OUT)" build "$(AUTHOR)"

deb:
	@scripts/make-deb build "$(AUTHOR)"

rpm:
	@scripts/make-rpm build "$(AUTHOR)"

ifdef KSRC
patches:
	@scripts/make-patches $(KSRC) build/patches "$(AUTHOR)"
else
patches: prerequisites
	@$(VM)/in-root -- sh -c 'scripts/make-patches $(NEWEST_SOURCE) build/patches "$$0"' "$(AUTHOR)"
endif

selftests:
	@test -e /usr/include/infiniband/verbs.h || { \
		echo "The selftests need libibverbs. Run: sudo apt-get install libibverbs-dev"; \
		false; } >&2
	@$(FIND_KSELFTEST) && $(MAKE) -s -C $(SELFTESTS) O=$(abspath $(SELFTEST_BUILD)) KDIR=$(KDIR)

hw-check: selftests
	@$(FIND_KSELFTEST) && SELFTEST_BUILD=$(abspath $(SELFTEST_BUILD)) KDIR=$(KDIR) MAKEFLAGS= \
		tools/testing/hw-check

clean:
	rm -rf build bnxt_re.ko

prerequisites:
	@$(VM)/prerequisites

demo: prerequisites
	@echo 'Booting a guest, after building whatever it needs.'
	@$(VM)/run --no-selftests --timeout 600 -- demo

MATRIX = $(VM)/matrix $(if $(ONLY),--only '$(ONLY)') $(if $(filter-out 0,$(AFRESH)),--afresh)

test: prerequisites
	@$(MATRIX)

test-debug: prerequisites
	@$(MATRIX) --debug

test-all: prerequisites
	@$(MATRIX) --all

test-faults: prerequisites
	@$(MATRIX) --faults
	@$(VM)/coverage $(if $(ONLY),,--least 90)

soak: prerequisites
	@$(VM)/matrix --soak

test-release: prerequisites
	@$(MATRIX) --release

cross: prerequisites
	@$(VM)/tests/cross.py

bench: prerequisites
	@tools/testing/bench/run $(if $(ONLY),--only '$(ONLY)')

lint: prerequisites
	@$(VM)/in-root -- scripts/lint $(ONLY)

help:
	@echo 'The driver, for the running kernel or the one in KDIR=DIR:'
	@echo '  make            build bnxt_re.ko, in build/RELEASE or O=DIR'
	@echo '  make install    install it so that modprobe prefers it (DESTDIR=DIR to stage)'
	@echo '                  and bnxt_re-setup and bnxt_re-stat, under PREFIX=/usr/local'
	@echo '  make uninstall  go back to the stock driver'
	@echo '  make hw-check   test a real adapter, as root, and write a report to attach to a bug'
	@echo '                  DEV=DEVICE, PEER=DEVICE or ADDRESS, BOND=BOND, DISRUPT=1, ONLY=REGEX'
	@echo '  make selftests  only build its tests'
	@echo '  make clean      remove everything built in this checkout'
	@echo
	@echo 'The optional libibverbs provider, for the installed rdma-core or RDMA_CORE=SOURCE:'
	@echo '  make provider   build it in build/provider or O=DIR, and say how to try it'
	@echo '  make provider-deb  package it, in build'
	@echo
	@echo 'For other machines:'
	@echo '  make deb        build the DKMS package for Debian, Ubuntu and Proxmox, in build'
	@echo '  make rpm        the same for Enterprise Linux'
	@echo '  make patches    write a series for the newest kernel, or KSRC=DIR, in build/patches'
	@echo '  make cross      compile for arm64 with 4 and 64 KiB pages, and big-endian ppc64'
	@echo
	@echo 'On emulated adapters, with nothing to set up first:'
	@echo '  make demo       boot a guest, send RDMA traffic and show the counters'
	@echo '  make test       run a sample of the tests that touches every chip'
	@echo '  make test-debug  run a sample on a kernel with sanitizers, which it first builds'
	@echo '  make test-all   run every kernel, chip, PF and VF, and rdma-core version'
	@echo '                  ONLY=REGEX picks tests by BOOT/TEST; see $(VM)/matrix --list'
	@echo '  make test-faults  inject every fault on a kernel with sanitizers; print coverage'
	@echo '                  These two go on from where they stopped, unless given AFRESH=1'
	@echo '  make soak       half an hour of random faults under checked traffic'
	@echo '  make test-release  test the package, the patches, the cross-builds and hw-check'
	@echo '  make bench      count instructions, commands and memory beside the stock driver'
	@echo '  make lint       check the style and types of everything, and build the manual'
	@echo '                  ONLY="CHECK... FILE..." narrows it; see scripts/lint'
