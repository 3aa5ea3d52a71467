# SPDX-License-Identifier: GPL-2.0
# Builds the selftests' programs into $(O), and their modules for the kernel in $(KDIR).

TEST_PROGS := smoke.sh user_verbs.sh kernel_verbs.sh programs.sh gids.sh lifecycle.sh
TEST_PROGS += counters.sh diag.sh
TEST_PROGS += unit.sh faults.sh
TEST_PROGS += sweep.sh allocations.sh soak.sh
TEST_PROGS += user_input.sh isolation.sh limits.sh random_verbs.sh
TEST_PROGS += loss.sh firmware_setup.sh
TEST_PROGS += model.sh soft_roce.sh storage.sh middleware.sh
TEST_PROGS += disruptions.sh overlaps.sh nonsense.sh

O ?= $(CURDIR)
KDIR ?= /lib/modules/$(shell uname -r)/build
KSELFTEST_DIR ?= $(CURDIR)/../../..
OUT := $(abspath $(O))
# To kbuild, O would mean the kernel's own output directory.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
unexport O

CFLAGS ?= -O2 -g
CLIENT_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Werror -I$(KSELFTEST_DIR) \
		 -I$(CURDIR)/../../../../../../include/uapi

SHARED_SOURCES := $(wildcard client/*.[ch])
USER_OBJECTS := $(patsubst client/%.c,$(OUT)/user/%.o,$(wildcard client/*.c client/user/*.c))
RANDOM_OBJECTS := $(patsubst client/%.c,$(OUT)/user/%.o,$(wildcard client/random/*.c))

all: $(OUT)/verbs_client $(OUT)/random_verbs $(OUT)/checked_load $(OUT)/bnxt_re_test.ko

$(OUT)/user/%.o: client/%.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) -MMD -MP -c -o $@ $<

$(OUT)/verbs_client: $(USER_OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ -libverbs -pthread

$(OUT)/random_verbs: $(RANDOM_OBJECTS)
	$(CC) $(LDFLAGS) -o $@ $^ -libverbs

$(OUT)/checked_load: $(wildcard load/*.[ch])
	$(CC) $(CFLAGS) $(CLIENT_CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^) -libverbs -pthread

# Before Linux 6.13, kbuild can only build a module where its sources are.
$(OUT)/bnxt_re_test.ko: client/Kbuild $(SHARED_SOURCES) $(wildcard client/kernel/*.[ch])
	@mkdir -p $(OUT)/module
	cp -rsf $(CURDIR)/client/. $(OUT)/module
	$(MAKE) -C $(KDIR) M=$(OUT)/module modules
	cp $(OUT)/module/*.ko $(OUT)

clean:
	rm -rf $(addprefix $(OUT)/,user module verbs_client random_verbs checked_load *.ko)

-include $(USER_OBJECTS:.o=.d) $(RANDOM_OBJECTS:.o=.d)

.PHONY: all clean
