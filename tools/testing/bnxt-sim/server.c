// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <glib-unix.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "server.h"

static gboolean on_readable(int fd, GIOCondition condition, gpointer data)
{
	struct server *server = data;

	if (server->readable(server))
		return G_SOURCE_CONTINUE;

	close(server->fd);
	server->fd = -1;
	server->client_watch = 0;
	return G_SOURCE_REMOVE;
}

static gboolean on_connect(int listener, GIOCondition condition, gpointer data)
{
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	struct server *server = data;

	if (fd < 0)
		return G_SOURCE_CONTINUE;

	if (server->fd >= 0) {
		close(fd);
	} else {
		server->fd = fd;
		server->client_watch = g_unix_fd_add(fd, G_IO_IN | G_IO_HUP, on_readable, server);
	}
	return G_SOURCE_CONTINUE;
}

bool server_listen(struct server *server, const char *path,
		   bool (*readable)(struct server *server), GError **error)
{
	g_autoptr(GSocketAddress) address = g_unix_socket_address_new(path);

	*server = (struct server){ .readable = readable, .fd = -1 };
	server->listener = g_socket_new(G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);
	if (!server->listener || !g_socket_bind(server->listener, address, FALSE, error) ||
	    !g_socket_listen(server->listener, error))
		return false;

	server->path = g_strdup(path);
	server->accept_watch = g_unix_fd_add(g_socket_get_fd(server->listener), G_IO_IN,
					     on_connect, server);
	return true;
}

void server_close(struct server *server)
{
	g_clear_handle_id(&server->client_watch, g_source_remove);
	g_clear_handle_id(&server->accept_watch, g_source_remove);
	if (server->fd >= 0)
		close(server->fd);
	server->fd = -1;
	g_clear_object(&server->listener);
	unlink(server->path);
	g_clear_pointer(&server->path, g_free);
}

bool server_receive(struct server *server, GString *buf)
{
	static char chunk[65536];
	ssize_t len = recv(server->fd, chunk, sizeof(chunk), MSG_DONTWAIT);

	if (len <= 0)
		return len < 0 && errno == EAGAIN;
	g_string_append_len(buf, chunk, len);
	return true;
}

bool server_send(struct server *server, const void *data, size_t len)
{
	return send(server->fd, data, len, 0) == (ssize_t)len;
}
