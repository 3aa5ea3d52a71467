/* SPDX-License-Identifier: GPL-2.0 */
/* Firmware commands: the channel that brings them, and their handlers */
#ifndef SIM_ROCE_COMMAND_H
#define SIM_ROCE_COMMAND_H

#include "engine.h"
#include "plan.h"

#define COMMAND_MAX_BYTES	256

struct command {
	struct roce *roce;
	/* Zero beyond what the driver sent. Of a TLV-wrapped command, the first record. */
	union {
		u8 bytes[COMMAND_MAX_BYTES];
		struct bnxt_re_cmd_hdr hdr;
		struct bnxt_re_cmd_id id;
		struct bnxt_re_cmd_read_context read_context;
		struct bnxt_re_cmd_init_fw init_fw;
		struct bnxt_re_cmd_set_resources set_resources;
		struct bnxt_re_cmd_set_lag set_lag;
		struct bnxt_re_cmd_create_qp create_qp;
		struct bnxt_re_cmd_modify_qp modify_qp;
		struct bnxt_re_cmd_create_srq create_srq;
		struct bnxt_re_cmd_create_cq create_cq;
		struct bnxt_re_cmd_resize_cq resize_cq;
		struct bnxt_re_cmd_alloc_key alloc_key;
		struct bnxt_re_cmd_free_key free_key;
		struct bnxt_re_cmd_reg_mr reg_mr;
		struct bnxt_re_cmd_add_gid add_gid;
		struct bnxt_re_cmd_modify_gid modify_gid;
		struct bnxt_re_cmd_create_ah create_ah;
		struct bnxt_re_cmd_modify_cc modify_cc;
		struct bnxt_re_cmd_alloc_qp_stats alloc_qp_stats;
	};
	u32 length;
	bool wrapped;
	struct bnxt_re_cmd_modify_cc_tlv tlv;

	enum plan_kind fault;
	unsigned int timer;
	bool executed;
	/* The reply names an object that was not made. */
	bool pretended;
	struct bnxt_re_creqe reply;
	/* A notification for this ring that follows the reply */
	bool has_straggler;
	u32 straggler_ring;
	struct bnxt_re_nqe straggler;
	/* An event that follows the reply, if it has a type */
	struct bnxt_re_creqe last_word;
};

/* mailbox.c */
void mailbox_init(struct roce *roce);
void mailbox_reset(struct roce *roce);
void mailbox_free(struct roce *roce);
bool mailbox_ring_freed(struct roce *roce, u32 ring);
void mailbox_event(struct roce *roce, const struct bnxt_re_creqe *event);
bool mailbox_fault_control(struct nic *nic, int argc, char **argv, GString *out);
bool mailbox_event_control(struct nic *nic, int argc, char **argv, GString *out);

/* command.c */
void command_excuse_driver(struct command *cmd);
void command_execute(struct command *cmd);
bool command_refuse(struct command *cmd, enum bnxt_re_cmd_status status);
void *command_object(struct command *cmd, enum kind kind, u32 id);
void *command_create(struct command *cmd, enum kind kind, size_t size, u32 id);
bool command_may_destroy(struct command *cmd, struct object *object);
bool command_answer(struct command *cmd, const void *answer, size_t needed, size_t size);
void command_garble(struct command *cmd, void *result, size_t size);
void command_side_header(struct command *cmd, struct bnxt_re_resp_hdr *hdr);
bool command_check_dpi(struct command *cmd, u32 dpi);
bool command_check_pd(struct command *cmd, u32 pd);

/* noise.c */
void noise_qp_stopped(struct qp *qp);
void noise_destroy(struct command *cmd, struct object *object);

/* layout.c */
bool layout_check(struct command *cmd);
void layout_trace(struct command *cmd);

/* A handler returns false to refuse a bad parameter, or command_refuse() for another reason. */
bool do_create_qp(struct command *cmd);
bool do_destroy_qp(struct command *cmd);
bool do_modify_qp(struct command *cmd);
bool do_query_qp(struct command *cmd);
bool do_create_srq(struct command *cmd);
bool do_destroy_srq(struct command *cmd);
bool do_query_srq(struct command *cmd);
bool do_create_cq(struct command *cmd);
bool do_destroy_cq(struct command *cmd);
bool do_resize_cq(struct command *cmd);
bool do_allocate_key(struct command *cmd);
bool do_deallocate_key(struct command *cmd);
bool do_register_mr(struct command *cmd);
bool do_deregister_mr(struct command *cmd);
bool do_add_gid(struct command *cmd);
bool do_modify_gid(struct command *cmd);
bool do_delete_gid(struct command *cmd);
bool do_create_ah(struct command *cmd);
bool do_destroy_ah(struct command *cmd);
bool do_initialize(struct command *cmd);
bool do_deinitialize(struct command *cmd);
bool do_query_function(struct command *cmd);
bool do_set_resources(struct command *cmd);
bool do_set_aggregation(struct command *cmd);
bool do_read_context(struct command *cmd);
bool do_query_version(struct command *cmd);
bool do_mirror(struct command *cmd);
bool do_modify_cc(struct command *cmd);
bool do_query_cc(struct command *cmd);
bool do_query_stats(struct command *cmd);
bool do_query_ext_stats(struct command *cmd);
bool do_alloc_qp_stats(struct command *cmd);
bool do_free_qp_stats(struct command *cmd);
bool do_query_qp_stats(struct command *cmd);

#endif
