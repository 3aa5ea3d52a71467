/* SPDX-License-Identifier: GPL-2.0 */
/* Sending an HWRM request, for this directory alone */
#ifndef BNXT_RE_HWRM_SEND_H
#define BNXT_RE_HWRM_SEND_H

#include "hwrm.h"

#define BNXT_RE_THIS_FUNCTION	0xffff

int bnxt_re_hwrm_send(struct bnxt_re_dev *rdev, u16 type, void *req, size_t req_size, void *resp,
		      size_t resp_size);
int bnxt_re_hwrm_send_via(struct bnxt_re_dev *rdev, struct bnxt_re_en *en, u16 type, void *req,
			  size_t req_size, void *resp, size_t resp_size);
int bnxt_re_hwrm_send_free(struct bnxt_re_dev *rdev, u16 type, void *req, size_t size);
int bnxt_re_hwrm_query_config(struct bnxt_re_dev *rdev, struct bnxt_re_hwrm_config_reply *cfg);
int bnxt_re_hwrm_get_version(struct bnxt_re_dev *rdev, struct bnxt_re_hwrm_version_reply *ver);

#endif
