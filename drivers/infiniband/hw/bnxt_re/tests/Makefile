# SPDX-License-Identifier: GPL-2.0
#
# Each test compiles in the source that it tests, so the driver exports nothing for them.

obj-m += bnxt_re_kunit.o bnxt_re_64k_kunit.o

ccflags-y += -I$(src)/..

bnxt_re_kunit-y := caps_test.o counter_test.o layout_test.o mem_test.o sq_test.o
bnxt_re_64k_kunit-y := mem_64k_test.o
