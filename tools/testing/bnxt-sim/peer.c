// SPDX-License-Identifier: GPL-2.0
/*
 * Each frame has its length in front, as 32 big-endian bits. Sending must never
 * block: QEMU does not read this socket while it waits for a register's value.
 */
#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>

#include "peer.h"
#include "server.h"
#include "wire.h"

#define MAX_BACKLOG	(16 * 1024 * 1024)
#define MAX_RECORD	(128 * 1024)

static struct server server;
static GString *input, *output;
static guint output_watch;

static bool flush(void)
{
	ssize_t sent = send(server.fd, output->str, output->len, MSG_DONTWAIT);

	if (sent >= 0)
		g_string_erase(output, 0, sent);
	else if (errno != EAGAIN)
		g_string_truncate(output, 0);
	return !output->len;
}

static gboolean on_writable(int fd, GIOCondition condition, gpointer unused)
{
	if (!flush())
		return G_SOURCE_CONTINUE;

	output_watch = 0;
	return G_SOURCE_REMOVE;
}

void peer_send(const void *frame, size_t len)
{
	uint32_t prefix = GUINT32_TO_BE(len);

	if (server.fd < 0 || output->len > MAX_BACKLOG)
		return;

	g_string_append_len(output, (const char *)&prefix, sizeof(prefix));
	g_string_append_len(output, frame, len);
	if (!output_watch)
		output_watch = g_unix_fd_add(server.fd, G_IO_OUT, on_writable, NULL);
}

static bool take_frames(void)
{
	size_t used = 0;
	uint32_t len;

	while (input->len - used >= sizeof(len)) {
		memcpy(&len, input->str + used, sizeof(len));
		len = GUINT32_FROM_BE(len);
		if (len > MAX_RECORD)
			return false;
		if (input->len - used < sizeof(len) + len)
			break;
		wire_from_peer(input->str + used + sizeof(len), len);
		used += sizeof(len) + len;
	}
	g_string_erase(input, 0, used);
	return true;
}

static bool on_readable(struct server *unused)
{
	if (server_receive(&server, input) && take_frames())
		return true;

	g_clear_handle_id(&output_watch, g_source_remove);
	g_string_truncate(input, 0);
	g_string_truncate(output, 0);
	return false;
}

bool peer_listen(const char *path, GError **error)
{
	input = g_string_new(NULL);
	output = g_string_new(NULL);
	return server_listen(&server, path, on_readable, error);
}

void peer_free(void)
{
	g_clear_handle_id(&output_watch, g_source_remove);
	server_close(&server);
	g_string_free(input, TRUE);
	g_string_free(output, TRUE);
}
