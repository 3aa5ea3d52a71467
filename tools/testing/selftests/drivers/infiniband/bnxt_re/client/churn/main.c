// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: churn DEVICE THREADS [ROUNDS]
 *
 * Each thread opens the device, makes one object of each kind and destroys them again, for so many
 * rounds or until it is killed. Exits with 1 if any call has failed.
 */

#include <errno.h>
#include <infiniband/verbs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_THREADS	256
#define PAUSE_US	100000

static const char *device_name;
static unsigned long rounds;
static atomic_uint failures;
static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;

static struct ibv_context *open_device(void)
{
	struct ibv_device **list = ibv_get_device_list(NULL);
	struct ibv_context *context = NULL;

	pthread_mutex_lock(&opening);
	for (int i = 0; list && list[i]; i++)
		if (!strcmp(ibv_get_device_name(list[i]), device_name))
			context = ibv_open_device(list[i]);
	pthread_mutex_unlock(&opening);
	if (list)
		ibv_free_device_list(list);
	return context;
}

/*
 * rdma-core's provider has one copy of a device's limits, which are zero while any thread opens the
 * device. It then refuses a QP without setting errno, and without the driver having heard of it.
 */
static struct ibv_qp *create_qp(struct ibv_pd *pd, struct ibv_qp_init_attr *init)
{
	struct ibv_qp *qp;

	errno = 0;
	qp = ibv_create_qp(pd, init);
	if (qp || errno)
		return qp;
	pthread_mutex_lock(&opening);
	qp = ibv_create_qp(pd, init);
	pthread_mutex_unlock(&opening);
	return qp;
}

static bool churn_qp(struct ibv_pd *pd, struct ibv_cq *cq)
{
	struct ibv_qp_init_attr init = {
		.qp_type = IBV_QPT_RC,
		.send_cq = cq,
		.recv_cq = cq,
		.cap = { 1, 1, 1, 1 },
	};
	struct ibv_qp *qp = create_qp(pd, &init);

	return qp && !ibv_destroy_qp(qp);
}

static bool churn_mr(struct ibv_pd *pd)
{
	static char buffer[64];
	struct ibv_mr *mr = ibv_reg_mr(pd, buffer, sizeof(buffer), IBV_ACCESS_LOCAL_WRITE);

	return mr && !ibv_dereg_mr(mr);
}

static bool churn_srq(struct ibv_pd *pd)
{
	struct ibv_srq_init_attr init = { .attr = { .max_wr = 1, .max_sge = 1 } };
	struct ibv_srq *srq = ibv_create_srq(pd, &init);

	return srq && !ibv_destroy_srq(srq);
}

static bool churn_context(struct ibv_context *context)
{
	struct ibv_cq *cq = ibv_create_cq(context, 1, NULL, NULL, 0);
	struct ibv_pd *pd = ibv_alloc_pd(context);
	bool good = cq && pd && churn_qp(pd, cq);

	good &= pd && churn_mr(pd);
	good &= pd && churn_srq(pd);
	good &= cq && !ibv_destroy_cq(cq);
	good &= pd && !ibv_dealloc_pd(pd);
	return good;
}

static void *churn(void *unused)
{
	for (unsigned long round = 0; !rounds || round < rounds; round++) {
		struct ibv_context *context = open_device();
		bool good = context && churn_context(context);

		if (context)
			ibv_close_device(context);
		if (!good) {
			failures++;
			usleep(PAUSE_US);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MAX_THREADS];
	int count = argc > 2 ? atoi(argv[2]) : 0;

	if (count < 1 || count > MAX_THREADS) {
		fprintf(stderr, "usage: churn DEVICE THREADS [ROUNDS]\n");
		return 2;
	}
	device_name = argv[1];
	rounds = argc > 3 ? strtoul(argv[3], NULL, 10) : 0;
	for (int i = 0; i < count; i++)
		if (pthread_create(&threads[i], NULL, churn, NULL))
			return 2;
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	if (failures)
		fprintf(stderr, "%u rounds failed\n", failures);
	return !!failures;
}
