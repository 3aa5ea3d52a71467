/* SPDX-License-Identifier: GPL-2.0 */
/* This directory is searched last, so it serves only a kernel that lacks the header. */
#include <rdma/ib_umem.h>
