/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What verbs_client and a running case say to each other. A user case is a child process behind
 * a socket, and a kernel case is a thread behind /dev/bnxt_re_test.
 *
 * verbs_client writes one job and reads messages until a verdict. It answers each MSG_SHELL with
 * a reply.
 */
#ifndef BNXT_RE_TEST_PROTOCOL_H
#define BNXT_RE_TEST_PROTOCOL_H

#include <linux/types.h>

struct job_side {
	char device[64];
	__u8 gid[16];
	__u32 gid_index;
};

struct job {
	char name[48];		/* empty to list the cases */
	struct job_side side[2];
	__u32 patience_ms;	/* the bound on each wait */
	__u8 stock;		/* leave out what the in-tree driver is known to fail */
	__u8 old_kernel;	/* before Linux 7 */
	__u8 en_mirrors;	/* Linux 6.18 or later */
	__u8 model;		/* nicctl is there */
};

enum case_set {
	CASE_SMOKE,		/* in every set */
	CASE_DEFAULT,
	CASE_BY_NAME,		/* slow or disruptive */
};

enum message_type {
	MSG_CASE,		/* one line of the list */
	MSG_NOTE,
	MSG_SHELL,		/* run this command */
	MSG_PASS,
	MSG_SKIP,
	MSG_FAIL,
};

struct message {
	__u32 type;
	__u32 set;
	char text[248];
};

struct reply {
	__s64 value;		/* the number that the command printed */
	__s64 status;
};

#endif
