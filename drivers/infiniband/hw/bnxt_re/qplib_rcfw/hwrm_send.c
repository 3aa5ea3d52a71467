// SPDX-License-Identifier: GPL-2.0
/* Sending an HWRM request through bnxt_en, and how long to wait for it */
#include "hwrm_send.h"

#define NO_COMPLETION_RING	0xffff
#define VERSION_TIMEOUT_MS	500
#define DRAIN_TIMEOUT_MS	10

static const struct bnxt_re_hwrm_get_version version_request = {
	.major = BNXT_RE_INTERFACE_MAJOR,
	.minor = BNXT_RE_INTERFACE_MINOR,
	.update = BNXT_RE_INTERFACE_UPDATE,
};

static void fill_request_header(struct bnxt_re_hwrm_hdr *hdr, u16 type)
{
	hdr->type = cpu_to_le16(type);
	hdr->target = hdr->target ?: cpu_to_le16(BNXT_RE_THIS_FUNCTION);
	hdr->completion_ring = cpu_to_le16(NO_COMPLETION_RING);
}

static int hwrm_send_within(struct bnxt_re_dev *rdev, struct bnxt_re_en *en, u16 type, void *req,
			    size_t req_size, void *resp, size_t resp_size, u32 timeout_ms)
{
	int err;

	/* After a reset our IDs may be someone else's. */
	if (bnxt_re_dev_detached(rdev) || READ_ONCE(rdev->overdue))
		return -ENODEV;

	fill_request_header(req, type);
	err = bnxt_re_en_send(en, req, req_size, resp, resp_size, timeout_ms);
	WRITE_ONCE(rdev->hwrm_suspect, bnxt_re_hwrm_unsure(err));
	return err;
}

int bnxt_re_hwrm_get_version(struct bnxt_re_dev *rdev, struct bnxt_re_hwrm_version_reply *ver)
{
	struct bnxt_re_hwrm_get_version req = version_request;

	return hwrm_send_within(rdev, &rdev->func->en, BNXT_RE_HWRM_VER_GET, &req, sizeof(req), ver,
				ver ? sizeof(*ver) : 0, VERSION_TIMEOUT_MS);
}

/* Tells quickly whether firmware answers, which it doesn't during a reset either. */
bool bnxt_re_hwrm_answers(struct bnxt_re_dev *rdev)
{
	return !bnxt_re_hwrm_unsure(bnxt_re_hwrm_get_version(rdev, NULL));
}

/*
 * Returns when every request that bnxt_en has already accepted has ended. It sends them one at a
 * time and in order, and lets VER_GET join them even while it refuses all others.
 */
void bnxt_re_hwrm_drain(struct bnxt_re_en *en)
{
	struct bnxt_re_hwrm_get_version req = version_request;

	fill_request_header(&req.hdr, BNXT_RE_HWRM_VER_GET);
	bnxt_re_en_send(en, &req, sizeof(req), NULL, 0, DRAIN_TIMEOUT_MS);
}

/* Fills in the header of @req, but for a target that is set already. @resp may be NULL. */
int bnxt_re_hwrm_send_via(struct bnxt_re_dev *rdev, struct bnxt_re_en *en, u16 type, void *req,
			  size_t req_size, void *resp, size_t resp_size)
{
	/* An unload frees dozens of rings, and can't wait out a whole timeout for each. */
	if (READ_ONCE(rdev->hwrm_suspect) && !bnxt_re_hwrm_answers(rdev))
		return -ENODEV;

	return hwrm_send_within(rdev, en, type, req, req_size, resp, resp_size,
				rdev->caps.timeout_s * MSEC_PER_SEC);
}

/* The same, through the device's own function */
int bnxt_re_hwrm_send(struct bnxt_re_dev *rdev, u16 type, void *req, size_t req_size,
		      void *resp, size_t resp_size)
{
	return bnxt_re_hwrm_send_via(rdev, &rdev->func->en, type, req, req_size, resp, resp_size);
}

/*
 * Sends a request that frees an ID. A refusal gets a second try. A timeout doesn't, because the
 * first try may have worked and the ID may be another object's by now.
 */
int bnxt_re_hwrm_send_free(struct bnxt_re_dev *rdev, u16 type, void *req, size_t size)
{
	int err;

	if (READ_ONCE(rdev->maybe_reset))
		return -ENODEV;
	err = bnxt_re_hwrm_send(rdev, type, req, size, NULL, 0);
	if (err && err != -ENODEV && !bnxt_re_hwrm_unsure(err))
		err = bnxt_re_hwrm_send(rdev, type, req, size, NULL, 0);
	return err;
}
