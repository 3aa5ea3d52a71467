# SPDX-License-Identifier: GPL-2.0
# Builds bnxt_re_bench.ko into $(O), for the kernel in $(KDIR). "make user" builds count_verbs.

KDIR ?= /lib/modules/$(shell uname -r)/build
OUT := $(abspath $(O))
# To kbuild, O would mean the kernel's own output directory.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

# Before Linux 6.13, kbuild can only build a module where its sources are.
all:
	$(if $(O),,$(error O must name the output directory))
	cp -rsf $(CURDIR)/client/. $(OUT)
	$(MAKE) -C $(KDIR) M=$(OUT) modules

user:
	$(CC) -O2 -Wall -Werror -o $(OUT)/count_verbs user.c -libverbs

.PHONY: all user
