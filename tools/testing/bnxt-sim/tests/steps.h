/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that several topics take, and what those steps leave behind */
#ifndef SIM_TESTS_STEPS_H
#define SIM_TESTS_STEPS_H

#include "host.h"
#include "hsi/cqe.h"
#include "hsi/wqe.h"

#define PD		7
#define SQ_WQES		256
#define RQ_WQES		16
#define WQE_BYTES	(BNXT_RE_STATIC_SLOTS * BNXT_RE_SLOT_SIZE)
/* The first values that are out of range on every function */
#define BAD_DPI		0x400
#define BAD_PD		0x10000

struct test_ring {
	u16 id;
	enum ring_type type;
	u16 vector;
	struct area area;
};

struct test_qp {
	u32 id;
	enum bnxt_re_qp_type type;
	struct area sq;
	struct area rq;
	u32 sent;
	u32 psn;
};

struct wqe_image {
	struct bnxt_re_wqe_head head;
	union bnxt_re_wqe_ext ext;
	struct bnxt_re_sge sge;
};

struct driver {
	struct test_ring nq;
	u32 stats;
	u32 gid;
	u32 key;
	u32 cq;
	const struct bnxt_re_cqe *next_cqe;
	u32 srq;
	struct test_qp qp;
};

/* A step sets each member before another reads it. */
extern struct driver driver;

/* rings.c */
void alloc_ring(struct test_ring *ring, enum ring_type type, u16 vector, u16 parent);
void alloc_notifier(struct test_ring *ring, u16 vector);
void free_ring(const struct test_ring *ring);
void advance_ring(const struct test_ring *ring, u32 index);
void alloc_nq(void);
void free_nq(void);

/* ethernet.c */
void alloc_stats(void);
void free_stats(void);

/* firmware.c */
void start_firmware(void);
void stop_firmware(void);

/* address.c */
void add_gid(void);
void delete_gid(void);

/* keys.c */
void alloc_key(enum bnxt_re_key_type type, u8 flags);
void free_key(enum bnxt_re_key_type type);

/* cq.c */
void create_cq(void);
void poll_cq(void);
void destroy_cq(void);

/* qp.c */
struct bnxt_re_cmd_create_qp prepare_qp(enum bnxt_re_qp_type type);
void create_rc(void);
void to_init(void);
void to_rtr(void);
void to_rts(void);
void destroy_qp(void);

/* wqe.c */
void post_send_wqe(struct wqe_image *wqe, u32 packets);
void post_receive_wqe(const struct area *ring, enum bnxt_re_db_type type, u32 id);

#endif
