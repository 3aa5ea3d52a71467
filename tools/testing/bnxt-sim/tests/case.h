/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How to write a case for a check of the model.
 *
 * A topic is a list of steps that a correct driver takes, and the model must accept them all in
 * silence. A case takes those steps up to one of them, and spoils that one. For example,
 *
 *	CASE("queue-size: a CQ", ALL, create_cq, CMD(create_cq, depth, 1))
 *
 * says that on every kind of PCI function, the step create_cq() with the depth in its command
 * changed to 1 yields exactly one violation, named "queue-size", whose detail contains "a CQ".
 * The colon and the words are needed only where several checks share a name.
 */
#ifndef SIM_TESTS_CASE_H
#define SIM_TESTS_CASE_H

#include <linux/bits.h>
#include <linux/types.h>
#include <stddef.h>

/* The PCI functions on which a step or a case runs */
enum {
	P4_PF = BIT(0),
	P4_VF = BIT(1),
	P5_PF = BIT(2),
	P5_VF = BIT(3),
	P7_PF = BIT(4),
	P7_VF = BIT(5),
	P4 = P4_PF | P4_VF,
	P5 = P5_PF | P5_VF,
	P7 = P7_PF | P7_VF,
	PF = P4_PF | P5_PF | P7_PF,
	VF = P4_VF | P5_VF | P7_VF,
	ALL = PF | VF,
};

/* What a step can hand to the adapter */
enum part {
	/* A struct bar_write, to either BAR */
	PART_WRITE,
	PART_DOORBELL,
	PART_HWRM_POINTER,
	PART_HWRM,
	PART_COMMAND,
	/* New memory, its page table, and the level above that */
	PART_PAGES,
	PART_TABLE,
	PART_DIRECTORY,
	/* Whatever else the step itself passes to host_spoil(), such as a WQE */
	PART_ENTRY,
	/* Plus the register's offset */
	PART_REGISTER,
};

/* The bits @mask of @size bytes at @offset become @value, in each such part that a step sends. */
struct edit {
	unsigned int part;
	size_t offset;
	size_t size;
	u64 mask;
	u64 value;
};

#define WHOLE	UINT64_MAX

#define EDIT(part, type, member, mask, value) \
	{ part, offsetof(struct type, member), sizeof(((struct type *)0)->member), mask, value }
#define WORD(part, index, mask, value)	{ part, (index) * sizeof(u64), sizeof(u64), mask, value }

#define WRITE(member, value)		EDIT(PART_WRITE, bar_write, member, WHOLE, value)
#define REG(offset, mask, value)	{ PART_REGISTER + (offset), 0, sizeof(u32), mask, value }
#define DB(field, value)		WORD(PART_DOORBELL, 0, BNXT_RE_DB_##field, value)
#define HWRM(type, member, value)	EDIT(PART_HWRM, hwrm_##type##_input, member, WHOLE, value)
#define CMD_BITS(type, ...)		EDIT(PART_COMMAND, bnxt_re_cmd_##type, __VA_ARGS__)
#define CMD(type, member, value)	CMD_BITS(type, member, WHOLE, value)
#define PTE(index, mask, value)		WORD(PART_TABLE, index, mask, value)
#define ENTRY(type, member, value)	EDIT(PART_ENTRY, type, member, WHOLE, value)

#define MAX_EDITS	3

struct step {
	void (*run)(void);
	unsigned int functions;
};

struct test_case {
	const char *text;
	const char *violation;
	unsigned int functions;
	/* The step that @run replaces, or NULL if it is taken in its own place */
	void (*place)(void);
	void (*run)(void);
	struct edit edits[MAX_EDITS];
};

/* The step is taken with these edits, even on a function that otherwise leaves it out. */
#define CASE(violation, functions, step, ...) \
	{ #step " " #__VA_ARGS__, violation, functions, NULL, step, { __VA_ARGS__ } }

/* Where @place is due, @step is taken instead. It need not be in the topic's list. */
#define CASE_AT(violation, functions, place, step, ...) \
	{ #step " at " #place " " #__VA_ARGS__, violation, functions, place, step, { __VA_ARGS__ } }

/* Both lists end with an empty entry. main.c lists the topics. */
struct topic {
	const char *name;
	const struct step *steps;
	const struct test_case *cases;
};

extern const struct topic bus_topic, ring_topic, ethernet_topic, firmware_topic, mailbox_topic,
	congestion_topic, address_topic, key_topic, cq_topic, srq_topic, qp_topic, wqe_topic,
	qp1_topic, dcb_topic, qp_stats_topic, lag_topic;

#endif
