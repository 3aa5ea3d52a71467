// SPDX-License-Identifier: GPL-2.0
/* The chips, an adapter's life, and its register map */
#include "check.h"
#include "dcb.h"
#include "dma.h"
#include "doorbell.h"
#include "func.h"
#include "health.h"
#include "hwrm.h"
#include "pci.h"
#include "plan.h"
#include "port.h"
#include "ring.h"
#include "roce_hooks.h"
#include "stat_ctx.h"
#include "vfio_user.h"
#include "vnic.h"
#include "wire.h"

#define REG_HWRM_TRIGGER	0x100
#define REG_WINDOW_BASES	0x400
#define REG_ROCE_MAILBOX	0x600
#define REG_ROCE_END		0x800

#define MIB			(1024 * 1024)

/* P7's doorbell offsets are firmware's to choose, and differ from P5's on purpose. */
static const struct chip chips[] = {
	{ .name = "p4", .gen = CHIP_P4, .device_id = 0x16d7, .chip_num = 0x16d7,
	  .db_bar_size = 2 * MIB, .roce_db_offset = 0x8000, .l2_db_size = 2 * MIB },
	{ .name = "p4", .gen = CHIP_P4, .vf = true, .device_id = 0x16dc, .chip_num = 0x16d7,
	  .db_bar_size = MIB, .roce_db_offset = 0x2000, .l2_db_size = MIB },
	{ .name = "p5", .gen = CHIP_P5, .device_id = 0x1750, .chip_num = 0x1750,
	  .db_bar_size = 4 * MIB, .roce_db_offset = 0x10000, .l2_db_size = 0x11000,
	  .fifo_depth = 0x2c00, .push = true },
	{ .name = "p5", .gen = CHIP_P5, .vf = true, .device_id = 0x1806, .chip_num = 0x1750,
	  .db_bar_size = MIB, .roce_db_offset = 0x4000, .l2_db_size = MIB },
	{ .name = "p7", .gen = CHIP_P7, .device_id = 0x1760, .chip_num = 0x1760,
	  .db_bar_size = 4 * MIB, .roce_db_offset = 0x20000, .l2_db_size = 0x22000,
	  .fifo_depth = 0x8000, .push = true, .mirror = true },
	{ .name = "p7", .gen = CHIP_P7, .vf = true, .device_id = 0x1819, .chip_num = 0x1760,
	  .db_bar_size = MIB, .roce_db_offset = 0x8000, .l2_db_size = 0x9000,
	  .fifo_depth = 0x8000 },
};

const struct chip *chip_find(const char *name, bool vf)
{
	for (size_t i = 0; i < G_N_ELEMENTS(chips); i++)
		if (g_str_equal(chips[i].name, name) && chips[i].vf == vf)
			return &chips[i];
	return NULL;
}

struct nic *nic_new(unsigned int index, const struct chip *chip, uint32_t seed)
{
	static const char *const names[NIC_MAX] = { "nic0", "nic1", "nic2" };
	struct nic *nic = g_new0(struct nic, 1);
	const uint32_t seeds[] = { seed, index };

	nic->chip = chip;
	nic->name = names[index];
	nic->index = index;
	nic->function = index == NIC_SECOND;
	nic->fid = chip->vf ? 0x41 + index : 1 + nic->function;
	nic->permanent_mac[0] = 0x02;
	nic->permanent_mac[ETH_ALEN - 1] = index + 1;
	memcpy(nic->mac, nic->permanent_mac, ETH_ALEN);
	nic->rand = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds));

	settings_init(nic);
	dma_init(nic);
	pci_init(nic);
	hwrm_init(nic);
	func_init(nic);
	ring_init(nic);
	stat_ctx_init(nic);
	vnic_init(nic);
	port_init(nic);
	dcb_init(nic);
	health_init(nic);
	doorbell_init(nic);
	wire_attach(nic);
	roce_init(nic);
	return nic;
}

void nic_share_firmware(struct nic *pf, struct nic *other)
{
	pf->kin = other;
	other->kin = pf;
}

/* Forget everything that the host has set up for the function. */
void nic_reset(struct nic *nic)
{
	roce_reset(nic);
	vnic_reset(nic);
	stat_ctx_reset(nic);
	g_hash_table_remove_all(nic->rings);
	func_reset(nic);
	health_reset(nic);
}

/* Firmware starts afresh, and so forgets the port's settings too. */
void nic_restart(struct nic *nic)
{
	nic->lag_mode = 0;
	port_reset(nic);
	dcb_reset(nic);
	nic_reset(nic);
}

void nic_free(struct nic *nic)
{
	if (nic->kin)
		nic->kin->kin = NULL;
	roce_free(nic);
	vfio_free(nic);
	g_free(nic->doorbells);
	g_free(nic->health);
	g_free(nic->dcb);
	g_free(nic->port);
	vnic_free(nic);
	stat_ctx_free(nic);
	g_hash_table_unref(nic->rings);
	g_free(nic->func);
	hwrm_free(nic);
	pci_free(nic);
	dma_free(nic);
	plan_clear(nic);
	g_rand_free(nic->rand);
	g_free(nic);
}

void nic_stats(struct nic *nic, GString *out)
{
	roce_stats(nic, out);
	hwrm_stats(nic, out);
	control_stat(out, "hwrm_rings", g_hash_table_size(nic->rings));
	stat_ctx_stats(nic, out);
	health_stats(nic, out);
	plan_stats(nic, out);
	pci_stats(nic, out);
	doorbell_stats(nic, out);
	port_stats(nic, out);
	dcb_stats(nic, out);
	control_stat(out, "lag_hardware_mode", nic->lag_mode);
	wire_stats(nic, out);
	control_stat(out, "violations", check_violations());
}

static uint32_t grc_read(struct nic *nic, uint32_t addr)
{
	return addr == DOORBELL_FIFO_GRC ? doorbell_fifo_read(nic) : health_grc_read(nic, addr);
}

uint64_t nic_bar_read(struct nic *nic, unsigned int bar, uint32_t offset, unsigned int size)
{
	unsigned int window = offset / NIC_PAGE_SIZE;

	if (bar != PCI_BAR_REGS)
		return 0;
	if (window)
		return grc_read(nic, nic->grc_window[window] + offset % NIC_PAGE_SIZE);
	return health_read(nic, offset);
}

static void register_write(struct nic *nic, uint32_t offset, uint32_t value)
{
	/* The first base register is that of the second page. */
	unsigned int window = (offset - REG_WINDOW_BASES) / sizeof(value) + 1;

	if (offset < HWRM_WINDOW_SIZE) {
		hwrm_window_write(nic, offset, value);
	} else if (offset == REG_HWRM_TRIGGER) {
		hwrm_trigger(nic);
	} else if (offset == HEALTH_RESTART_REG) {
		health_restart(nic);
	} else if (offset >= REG_WINDOW_BASES && window < NIC_GRC_WINDOWS) {
		check(nic, !(value % NIC_PAGE_SIZE), "grc-window", "base %#x is unaligned", value);
		nic->grc_window[window] = value;
	} else if (offset >= REG_ROCE_MAILBOX && offset < REG_ROCE_END) {
		/* Without DMA, firmware can fetch no command. */
		if (!health_state_lost(nic) && pci_is_bus_master(nic))
			roce_mailbox_write(nic, offset, value);
	} else {
		violation(nic, "unknown-register", "write of %#x at %#x", value, offset);
	}
}

void nic_bar_write(struct nic *nic, unsigned int bar, uint32_t offset, uint64_t value,
		   unsigned int size)
{
	if (bar == PCI_BAR_DOORBELLS)
		doorbell_write(nic, offset, value, size);
	else if (bar == PCI_BAR_REGS &&
		 check(nic, size == sizeof(uint32_t) && !(offset % size), "register-width",
		       "write of %u bytes at %#x", size, offset))
		register_write(nic, offset, value);
}
