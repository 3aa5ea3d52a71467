// SPDX-License-Identifier: GPL-2.0
/* Cases for vfio-user, registers and the framing of HWRM requests */
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "host.h"

#define VFIO_USER_RESET	13

struct vfio_user_header {
	u16 id;
	u16 command;
	u32 size;
	u32 flags;
	u32 error;
};

static void reset_by_socket(void)
{
	struct vfio_user_header message = { .command = VFIO_USER_RESET, .size = sizeof(message) };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);

	host_spoil(PART_ENTRY, &message, sizeof(message));
	g_strlcpy(address.sun_path, host.socket, sizeof(address.sun_path));
	host_expect(!connect(fd, (struct sockaddr *)&address, sizeof(address)) &&
		    write(fd, &message, sizeof(message)) == sizeof(message), "to send a message");
	while (g_main_context_iteration(NULL, FALSE))
		;
	host_expect(recv(fd, &message, sizeof(message), MSG_DONTWAIT) == sizeof(message) &&
		    !message.error, "the reset to succeed");
	close(fd);
}

static void select_window(void)
{
	host_write_register(BNXT_RE_GRC_WINDOW_SELECT, PAGE);
}

static void get_version(void)
{
	struct hwrm_ver_get_input req = {};

	hwrm_send(HWRM_VER_GET, &req, sizeof(req));
}

static const struct step steps[] = {
	{ reset_by_socket, ALL },
	{ select_window, ALL },
	{ get_version, ALL },
	{}
};

#define POINTER(member, value)	EDIT(PART_HWRM_POINTER, hwrm_short_input, member, WHOLE, value)

static const struct test_case cases[] = {
	CASE("vfio-user", ALL, reset_by_socket, ENTRY(vfio_user_header, size, 0x10000)),
	CASE("vfio-user", ALL, reset_by_socket, ENTRY(vfio_user_header, size, 15)),
	CASE("register-width", ALL, select_window, WRITE(size, 8)),
	CASE("register-width", ALL, select_window, WRITE(offset, BNXT_RE_GRC_WINDOW_SELECT + 2)),
	CASE("unknown-register", ALL, select_window, WRITE(offset, 0x800)),
	CASE("grc-window", ALL, select_window, WRITE(value, PAGE + 4)),
	CASE("hwrm-length", ALL, get_version, POINTER(size, sizeof(struct input) - 1)),
	CASE("hwrm-length", ALL, get_version, POINTER(size, HWRM_MAX_MESSAGE + 1)),
	CASE("dma-unmapped: reading", ALL, get_version, POINTER(req_addr, UNMAPPED)),
	CASE("hwrm-completion-ring", ALL, get_version, HWRM(ver_get, cmpl_ring, NO_SUCH_ID)),
	{}
};

const struct topic bus_topic = { "bus", steps, cases };
