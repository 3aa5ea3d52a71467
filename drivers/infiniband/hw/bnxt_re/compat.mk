# SPDX-License-Identifier: GPL-2.0
# Out of tree, the kernel's own settings may be "n", and describe the stock driver.

CONFIG_INFINIBAND_BNXT_RE := m
CONFIG_INFINIBAND_BNXT_RE_KUNIT_TEST := $(CONFIG_KUNIT:y=m)

bnxt_re-y := compat.o
