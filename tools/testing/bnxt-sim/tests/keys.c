// SPDX-License-Identifier: GPL-2.0
/* Cases for keys, regions and their page tables */
#include <linux/pci_regs.h>

#include "steps.h"

#define REGION_BYTES	(3 * PAGE)

void alloc_key(enum bnxt_re_key_type type, u8 flags)
{
	struct bnxt_re_cmd_alloc_key cmd = { .type = type, .flags = flags, .pd = PD };

	driver.key = command_send(BNXT_RE_OP_ALLOCATE_MRW, &cmd, sizeof(cmd));
}

void free_key(enum bnxt_re_key_type type)
{
	struct bnxt_re_cmd_free_key cmd = { .type = type, .key = driver.key };

	command_send(BNXT_RE_OP_DEALLOCATE_KEY, &cmd, sizeof(cmd));
}

static void alloc_mr(void)
{
	alloc_key(BNXT_RE_KEY_MR, 0);
}

static void register_mr(void)
{
	struct bnxt_re_cmd_reg_mr cmd = {
		.hdr.flags = host_is(P4) ? 0 : BNXT_RE_REG_RELAXED,
		.shape = FIELD_PREP(BNXT_RE_REG_LEVELS, 2) |
			 FIELD_PREP(BNXT_RE_REG_PAGE_SHIFT, PAGE_SHIFT),
		.table_shift = PAGE_SHIFT,
		.key = driver.key,
		.root = memory_directory(memory_alloc_paged(REGION_BYTES, FLAGS_VALID).table),
		.length = REGION_BYTES,
	};

	command_send(BNXT_RE_OP_REGISTER_MR, &cmd, sizeof(cmd));
}

static void free_mr(void)
{
	free_key(BNXT_RE_KEY_MR);
}

static void alloc_dma_mr(void)
{
	alloc_key(BNXT_RE_KEY_PHYS_MR, 0);
}

static void register_dma_mr(void)
{
	struct bnxt_re_cmd_reg_mr cmd = { .key = driver.key, .length = UINT64_MAX };

	command_send(BNXT_RE_OP_REGISTER_MR, &cmd, sizeof(cmd));
}

static void free_dma_mr(void)
{
	free_key(BNXT_RE_KEY_PHYS_MR);
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ alloc_mr, ALL },
	{ register_mr, ALL },
	{ free_mr, ALL },
	{ alloc_dma_mr, ALL },
	{ register_dma_mr, ALL },
	{ free_dma_mr, ALL },
	{ stop_firmware, ALL },
	{}
};

static u8 read_config(u32 offset)
{
	u8 byte;

	pci_config_read(host.nic, offset, &byte, sizeof(byte));
	return byte;
}

static void register_with_strict_ordering(void)
{
	u8 cap = read_config(PCI_CAPABILITY_LIST), control;

	while (read_config(cap) != PCI_CAP_ID_EXP)
		cap = read_config(cap + PCI_CAP_LIST_NEXT);
	control = read_config(cap + PCI_EXP_DEVCTL) & ~PCI_EXP_DEVCTL_RELAX_EN;
	pci_config_write(host.nic, cap + PCI_EXP_DEVCTL, &control, sizeof(control));
	register_mr();
}

#define FLAG(flag)		CMD_BITS(reg_mr, hdr.flags, BNXT_RE_REG_##flag, 1)
#define SHAPE(field, value)	CMD_BITS(reg_mr, shape, BNXT_RE_REG_##field, value)
#define DIRECTORY(flag, value)	WORD(PART_DIRECTORY, 0, BNXT_RE_PTE_##flag, value)

static const struct test_case cases[] = {
	CASE("key-type: with flags", ALL, alloc_mr, CMD(alloc_key, type, 0xf)),
	CASE("key-type: with flags", ALL, alloc_mr,
	     CMD(alloc_key, flags, BNXT_RE_KEY_CONSUMER_OWNED)),
	CASE("pd-range", ALL, alloc_mr, CMD(alloc_key, pd, BAD_PD)),

	CASE("capability: allocate a key", P4 | P5, register_mr, FLAG(ALLOC_KEY)),
	CASE("capability: relaxed", P4, register_mr, FLAG(RELAXED)),
	CASE_AT("capability: relaxed", P5 | P7, register_mr, register_with_strict_ordering),
	CASE("page-table-shape", ALL, register_mr, CMD(reg_mr, length, 0)),
	CASE("page-table-shape", ALL, register_mr, SHAPE(LEVELS, 0)),
	CASE("page-table-shape", ALL, register_mr, SHAPE(LEVELS, 3), CMD(reg_mr, length, PAGE)),
	CASE("page-table-shape", ALL, register_mr, SHAPE(PAGE_SHIFT, 11)),
	CASE("page-table-shape", ALL, register_mr, SHAPE(PAGE_SHIFT, 31)),
	CASE("page-table-shape", ALL, register_mr, CMD(reg_mr, table_shift, 11)),
	CASE("page-table-flags: the root", ALL, register_mr, CMD_BITS(reg_mr, root, IN_PAGE, 1)),
	CASE("page-table-flags: directory", ALL, register_mr, DIRECTORY(LAST, 1)),
	CASE("page-table-flags: page 2", ALL, register_mr, PTE(2, BNXT_RE_PTE_LAST, 1)),
	CASE("page-table-valid: entry 0", ALL, register_mr, DIRECTORY(VALID, 0)),
	CASE("page-table-valid: entry 3", ALL, register_mr, CMD(reg_mr, iova, 1)),
	CASE_AT("key-type: can't take", ALL, free_mr, register_mr),
	CASE_AT("key-type: can't take", ALL, register_mr, register_dma_mr),
	CASE("key-type: is freed as", ALL, free_mr, CMD(free_key, type, BNXT_RE_KEY_PHYS_MR)),

	CASE("dma-region", ALL, register_dma_mr, CMD(reg_mr, length, PAGE)),
	CASE("dma-region", ALL, register_dma_mr, CMD(reg_mr, iova, PAGE)),
	CASE("dma-region", ALL, register_dma_mr, SHAPE(LEVELS, 1)),
	CASE("dma-region", P7, register_dma_mr, FLAG(ALLOC_KEY)),
	{}
};

const struct topic key_topic = { "keys", steps, cases };
