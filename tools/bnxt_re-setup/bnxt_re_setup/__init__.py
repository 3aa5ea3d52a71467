# SPDX-License-Identifier: GPL-2.0
"""bnxt_re-setup: put /etc/bnxt_re.conf into force, and tell whether it is.

conf reads the file, with the vocabulary in keys, and goal works out all that it implies for one
device. Each subclass of part.Part reads and changes one group of settings. apply, check and show
are the commands, and only system touches the machine.
"""
