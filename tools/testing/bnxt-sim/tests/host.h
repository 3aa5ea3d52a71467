/* SPDX-License-Identifier: GPL-2.0 */
/* The computer around the adapter under test: its memory, and its ways to reach the adapter */
#ifndef SIM_TESTS_HOST_H
#define SIM_TESTS_HOST_H

#include <linux/bitfield.h>

#include "case.h"
#include "hsi/cmd_objects.h"
#include "hsi/event.h"
#include "hwrm.h"
#include "pci.h"
#include "ring.h"

#define PAGE		NIC_PAGE_SIZE
#define PAGE_SHIFT	12
#define IN_PAGE		GENMASK_ULL(11, 0)
#define PAGE_NUMBER	GENMASK_ULL(63, 12)

/* The addresses of two pages that the adapter must not write */
#define UNMAPPED	0x1000
#define READ_ONLY	0x3000
/* No object or ring has this ID. */
#define NO_SUCH_ID	0

struct host {
	struct nic *nic;
	/* Its bit, such as P5_PF */
	unsigned int function;
	/* Where it listens for QEMU */
	char *socket;
	/* The edits of the step that is being spoiled, or NULL */
	const struct edit *edits;
	/* A line for each violation, and for whatever else went wrong */
	GString *log;
};

extern struct host host;

static inline bool host_is(unsigned int functions)
{
	return host.function & functions;
}

/* host.c */
void host_start(unsigned int function, const char *dir);
void host_add_second_port(void);
void host_stop(void);
void host_walk(const struct step *steps, void (*end)(void));
void host_spoil(unsigned int part, void *data, size_t size);
void host_expect(bool ok, const char *what);
bool host_wait(const u8 *byte, u8 bit);

struct bar_write {
	u32 bar;
	u32 offset;
	u32 size;
	u64 value;
};

void host_write_register(u32 offset, u32 value);
void host_write_doorbell(u32 offset, u64 value, u32 size);
void host_ring(enum bnxt_re_db_type type, u32 id, u32 index, u64 more);
void host_ring_as_user(enum bnxt_re_db_type type, u32 id);

/* memory.c */
struct area {
	void *data;
	u64 addr;
	/* The address of its page table, if it has one */
	u64 table;
};

enum table_flags {
	FLAGS_NONE,
	FLAGS_VALID,
	/* The last two entries are marked as well. */
	FLAGS_QUEUE,
};

void memory_start(void);
void memory_stop(void);
struct area memory_alloc(size_t bytes);
struct area memory_alloc_paged(size_t bytes, enum table_flags flags);
u64 memory_directory(u64 table);

/* channels.c */
const void *hwrm_send(u16 type, void *request, size_t size);
void channel_open(const struct area *creq, u16 creq_id);
void channel_post(const void *command, size_t size);
u32 channel_await(void);
u32 command_send(enum bnxt_re_opcode opcode, void *command, size_t size);
void command_send_id(enum bnxt_re_opcode opcode, u32 id);
const void *command_query(enum bnxt_re_opcode opcode, void *command, size_t size);

#endif
