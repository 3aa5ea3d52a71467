/* SPDX-License-Identifier: GPL-2.0 */
/* A Unix stream socket that serves one client at a time */
#ifndef SIM_SERVER_H
#define SIM_SERVER_H

#include <gio/gio.h>
#include <stdbool.h>

struct server {
	/* Called when @fd is readable. Returning false drops the client. */
	bool (*readable)(struct server *server);
	/* The client's socket, which blocks, or -1 */
	int fd;

	char *path;
	GSocket *listener;
	guint accept_watch;
	guint client_watch;
};

bool server_listen(struct server *server, const char *path,
		   bool (*readable)(struct server *server), GError **error);
void server_close(struct server *server);

/* Append what the client has sent to @buf. Returns false once it has gone. */
bool server_receive(struct server *server, GString *buf);
bool server_send(struct server *server, const void *data, size_t len);

#endif
