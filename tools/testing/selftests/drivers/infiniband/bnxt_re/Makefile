# SPDX-License-Identifier: GPL-2.0
# The modules are for the kernel in $(KDIR), and are left out if there is none.

# What only an adapter can settle comes first.
TEST_PROGS := hardware.sh smoke.sh user_verbs.sh kernel_verbs.sh programs.sh
TEST_PROGS += gids.sh counters.sh diag.sh middleware.sh
TEST_PROGS += user_input.sh isolation.sh limits.sh random_verbs.sh provider.sh
TEST_PROGS += soft_roce.sh storage.sh bond_check.sh lifecycle.sh unit.sh
# These need the adapter model.
TEST_PROGS += model.sh loss.sh firmware_setup.sh faults.sh sweep.sh allocations.sh
TEST_PROGS += disruptions.sh overlaps.sh nonsense.sh soak.sh
TEST_PROGS += starts.sh parking.sh restarts.sh exposure.sh tolerance.sh
TEST_PROGS += variants.sh dcb.sh gid_faults.sh qp1.sh qp_counters.sh identity.sh
TEST_PROGS += lossless.sh monitoring.sh bond.sh bond_traffic.sh bond_sweep.sh vf_view.sh

TEST_FILES := $(wildcard lib*.sh *.py) lib
TEST_GEN_FILES := verbs_client random_verbs checked_load churn
EXTRA_CLEAN = $(OUTPUT)/user $(OUTPUT)/module

KDIR ?= /lib/modules/$(shell uname -r)/build
ifneq ($(wildcard $(KDIR)/Module.symvers),)
TEST_GEN_FILES += bnxt_re_test.ko bnxt_re_sriov.ko bnxt_re_static_msix.ko bnxt_re_tx_timeout.ko
endif

KSELFTEST_DIR ?= ../../..
include $(KSELFTEST_DIR)/lib.mk

CFLAGS += -O2 -g -std=gnu11 -Wall $(KHDR_INCLUDES)
LDLIBS += -libverbs -pthread
export SELFTEST_BUILD := $(OUTPUT)

objects = $(patsubst %.c,$(OUTPUT)/user/%.o,$(wildcard $(1)))

$(OUTPUT)/user/%.o: %.c
	@mkdir -p $(@D)
	$(call msg,CC,,$@)
	$(Q)$(CC) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OUTPUT)/verbs_client: $(call objects,client/*.c client/user/*.c)
$(OUTPUT)/random_verbs: $(call objects,client/random/*.c)
$(OUTPUT)/checked_load: $(call objects,load/*.c)
$(OUTPUT)/churn: $(call objects,client/churn/*.c)
$(filter-out %.ko,$(TEST_GEN_FILES)):
	$(call msg,LINK,,$@)
	$(Q)$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# Before Linux 6.13, kbuild can only build a module where its sources are. Nor may it see the
# variables of the build that this one is a part of.
$(OUTPUT)/bnxt_re_test.ko: client/Kbuild $(wildcard client/*.[ch] client/kernel/*.[ch])
	@mkdir -p $(OUTPUT)/module
	$(Q)cp -rsf $(CURDIR)/client/. $(OUTPUT)/module
	$(Q)env -u O -u KBUILD_OUTPUT -u sub_make_done $(MAKE) -C $(KDIR) M=$(OUTPUT)/module modules
	$(Q)cp $(OUTPUT)/module/*.ko $(OUTPUT)

$(patsubst %,$(OUTPUT)/bnxt_re_%.ko,sriov static_msix tx_timeout): $(OUTPUT)/bnxt_re_test.ko ;

MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))

-include $(wildcard $(OUTPUT)/user/*/*.d $(OUTPUT)/user/*/*/*.d)
