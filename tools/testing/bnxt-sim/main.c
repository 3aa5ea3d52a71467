// SPDX-License-Identifier: GPL-2.0
/*
 * bnxt-sim: two NetXtreme adapters on one cable, as vfio-user devices for QEMU
 *
 *   vfio_user, pci, dma, nic, doorbell	the transport, the function, guest memory, the BARs
 *   hwrm, func, ring, vnic, port,	HWRM; each has a table of the requests that it serves
 *   stat_ctx, health
 *   eth, frame, wire, switch, peer	the Ethernet data path and the cable
 *   roce/				the RoCE engine, reached only through roce_hooks.h
 *   check				violations, waivers and the trace
 *   control, nicctl, plan, settings	the two ends of nicctl, and what it has asked for
 */
#include <glib-unix.h>
#include <signal.h>
#include <stdlib.h>

#include "check.h"
#include "control.h"
#include "peer.h"
#include "vfio_user.h"
#include "wire.h"

#define EXIT_VIOLATION	1
#define EXIT_USAGE	2

static char *opt_dir, *opt_chip, *opt_trace, *opt_pcap;
static gboolean opt_vf, opt_stock, opt_two_ports, opt_pf_and_vf;
static gint64 opt_seed = 1;
static gint opt_chip_number;

static const GOptionEntry options[] = {
	{ "dir", 0, 0, G_OPTION_ARG_FILENAME, &opt_dir,
	  "Listen on nic0, nic1, peer and control in DIR", "DIR" },
	{ "chip", 0, 0, G_OPTION_ARG_STRING, &opt_chip, "p5 (the default), p7 or p4", "CHIP" },
	{ "chip-number", 0, 0, G_OPTION_ARG_INT, &opt_chip_number,
	  "Report this number instead of the chip's own", "N" },
	{ "vf", 0, 0, G_OPTION_ARG_NONE, &opt_vf, "Present the chip's virtual function", NULL },
	{ "two-ports", 0, 0, G_OPTION_ARG_NONE, &opt_two_ports,
	  "Give nic0's card a second PF, nic2, and cable all three to a switch", NULL },
	{ "pf-and-vf", 0, 0, G_OPTION_ARG_NONE, &opt_pf_and_vf,
	  "Have firmware take nic1 for a VF of nic0", NULL },
	{ "stock", 0, 0, G_OPTION_ARG_NONE, &opt_stock,
	  "Waive the checks that the stock driver is known to fail", NULL },
	{ "seed", 0, 0, G_OPTION_ARG_INT64, &opt_seed, "Seed for every random choice (1)", "N" },
	{ "trace", 0, 0, G_OPTION_ARG_FILENAME, &opt_trace, "Write what the device saw", "FILE" },
	{ "pcap", 0, 0, G_OPTION_ARG_FILENAME, &opt_pcap, "Capture the cable", "FILE" },
	{}
};

static const char description[] =
	"nic0 and nic1 are vfio-user sockets, with the addresses 02:00:00:00:00:01 and\n"
	"02:00:00:00:00:02. peer is a third port on the cable, for QEMU's -netdev stream.\n"
	"control serves nicctl, and appears last. The guest's memory must be shared, as\n"
	"with memory-backend-memfd. PCIe AtomicOps start enabled on p5 and p7, since\n"
	"QEMU's root port would not let the guest enable them.\n"
	"\n"
	"It exits when QEMU disconnects: with 0, 1 after a violation, or 2 if it could\n"
	"not start.\n";

static G_GNUC_NORETURN void die(const char *message)
{
	g_printerr("bnxt-sim: %s\n", message);
	exit(EXIT_USAGE);
}

static const struct chip *parse_options(int argc, char **argv)
{
	g_autoptr(GOptionContext) context = g_option_context_new(NULL);
	static struct chip presented;
	const struct chip *chip;
	GError *error = NULL;

	g_option_context_set_summary(context, "Emulate two RoCE adapters on one cable for QEMU.");
	g_option_context_set_description(context, description);
	g_option_context_add_main_entries(context, options, NULL);
	if (!g_option_context_parse(context, &argc, &argv, &error))
		die(error->message);
	if (argc > 1)
		die("only options are accepted; see --help");
	if (!opt_dir)
		die("--dir is required");
	if (opt_seed < 0 || opt_seed > UINT32_MAX)
		die("--seed must be from 0 to 4294967295");
	if (opt_chip_number < 0 || opt_chip_number > UINT16_MAX)
		die("--chip-number must be from 1 to 0xffff");
	if (opt_vf + opt_two_ports + opt_pf_and_vf > 1)
		die("--vf, --two-ports and --pf-and-vf exclude each other");

	chip = chip_find(opt_chip ?: "p5", opt_vf);
	if (!chip)
		die("--chip must be p5, p7 or p4");
	presented = *chip;
	presented.chip_num = opt_chip_number ?: chip->chip_num;
	return &presented;
}

static bool listen_all(struct nic **nics, GMainLoop *loop, GError **error)
{
	g_autofree char *control = g_build_filename(opt_dir, "control", NULL);
	g_autofree char *peer = g_build_filename(opt_dir, "peer", NULL);

	for (unsigned int i = 0; nics[i]; i++) {
		g_autofree char *path = g_build_filename(opt_dir, nics[i]->name, NULL);

		if (!vfio_listen(nics[i], path, loop, error))
			return false;
	}

	/* The control socket comes last, as its appearance says that all is ready. */
	return peer_listen(peer, error) && control_listen(control, nics, error);
}

static void make_adapters(struct nic **nics, const struct chip *chip)
{
	nics[0] = nic_new(0, chip, opt_seed);
	nics[1] = nic_new(1, opt_pf_and_vf ? chip_find(chip->name, true) : chip, opt_seed);
	if (opt_two_ports)
		nics[NIC_SECOND] = nic_new(NIC_SECOND, chip, opt_seed);
	if (opt_two_ports || opt_pf_and_vf)
		nic_share_firmware(nics[0], nics[opt_two_ports ? NIC_SECOND : 1]);
}

static gboolean on_signal(gpointer loop)
{
	g_main_loop_quit(loop);
	return G_SOURCE_CONTINUE;
}

int main(int argc, char **argv)
{
	const struct chip *chip = parse_options(argc, argv);
	GMainLoop *loop = g_main_loop_new(NULL, FALSE);
	struct nic *nics[NIC_MAX + 1] = {};
	GError *error = NULL;

	G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

	signal(SIGPIPE, SIG_IGN);
	g_unix_signal_add(SIGTERM, on_signal, loop);
	g_unix_signal_add(SIGINT, on_signal, loop);

	if (!check_init(opt_stock, opt_trace, &error) || !wire_init(opt_pcap, opt_seed, &error))
		die(error->message);
	make_adapters(nics, chip);
	if (!listen_all(nics, loop, &error))
		die(error->message);

	g_main_loop_run(loop);

	control_free();
	peer_free();
	for (unsigned int i = 0; nics[i]; i++)
		nic_free(nics[i]);
	wire_free();
	check_free();
	g_main_loop_unref(loop);
	return check_violations() ? EXIT_VIOLATION : EXIT_SUCCESS;
}
