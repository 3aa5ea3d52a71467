// SPDX-License-Identifier: GPL-2.0
/* Firmware that won't let go of a consumer's memory, or is slow. The scripts clear the faults. */

#include <linux/auxiliary_bus.h>

#include "kernel.h"

#define SHORT_TIMEOUT	12

static void always(const char *opcode, const char *fault)
{
	shell("nicctl %s cmd %s %s times %d", near.job->device, opcode, fault, ALWAYS);
}

/* Returns the end on the near adapter. */
static struct end *working_pair(void)
{
	struct end *end;

	need_model();
	end = pair(.timeout = SHORT_TIMEOUT);
	transfer_one(end->peer, IB_WR_RDMA_WRITE, 100);
	return end;
}

static void expect_kept_out(struct end *end, u32 key)
{
	struct request request = plain_request(end->peer, IB_WR_RDMA_WRITE, 100);
	struct ib_wc wc;

	request.rkey = key;
	scribble(end->peer->buffer, request.sg, 1);
	post_send(end->peer, &request, 1);
	wait_for(ib_poll_cq(end->peer->send_cq->cq, 1, &wc) == 1, "the write did not complete");
	require(wc.status != IB_WC_SUCCESS, "the peer could still write");
	verify_memory();
}

static void test_key_not_revoked(void)
{
	struct ib_qp_attr init = { .qp_state = IB_QPS_INIT, .port_num = PORT };
	int mask = IB_QP_STATE | IB_QP_PORT | IB_QP_PKEY_INDEX | IB_QP_ACCESS_FLAGS;
	struct end *end = working_pair();
	struct region *region = region_new(end, end->buffer->addr, 16 * KIB, FULL_ACCESS);
	u32 key = region->rkey;

	always("DEALLOCATE_KEY", "fail");
	release(region);
	expect_kept_out(end, key);
	expect_event(&near, IB_EVENT_QP_FATAL, end->qp);

	/* No QP of the PD may start until the key is gone. */
	set_state(end, IB_QPS_RESET);
	require_eq(ib_modify_qp(end->qp, &init, mask), -EBUSY);
	shell("nicctl %s clear", near.job->device);
	wait_for(!ib_modify_qp(end->qp, &init, mask), "the PD stays closed");
}

static void test_qp_not_stopped(void)
{
	struct end *end = working_pair();

	near.dead = true;
	always("MODIFY_QP", "fail");
	set_state(end, IB_QPS_ERR);
	expect_kept_out(end, end->buffer->rkey);
	expect_event(&near, IB_EVENT_DEVICE_FATAL, NULL);
}

static void test_qp_not_destroyed(void)
{
	struct end *end = working_pair();

	near.dead = true;
	always("DESTROY_QP", "fail");
	release(end);
	expect_kept_out(end, end->buffer->rkey);
	expect_event(&near, IB_EVENT_DEVICE_FATAL, NULL);
}

/* The flush of its receive tells the consumer that the QP has stopped. */
static void test_silent_under_qp(void)
{
	struct end *end = working_pair();
	u64 id = post_recv(end, take(end->buffer, 100));
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	near.dead = true;
	always("any", "ignore");
	require_eq(ib_query_qp(end->qp, &attr, IB_QP_STATE, &init), -ETIMEDOUT);
	expect_completion(end->recv_cq, id, IB_WC_WR_FLUSH_ERR);
	expect_kept_out(end, end->buffer->rkey);
}

static int is_rdma_function(struct device *dev, void *found)
{
	if (strstarts(dev_name(dev), "bnxt_en.rdma."))
		*(struct auxiliary_device **)found = to_auxiliary_dev(dev);
	return 0;
}

static void resume_driver(void *object)
{
	struct auxiliary_device *adev = object;

	to_auxiliary_drv(adev->dev.driver)->resume(adev);
}

/* This case keeps the device from leaving, so the suspend gives up waiting for that. */
static void test_slow_stop(void)
{
	struct end *end = working_pair();
	struct auxiliary_device *adev = NULL;
	s64 qps = model_stat(&near, "qps");

	device_for_each_child(near.pd->device->dev.parent, &adev, is_rdma_function);
	require(adev, "there is no auxiliary device");
	must(to_auxiliary_drv(adev->dev.driver)->suspend(adev, PMSG_ON));
	defer(resume_driver, adev);

	expect_event(&near, IB_EVENT_QP_FATAL, end->qp);
	expect_kept_out(end, end->buffer->rkey);
	release(end);
	require_eq(model_stat(&near, "qps"), qps - 1);
}

static void test_reset_under_slow_stop(void)
{
	struct end *end = working_pair();
	s64 resets = model_stat(&near, "fw_resets");

	near.dead = true;
	shell("nicctl %s reset planned", near.job->device);
	expect_event(&near, IB_EVENT_QP_FATAL, end->qp);
	expect_kept_out(end, end->buffer->rkey);
	wait_for(model_stat(&near, "fw_resets") > resets, "firmware was not reset");
}

/* Only the first caller that can't sleep waits for silent firmware. */
static void test_atomic_in_doubt(void)
{
	struct rdma_ah_attr path;
	struct end *end;
	u64 start;

	need_model();
	end = pair(.ud = true);
	path_init(&path, end);
	always("CREATE_AH", "ignore");
	always("QUERY_VERSION", "ignore");
	require_eq(PTR_ERR_OR_ZERO(rdma_create_ah(near.pd, &path, 0)), -ETIMEDOUT);
	start = now_ms();
	require_eq(PTR_ERR_OR_ZERO(rdma_create_ah(near.pd, &path, 0)), -EAGAIN);
	require(now_ms() - start < 2000, "the second caller waited too");
	shell("nicctl %s clear", near.job->device);
}

const struct test_case exposure_cases[] = {
	BY_NAME(key_not_revoked),
	BY_NAME(qp_not_stopped),
	BY_NAME(qp_not_destroyed),
	BY_NAME(silent_under_qp),
	BY_NAME(slow_stop),
	BY_NAME(reset_under_slow_stop),
	BY_NAME(atomic_in_doubt),
	{}
};
