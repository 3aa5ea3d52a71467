# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# scripts/make-provider puts this directory, and the driver's hsi/, into a copy of rdma-core.

include_directories(BEFORE include)

# Two calls have gained an argument since rdma-core 50.
file(READ "${PROJECT_SOURCE_DIR}/libibverbs/driver.h" DRIVER_H)
if (DRIVER_H MATCHES "ibv_cmd_get_context\\([^;]*ibv_fd_arr")
  add_definitions(-DHAVE_CONTEXT_FDS)
endif()
if (DRIVER_H MATCHES "ibv_cmd_reg_dmabuf_mr\\([^;]*ibv_command_buffer")
  add_definitions(-DHAVE_DMABUF_ATTRS)
endif()

rdma_provider(bnxt_re
  context.c
  cq.c
  domain.c
  doorbell.c
  failure.c
  objects.c
  poll.c
  poll_slow.c
  qp.c
  recv.c
  send.c
  send_ex.c
  srq.c
  window.c
  wq.c
)
