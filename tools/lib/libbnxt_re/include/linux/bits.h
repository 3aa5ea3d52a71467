/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For hsi/. rdma-core has BIT() and GENMASK() under the kernel's names. */
#include <util/util.h>
