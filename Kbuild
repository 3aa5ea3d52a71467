# SPDX-License-Identifier: GPL-2.0
#
# The out-of-tree build: the driver's own Makefile, and what compat/ adds to it. The top-level
# Makefile has put features.mk here, and bnxt_en's header if the kernel doesn't ship it.

top := $(abspath $(src))
driver := drivers/infiniband/hw/bnxt_re

include $(top)/features.mk

# Our user ABI header has to win over the kernel's, which may be older.
export NOSTDINC_FLAGS += -I$(top)/include/uapi -I$(top)/bnxt_en

subdir-ccflags-y += $(addprefix -DHAVE_,$(features)) -I$(top)/$(driver) \
	-idirafter $(top)/$(driver)/compat/include -include $(top)/$(driver)/compat/compat.h

include $(top)/$(driver)/Makefile
bnxt_re-y += $(addprefix compat/, en.o module.o ops.o port_events.o suspend.o work.o)
bnxt_re-y := $(addprefix $(driver)/,$(bnxt_re-y))

# The kernel's own settings describe the stock driver. The KUnit tests can't link to compat/work.c.
obj-y :=
obj-m := bnxt_re.o $(if $(and $(CONFIG_KUNIT),$(filter DISABLE_WORK,$(features))),$(driver)/tests/)
