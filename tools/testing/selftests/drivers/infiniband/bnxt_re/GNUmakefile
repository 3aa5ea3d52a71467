# SPDX-License-Identifier: GPL-2.0
# make reads this in place of the Makefile, and the patch series leaves it out.
# Out of tree, build into $(O), with the kselftest files of any kernel in $(KSELFTEST_DIR).

OUTPUT := $(abspath $(or $(O),.))
KHDR_INCLUDES := -I$(KSELFTEST_DIR) -I$(abspath ../../../../../../include/uapi)
# The runner looks for "settings" only below its own directory.
export kselftest_override_timeout ?= $(patsubst timeout=%,%,$(filter timeout=%,$(file <settings)))

include Makefile
