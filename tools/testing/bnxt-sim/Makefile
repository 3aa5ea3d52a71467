# SPDX-License-Identifier: GPL-2.0
#
# make [O=DIR] [SANITIZE=1] KDIR=DIR [tests]
#
# HWRM's layouts come from <linux/bnxt/hsi.h> of the kernel at KDIR.
# SANITIZE=1, which the rig always uses, adds ASan and UBSan. To build it by hand:
#
#   tools/testing/vm/in-root --kernel latest -- make -C tools/testing/bnxt-sim O=/src/build/sim

O ?= build
PACKAGES := glib-2.0 gio-unix-2.0 zlib libpcap

# Debian keeps the headers that all architectures share in a directory of their own.
HSI := $(firstword $(wildcard $(addsuffix /include/linux/bnxt/hsi.h, \
	$(KDIR) $(KDIR)/source $(patsubst %-amd64,%-common,$(realpath $(KDIR))))))

CFLAGS ?= -O2 -g
SIM_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Wno-sign-compare \
	-Wmissing-prototypes -Werror -fno-strict-aliasing -MMD -MP
SIM_CPPFLAGS := -iquote . -Iinclude -iquote ../../../drivers/infiniband/hw/bnxt_re \
	-isystem $(O)/include $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
ifeq ($(SANITIZE),1)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

SOURCES := $(filter-out nicctl.c,$(wildcard *.c roce/*.c))
OBJECTS := $(SOURCES:%.c=$(O)/%.o)
TEST_OBJECTS := $(patsubst %.c,$(O)/%.o,$(wildcard tests/*.c))

all: $(O)/bnxt-sim $(O)/nicctl
tests: $(O)/test-checks

$(O)/bnxt-sim: $(OBJECTS)
$(O)/test-checks: $(TEST_OBJECTS) $(filter-out $(O)/main.o,$(OBJECTS))
$(O)/bnxt-sim $(O)/test-checks:
	$(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(shell pkg-config --libs $(PACKAGES))

$(O)/nicctl: nicctl.c
	@mkdir -p $(@D)
	$(CC) $(SIM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $<

$(O)/%.o: %.c Makefile | $(O)/include/linux/bnxt/hsi.h
	@mkdir -p $(@D)
	$(CC) $(SIM_CPPFLAGS) $(SIM_CFLAGS) $(CFLAGS) $(SANITIZERS) -c -o $@ $<

# The tests take longer to optimize than to run, and their tables leave trailing members out.
$(TEST_OBJECTS): override CFLAGS += -O0 -Wno-missing-field-initializers

# A copy, since the kernel's other headers must stay off the search path
$(O)/include/linux/bnxt/hsi.h: $(HSI)
	$(if $(HSI),,$(error No <linux/bnxt/hsi.h> in KDIR='$(KDIR)': use the latest kernel's headers))
	install -D -m 644 $< $@

clean:
	$(RM) -r $(OBJECTS) $(OBJECTS:.o=.d) $(addprefix $(O)/,bnxt-sim nicctl nicctl.d include)
	$(RM) $(TEST_OBJECTS) $(TEST_OBJECTS:.o=.d) $(O)/test-checks

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)

.PHONY: all tests clean
