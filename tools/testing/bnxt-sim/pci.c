// SPDX-License-Identifier: GPL-2.0
#include <linux/pci_regs.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "control.h"
#include "pci.h"

#define VENDOR_BROADCOM	0x14e4
#define CLASS_ETHERNET	0x020000
#define REVISION	0x11

#define REGS_SIZE	0x10000
#define MSIX_SIZE	0x2000
#define MSIX_PBA	0x1000

/* Where the capabilities are */
#define CAP_PM		0x48
#define CAP_VPD		0x50
#define CAP_MSIX	0xa0
#define CAP_EXP		0xac
#define CAP_DSN		0x100
#define CAP_AER		0x110

/* Vital product data: a name, a read-only section with a part number, and the end tag */
static const char vpd[] = "\202\010\000bnxt-sim\220\013\000PN\010BNXT-SIM\170";

struct pci {
	uint8_t config[PCI_CONFIG_SIZE];
	uint8_t writable[PCI_CONFIG_SIZE];
	int eventfds[PCI_VECTORS];
	/* Raised before QEMU passed a descriptor, which it does at the first unmasking */
	bool pending[PCI_VECTORS];
	uint64_t interrupts;
};

static void define(struct pci *pci, unsigned int offset, size_t size, uint32_t value,
		   uint32_t writable)
{
	memcpy(pci->config + offset, &value, size);
	memcpy(pci->writable + offset, &writable, size);
}

static bool has_bit(struct nic *nic, unsigned int offset, uint16_t bit)
{
	const uint8_t *config = nic->pci->config;

	return (config[offset] | config[offset + 1] << 8) & bit;
}

bool pci_is_bus_master(struct nic *nic)
{
	return has_bit(nic, PCI_COMMAND, PCI_COMMAND_MASTER);
}

bool pci_atomics_enabled(struct nic *nic)
{
	return has_bit(nic, CAP_EXP + PCI_EXP_DEVCTL2, PCI_EXP_DEVCTL2_ATOMIC_REQ);
}

bool pci_relaxed_ordering_enabled(struct nic *nic)
{
	return has_bit(nic, CAP_EXP + PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_RELAX_EN);
}

uint32_t pci_bar_size(struct nic *nic, unsigned int bar)
{
	switch (bar) {
	case PCI_BAR_REGS:
		return REGS_SIZE;
	case PCI_BAR_DOORBELLS:
		return nic->chip->db_bar_size;
	case PCI_BAR_MSIX:
		return MSIX_SIZE;
	default:
		return 0;
	}
}

static void define_header(struct nic *nic)
{
	uint32_t id = VENDOR_BROADCOM | nic->chip->device_id << 16;
	struct pci *pci = nic->pci;

	define(pci, PCI_VENDOR_ID, 4, id, 0);
	define(pci, PCI_COMMAND, 2, 0, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER |
	       PCI_COMMAND_PARITY | PCI_COMMAND_SERR | PCI_COMMAND_INTX_DISABLE);
	define(pci, PCI_STATUS, 2, PCI_STATUS_CAP_LIST, 0);
	define(pci, PCI_CLASS_REVISION, 4, CLASS_ETHERNET << 8 | REVISION, 0);
	define(pci, PCI_CACHE_LINE_SIZE, 1, 0, 0xff);
	define(pci, PCI_SUBSYSTEM_VENDOR_ID, 4, id, 0);
	define(pci, PCI_CAPABILITY_LIST, 1, CAP_PM, 0);

	for (unsigned int bar = PCI_BAR_REGS; bar <= PCI_BAR_MSIX; bar += 2) {
		unsigned int offset = PCI_BASE_ADDRESS_0 + 4 * bar;

		define(pci, offset, 4, PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH,
		       -pci_bar_size(nic, bar));
		define(pci, offset + 4, 4, 0, UINT32_MAX);
	}
}

static void define_express(struct nic *nic)
{
	uint32_t link = PCI_EXP_LNKSTA_CLS_16_0GB | 16 << PCI_EXP_LNKSTA_NLW_SHIFT;
	struct pci *pci = nic->pci;

	define(pci, CAP_EXP, 2, PCI_CAP_ID_EXP, 0);
	define(pci, CAP_EXP + PCI_EXP_FLAGS, 2, 2 | PCI_EXP_TYPE_ENDPOINT << 4, 0);
	define(pci, CAP_EXP + PCI_EXP_DEVCAP, 4, PCI_EXP_DEVCAP_RBER | PCI_EXP_DEVCAP_FLR, 0);
	define(pci, CAP_EXP + PCI_EXP_DEVCTL, 2,
	       PCI_EXP_DEVCTL_RELAX_EN | PCI_EXP_DEVCTL_READRQ_512B, UINT16_MAX);
	define(pci, CAP_EXP + PCI_EXP_LNKCAP, 4, link, 0);
	define(pci, CAP_EXP + PCI_EXP_LNKCTL, 2, 0, UINT16_MAX);
	define(pci, CAP_EXP + PCI_EXP_LNKSTA, 2, link, 0);
	/* QEMU's root port routes no AtomicOps, so the guest would never enable them. */
	define(pci, CAP_EXP + PCI_EXP_DEVCTL2, 2,
	       nic->chip->gen >= CHIP_P5 ? PCI_EXP_DEVCTL2_ATOMIC_REQ : 0, UINT16_MAX);
}

static void define_capabilities(struct nic *nic)
{
	struct pci *pci = nic->pci;

	define(pci, CAP_PM, 2, PCI_CAP_ID_PM | CAP_VPD << 8, 0);
	define(pci, CAP_PM + PCI_PM_PMC, 2, 3, 0);
	define(pci, CAP_PM + PCI_PM_CTRL, 2, PCI_PM_CTRL_NO_SOFT_RESET, PCI_PM_CTRL_STATE_MASK);

	define(pci, CAP_VPD, 2, PCI_CAP_ID_VPD | CAP_MSIX << 8, 0);
	define(pci, CAP_VPD + PCI_VPD_ADDR, 2, 0, PCI_VPD_ADDR_MASK | PCI_VPD_ADDR_F);

	define(pci, CAP_MSIX, 2, PCI_CAP_ID_MSIX | CAP_EXP << 8, 0);
	define(pci, CAP_MSIX + PCI_MSIX_FLAGS, 2, PCI_VECTORS - 1,
	       PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	define(pci, CAP_MSIX + PCI_MSIX_TABLE, 4, PCI_BAR_MSIX, 0);
	define(pci, CAP_MSIX + PCI_MSIX_PBA, 4, MSIX_PBA | PCI_BAR_MSIX, 0);

	define_express(nic);

	define(pci, CAP_DSN, 4, PCI_EXT_CAP_ID_DSN | 1 << 16 | CAP_AER << 20, 0);
	memcpy(pci->config + CAP_DSN + 4, nic->permanent_mac, ETH_ALEN);

	/* The model detects no errors, but the guest's aer_inject needs the registers. */
	define(pci, CAP_AER, 4, PCI_EXT_CAP_ID_ERR | 1 << 16, 0);
	define(pci, CAP_AER + PCI_ERR_UNCOR_MASK, 4, 0, UINT32_MAX);
	define(pci, CAP_AER + PCI_ERR_UNCOR_SEVER, 4, PCI_ERR_UNC_DLP | PCI_ERR_UNC_FCP |
	       PCI_ERR_UNC_RX_OVER | PCI_ERR_UNC_MALF_TLP, UINT32_MAX);
	define(pci, CAP_AER + PCI_ERR_COR_MASK, 4, 0, UINT32_MAX);
}

void pci_config_read(struct nic *nic, uint32_t offset, uint8_t *buf, uint32_t len)
{
	memcpy(buf, nic->pci->config + offset, len);
}

static void load_vpd(struct pci *pci)
{
	uint8_t *cap = pci->config + CAP_VPD;
	unsigned int addr = (cap[PCI_VPD_ADDR] | cap[PCI_VPD_ADDR + 1] << 8) & PCI_VPD_ADDR_MASK;

	for (unsigned int i = 0; i < sizeof(uint32_t); i++)
		cap[PCI_VPD_DATA + i] = addr + i < sizeof(vpd) ? vpd[addr + i] : 0;
	/* The flag flips when the access is over. */
	cap[PCI_VPD_ADDR + 1] ^= PCI_VPD_ADDR_F >> 8;
}

void pci_config_write(struct nic *nic, uint32_t offset, const uint8_t *buf, uint32_t len)
{
	struct pci *pci = nic->pci;

	for (uint32_t i = 0; i < len; i++) {
		uint8_t mask = pci->writable[offset + i];

		pci->config[offset + i] = (pci->config[offset + i] & ~mask) | (buf[i] & mask);
	}

	if (offset == CAP_VPD + PCI_VPD_ADDR)
		load_vpd(pci);
	if (has_bit(nic, CAP_EXP + PCI_EXP_DEVCTL, PCI_EXP_DEVCTL_BCR_FLR)) {
		define_express(nic);
		nic_reset(nic);
	}
}

void pci_raise(struct nic *nic, unsigned int vector)
{
	struct pci *pci = nic->pci;

	if (!pci_is_bus_master(nic))
		return;

	pci->pending[vector] = pci->eventfds[vector] < 0;
	if (!pci->pending[vector]) {
		pci->interrupts++;
		eventfd_write(pci->eventfds[vector], 1);
	}
}

/* Takes over @eventfd, which is -1 to disconnect the vector. */
void pci_set_vector(struct nic *nic, unsigned int vector, int eventfd)
{
	struct pci *pci = nic->pci;

	if (pci->eventfds[vector] >= 0)
		close(pci->eventfds[vector]);
	pci->eventfds[vector] = eventfd;
	if (pci->pending[vector])
		pci_raise(nic, vector);
}

void pci_stats(struct nic *nic, GString *out)
{
	control_stat(out, "interrupts", nic->pci->interrupts);
}

void pci_init(struct nic *nic)
{
	nic->pci = g_new0(struct pci, 1);
	memset(nic->pci->eventfds, -1, sizeof(nic->pci->eventfds));
	define_header(nic);
	define_capabilities(nic);
}

void pci_free(struct nic *nic)
{
	for (unsigned int vector = 0; vector < PCI_VECTORS; vector++)
		pci_set_vector(nic, vector, -1);
	g_free(nic->pci);
}
