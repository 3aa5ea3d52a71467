# SPDX-License-Identifier: GPL-2.0

KDIR	?= /lib/modules/$(shell uname -r)/build
RELEASE	:= $(shell sed -n 's/.*UTS_RELEASE "\(.*\)"/\1/p' \
		$(KDIR)/include/generated/utsrelease.h 2>/dev/null)
O	?= build/$(RELEASE)
OUT	:= $(abspath $(O))
MODULE	:= drivers/infiniband/hw/bnxt_re/bnxt_re.ko
SOURCES	= Kbuild $(shell find drivers include -name Makefile -o -name '*.mk' -o \
		-name '*.[ch]' ! -name '*.mod.c')
VM	:= tools/testing/vm

# depmod prefers updates/ to the kernel's own modules.
INSTALL_MOD_PATH ?= $(DESTDIR)
INSTALLED := $(INSTALL_MOD_PATH)/lib/modules/$(RELEASE)/updates/bnxt_re.ko
PREFIX	?= /usr/local
STAT	:= $(DESTDIR)$(PREFIX)/bin/bnxt_re-stat
MEANINGS := $(DESTDIR)$(PREFIX)/share/bnxt_re/counters.rst
DEPMOD	= depmod $(if $(INSTALL_MOD_PATH),-b $(INSTALL_MOD_PATH)) $(RELEASE)

# These are ours. kbuild would take them for its own.
unexport O
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

.PHONY: modules kernel-found install uninstall clean prerequisites demo test test-all lint help
.PHONY: test-faults soak bench

# Before 6.13, kbuild writes next to a module's sources. Give it a tree of links to them, so that
# one checkout can build for several kernels.
modules: kernel-found
	@mkdir -p $(OUT)
	@scripts/bnxt-en-headers $(KDIR) $(OUT)/bnxt_en
	@find $(OUT) -xtype l -delete
	@for file in $(SOURCES); do test -L $(OUT)/$$file || \
		{ mkdir -p $(OUT)/$$(dirname $$file) && ln -sr $$file $(OUT)/$$file; } || exit; done
	@$(MAKE) --no-print-directory -C $(KDIR) M=$(OUT) \
		$$(test -d $(OUT)/bnxt_en && echo BNXT_EN_INCLUDE=$(OUT)/bnxt_en) modules
	@ln -sf $(MODULE) $(OUT)/bnxt_re.ko
	@ln -sfr $(OUT)/$(MODULE) bnxt_re.ko
	@echo "The module is $(O)/bnxt_re.ko"

kernel-found:
	@test -n "$(RELEASE)" || { \
		echo "There are no kernel headers in $(KDIR)."; \
		echo "Install linux-headers-$$(uname -r), or set KDIR to a kernel's build directory."; \
		echo "'make demo' and 'make test' need neither."; false; } >&2

install: modules
	install -D -m 644 $(OUT)/bnxt_re.ko $(INSTALLED)
	install -D tools/bnxt_re-stat/bnxt_re-stat $(STAT)
	install -D -m 644 Documentation/infiniband/bnxt_re/counters.rst $(MEANINGS)
	$(DEPMOD)

uninstall: kernel-found
	rm -f $(INSTALLED) $(STAT) $(MEANINGS)
	$(DEPMOD)

clean:
	rm -rf build bnxt_re.ko

prerequisites:
	@$(VM)/prerequisites

demo: prerequisites
	@echo 'Booting a guest, after building whatever it needs.'
	@$(VM)/run --no-selftests --timeout 600 -- demo

test: prerequisites
	@$(VM)/matrix $(if $(ONLY),--only '$(ONLY)')

test-all: prerequisites
	@$(VM)/matrix --all $(if $(ONLY),--only '$(ONLY)')

test-faults: prerequisites
	@$(VM)/matrix --faults $(if $(ONLY),--only '$(ONLY)')
	@$(VM)/coverage $(if $(ONLY),,--least 90)

soak: prerequisites
	@$(VM)/matrix --soak

bench: prerequisites
	@tools/testing/bench/run $(if $(ONLY),--only '$(ONLY)')

lint: prerequisites
	@$(VM)/in-root -- scripts/lint $(ONLY)

help:
	@echo 'The driver, for the running kernel or the one in KDIR=DIR:'
	@echo '  make            build bnxt_re.ko, in build/RELEASE or O=DIR'
	@echo '  make install    install it so that modprobe prefers it (DESTDIR=DIR to stage)'
	@echo '                  and bnxt_re-stat, under PREFIX=/usr/local'
	@echo '  make uninstall  go back to the stock driver'
	@echo '  make clean      remove everything built in this checkout'
	@echo
	@echo 'On emulated adapters, with nothing to set up first:'
	@echo '  make demo       boot a guest, send RDMA traffic and show the counters'
	@echo '  make test       run a sample of the tests that touches every chip'
	@echo '  make test-all   run every kernel, chip, PF and VF, and rdma-core version'
	@echo '                  ONLY=REGEX picks tests by BOOT/TEST; see $(VM)/matrix --list'
	@echo '  make test-faults  inject every fault on a kernel with sanitizers; print coverage'
	@echo '  make soak       half an hour of random faults under checked traffic'
	@echo '  make bench      count instructions, commands and memory beside the stock driver'
	@echo '  make lint       check the style and types of everything, and build the manual'
	@echo '                  ONLY="CHECK... FILE..." narrows it; see scripts/lint'
