// SPDX-License-Identifier: GPL-2.0
/* A fresh adapter for each run, and the writes to its BARs */
#include <linux/pci_regs.h>

#include "check.h"
#include "host.h"
#include "vfio_user.h"
#include "wire.h"

#define SEED		1
#define PATIENCE_US	(10 * G_USEC_PER_SEC)
#define POLL_US		100
/* It lies beyond bnxt_en's part of the BAR on every function. */
#define USER_DPI	3

struct host host;

static struct nic *nics[NIC_MAX];
static GMainLoop *loop;

static void log_report(const char *line)
{
	g_string_append(host.log, line);
}

static const struct chip *chip_of(unsigned int function)
{
	return chip_find(function & P4 ? "p4" : function & P5 ? "p5" : "p7", function & VF);
}

/* The cable needs both of its ends, though only the first adapter is driven. */
void host_start(unsigned int function, const char *dir)
{
	const u8 command = PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER;

	host = (struct host) { .function = function, .log = g_string_new(NULL) };
	loop = g_main_loop_new(NULL, FALSE);
	g_set_printerr_handler(log_report);
	check_init(false, NULL, NULL);
	wire_init(NULL, SEED, NULL);

	for (unsigned int i = 0; i < NIC_MAX; i++) {
		g_autofree char *path = g_strdup_printf("%s/nic%u", dir, i);

		nics[i] = nic_new(i, chip_of(function), SEED);
		if (!vfio_listen(nics[i], path, loop, NULL))
			g_error("can't listen on %s", path);
		if (!i)
			host.socket = g_steal_pointer(&path);
	}
	host.nic = nics[0];
	pci_config_write(host.nic, PCI_COMMAND, &command, sizeof(command));
	memory_start();
}

/* From now on the adapter is the first port of a card that has two. */
void host_add_second_port(void)
{
	nic_share_firmware(host.nic, nics[NIC_SECOND]);
}

void host_stop(void)
{
	for (unsigned int i = 0; i < NIC_MAX; i++)
		nic_free(nics[i]);
	wire_free();
	memory_stop();
	g_set_printerr_handler(NULL);
	g_main_loop_unref(loop);
	g_string_free(host.log, TRUE);
	g_free(host.socket);
}

/* Take the steps that come before @end, or all of them if that is NULL. */
void host_walk(const struct step *steps, void (*end)(void))
{
	for (; steps->run != end && !host.log->len; steps++) {
		if (!steps->run)
			g_error("a case names a step that its topic doesn't take");
		if (host_is(steps->functions))
			steps->run();
	}
}

void host_spoil(unsigned int part, void *data, size_t size)
{
	for (int i = 0; host.edits && i < MAX_EDITS; i++) {
		const struct edit *edit = &host.edits[i];
		u64 word = 0;

		if (!edit->size || edit->part != part)
			continue;
		g_assert(edit->size <= sizeof(word) && edit->offset + edit->size <= size);
		memcpy(&word, (u8 *)data + edit->offset, edit->size);
		word = (word & ~edit->mask) | FIELD_PREP(edit->mask, edit->value);
		memcpy((u8 *)data + edit->offset, &word, edit->size);
	}
}

/* Once a rule is broken, the adapter may refuse or ignore whatever it likes. */
void host_expect(bool ok, const char *what)
{
	if (!ok && !host.log->len)
		g_string_printf(host.log, "expected %s\n", what);
}

/* Let the adapter work until it sets @bit in @byte, or reports a violation. */
bool host_wait(const u8 *byte, u8 bit)
{
	int64_t deadline = g_get_monotonic_time() + PATIENCE_US;

	while (!(*byte & bit) && !host.log->len) {
		if (g_main_context_iteration(NULL, FALSE))
			continue;
		host_expect(g_get_monotonic_time() < deadline, "an entry from the adapter");
		g_usleep(POLL_US);
	}
	return *byte & bit;
}

static void write_bar(struct bar_write write)
{
	host_spoil(PART_WRITE, &write, sizeof(write));
	nic_bar_write(host.nic, write.bar, write.offset, write.value, write.size);
}

void host_write_register(u32 offset, u32 value)
{
	host_spoil(PART_REGISTER + offset, &value, sizeof(value));
	write_bar((struct bar_write) { PCI_BAR_REGS, offset, sizeof(value), value });
}

void host_write_doorbell(u32 offset, u64 value, u32 size)
{
	host_spoil(PART_DOORBELL, &value, sizeof(value));
	write_bar((struct bar_write) { PCI_BAR_DOORBELLS, offset, size, value });
}

static u64 doorbell(enum bnxt_re_db_type type, u32 id)
{
	return FIELD_PREP(BNXT_RE_DB_TYPE, type) | FIELD_PREP(BNXT_RE_DB_ID, id) | BNXT_RE_DB_VALID;
}

/* Ring a 64-bit doorbell on the privileged page, with @more bits set. */
void host_ring(enum bnxt_re_db_type type, u32 id, u32 index, u64 more)
{
	host_write_doorbell(host.nic->chip->roce_db_offset, doorbell(type, id) | index | more,
			    sizeof(u64));
}

/* Ring one with index 0 on a page that belongs to a process. */
void host_ring_as_user(enum bnxt_re_db_type type, u32 id)
{
	host_write_doorbell(host.nic->chip->roce_db_offset + USER_DPI * PAGE, doorbell(type, id),
			    sizeof(u64));
}
