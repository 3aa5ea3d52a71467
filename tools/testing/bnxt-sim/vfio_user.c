// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/vfio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "check.h"
#include "dma.h"
#include "pci.h"
#include "server.h"
#include "vfio_user.h"

#define MAX_FDS		16
#define MAX_DATA	4096
#define MAX_BODY	(MAX_DATA + 64)
/* Messages served before timers and the other sockets get a turn */
#define BATCH		64
#define FLUSH_BATCH	4096

enum {
	CMD_VERSION = 1,
	CMD_DMA_MAP,
	CMD_DMA_UNMAP,
	CMD_DEVICE_INFO,
	CMD_REGION_INFO,
	CMD_IRQ_INFO = 7,
	CMD_SET_IRQS,
	CMD_REGION_READ,
	CMD_REGION_WRITE,
	CMD_RESET = 13,
};

#define FLAG_REPLY	0x01
#define FLAG_NO_REPLY	0x10
#define FLAG_ERROR	0x20

struct header {
	uint16_t id;
	uint16_t command;
	uint32_t size;
	uint32_t flags;
	uint32_t error;
};

struct version {
	uint16_t major;
	uint16_t minor;
	char json[];
};

struct region_access {
	uint64_t offset;
	uint32_t region;
	uint32_t count;
};

/* A request, which its handler turns into the reply */
struct message {
	struct header header;
	uint64_t body[MAX_BODY / sizeof(uint64_t)];
	size_t len;
	int fds[MAX_FDS];
	unsigned int fd_count;
};

struct vfio {
	struct server server;
	struct nic *nic;
	GMainLoop *loop;
	struct message message;
};

static int do_version(struct nic *nic, struct message *msg)
{
	struct version *version = (void *)msg->body;

	if (version->major)
		return -ENOTSUP;

	version->minor = 0;
	msg->len = sizeof(*version) + 1 +
		   g_snprintf(version->json, MAX_DATA,
			      "{\"capabilities\":{\"max_msg_fds\":%d,\"max_data_xfer_size\":%d}}",
			      MAX_FDS, MAX_DATA);
	return 0;
}

static int do_dma_map(struct nic *nic, struct message *msg)
{
	const struct vfio_iommu_type1_dma_map *map = (void *)msg->body;

	msg->len = 0;
	/* Only ROM comes without a descriptor, and no DMA belongs there. */
	if (!msg->fd_count)
		return 0;
	/* The protocol has the offset in the file where VFIO has an address. */
	return dma_map(nic, map->iova, map->size, msg->fds[0], map->vaddr,
		       map->flags & VFIO_DMA_MAP_FLAG_WRITE);
}

static int do_dma_unmap(struct nic *nic, struct message *msg)
{
	const struct vfio_iommu_type1_dma_unmap *unmap = (void *)msg->body;

	if (unmap->flags & VFIO_DMA_UNMAP_FLAG_ALL)
		dma_unmap(nic, 0, UINT64_MAX);
	else
		dma_unmap(nic, unmap->iova, unmap->size);
	return 0;
}

static int do_device_info(struct nic *nic, struct message *msg)
{
	struct vfio_device_info *info = (void *)msg->body;

	msg->len = offsetof(struct vfio_device_info, cap_offset);
	info->argsz = msg->len;
	info->flags = VFIO_DEVICE_FLAGS_PCI | VFIO_DEVICE_FLAGS_RESET;
	info->num_regions = VFIO_PCI_NUM_REGIONS;
	info->num_irqs = VFIO_PCI_NUM_IRQS;
	return 0;
}

static uint32_t region_size(struct nic *nic, uint32_t region)
{
	return region == VFIO_PCI_CONFIG_REGION_INDEX ? PCI_CONFIG_SIZE : pci_bar_size(nic, region);
}

static int do_region_info(struct nic *nic, struct message *msg)
{
	struct vfio_region_info *info = (void *)msg->body;
	uint32_t size = region_size(nic, info->index);

	*info = (struct vfio_region_info){
		.argsz = sizeof(*info),
		.flags = size ? VFIO_REGION_INFO_FLAG_READ | VFIO_REGION_INFO_FLAG_WRITE : 0,
		.index = info->index,
		.size = size,
	};
	msg->len = sizeof(*info);
	return 0;
}

static int do_irq_info(struct nic *nic, struct message *msg)
{
	struct vfio_irq_info *info = (void *)msg->body;

	info->flags = VFIO_IRQ_INFO_EVENTFD;
	info->count = info->index == VFIO_PCI_MSIX_IRQ_INDEX ? PCI_VECTORS : 0;
	return 0;
}

static int do_set_irqs(struct nic *nic, struct message *msg)
{
	const struct vfio_irq_set *set = (void *)msg->body;
	/* A count of zero switches them all off. */
	uint32_t count = set->count ?: PCI_VECTORS;

	msg->len = 0;
	if (set->index != VFIO_PCI_MSIX_IRQ_INDEX || !(set->flags & VFIO_IRQ_SET_ACTION_TRIGGER))
		return 0;
	if ((uint64_t)set->start + count > PCI_VECTORS)
		return -EINVAL;

	for (unsigned int i = 0; i < count; i++)
		pci_set_vector(nic, set->start + i, i < msg->fd_count ? dup(msg->fds[i]) : -1);
	return 0;
}

static bool access_is_valid(struct nic *nic, const struct region_access *access)
{
	uint32_t size = region_size(nic, access->region);
	uint32_t max = access->region == VFIO_PCI_CONFIG_REGION_INDEX ? MAX_DATA : sizeof(uint64_t);

	return access->count <= max && access->offset < size &&
	       access->count <= size - access->offset;
}

static int do_region_read(struct nic *nic, struct message *msg)
{
	struct region_access *access = (void *)msg->body;
	uint64_t *data = (void *)(access + 1);

	if (!access_is_valid(nic, access))
		return -EINVAL;

	if (access->region == VFIO_PCI_CONFIG_REGION_INDEX)
		pci_config_read(nic, access->offset, (uint8_t *)data, access->count);
	else
		*data = nic_bar_read(nic, access->region, access->offset, access->count);
	msg->len = sizeof(*access) + access->count;
	return 0;
}

static int do_region_write(struct nic *nic, struct message *msg)
{
	const struct region_access *access = (void *)msg->body;
	const uint8_t *data = (const void *)(access + 1);
	uint64_t value = 0;

	if (!access_is_valid(nic, access) || msg->len < sizeof(*access) + access->count)
		return -EINVAL;

	if (access->region == VFIO_PCI_CONFIG_REGION_INDEX) {
		pci_config_write(nic, access->offset, data, access->count);
	} else {
		memcpy(&value, data, access->count);
		nic_bar_write(nic, access->region, access->offset, value, access->count);
	}
	msg->len = sizeof(*access);
	return 0;
}

static int do_reset(struct nic *nic, struct message *msg)
{
	nic_restart(nic);
	return 0;
}

static const struct {
	int (*run)(struct nic *nic, struct message *msg);
	size_t min_len;
} handlers[] = {
	[CMD_VERSION] = { do_version, sizeof(struct version) },
	[CMD_DMA_MAP] = { do_dma_map, sizeof(struct vfio_iommu_type1_dma_map) },
	[CMD_DMA_UNMAP] = { do_dma_unmap, sizeof(struct vfio_iommu_type1_dma_unmap) },
	[CMD_DEVICE_INFO] = { do_device_info, 0 },
	[CMD_REGION_INFO] = { do_region_info, sizeof(struct vfio_region_info) },
	[CMD_IRQ_INFO] = { do_irq_info, sizeof(struct vfio_irq_info) },
	[CMD_SET_IRQS] = { do_set_irqs, sizeof(struct vfio_irq_set) },
	[CMD_REGION_READ] = { do_region_read, sizeof(struct region_access) },
	[CMD_REGION_WRITE] = { do_region_write, sizeof(struct region_access) },
	[CMD_RESET] = { do_reset, 0 },
};

static int dispatch(struct nic *nic, struct message *msg)
{
	unsigned int command = msg->header.command;

	if (command >= G_N_ELEMENTS(handlers) || !handlers[command].run)
		return -ENOTSUP;
	if (msg->len < handlers[command].min_len)
		return -EINVAL;
	return handlers[command].run(nic, msg);
}

static bool read_rest(int fd, void *buf, size_t len)
{
	return !len || recv(fd, buf, len, MSG_WAITALL) == (ssize_t)len;
}

/* Returns 1 for a message, 0 if none is waiting, and -1 if the client has gone. */
static int receive(struct vfio *vfio, struct message *msg)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(msg->fds))];
	} control;
	struct iovec iov = { &msg->header, sizeof(msg->header) };
	struct msghdr mh = {
		.msg_iov = &iov,
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	int fd = vfio->server.fd;
	ssize_t got = recvmsg(fd, &mh, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);

	if (got <= 0)
		return got < 0 && errno == EAGAIN ? 0 : -1;

	msg->fd_count = 0;
	if (CMSG_FIRSTHDR(&mh) && control.header.cmsg_type == SCM_RIGHTS) {
		msg->fd_count = (control.header.cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(msg->fds, CMSG_DATA(&control.header), msg->fd_count * sizeof(int));
	}
	if (!read_rest(fd, (char *)&msg->header + got, sizeof(msg->header) - got))
		return -1;

	msg->len = (size_t)msg->header.size - sizeof(msg->header);
	if (!check(vfio->nic, msg->len <= MAX_BODY, "vfio-user", "a message of %u bytes",
		   msg->header.size))
		return -1;
	return read_rest(fd, msg->body, msg->len) ? 1 : -1;
}

static bool reply(struct vfio *vfio, struct message *msg, int error)
{
	if (msg->header.flags & FLAG_NO_REPLY)
		return true;

	msg->header.flags = FLAG_REPLY | (error ? FLAG_ERROR : 0);
	msg->header.error = -error;
	msg->header.size = sizeof(msg->header) + (error ? 0 : msg->len);
	return server_send(&vfio->server, msg, msg->header.size);
}

static bool serve(struct vfio *vfio, unsigned int budget)
{
	struct message *msg = &vfio->message;
	int got = 0;

	while (budget-- && (got = receive(vfio, msg)) > 0) {
		int error = dispatch(vfio->nic, msg);

		for (unsigned int i = 0; i < msg->fd_count; i++)
			close(msg->fds[i]);
		if (!reply(vfio, msg, error))
			return false;
	}
	return got >= 0;
}

static bool on_readable(struct server *server)
{
	struct vfio *vfio = (struct vfio *)server;

	if (serve(vfio, BATCH))
		return true;
	g_main_loop_quit(vfio->loop);
	return false;
}

void vfio_flush(struct nic *nic)
{
	struct vfio *vfio = nic->vfio;

	if (vfio->server.fd >= 0 && !serve(vfio, FLUSH_BATCH))
		g_main_loop_quit(vfio->loop);
}

bool vfio_listen(struct nic *nic, const char *path, GMainLoop *loop, GError **error)
{
	nic->vfio = g_new0(struct vfio, 1);
	nic->vfio->nic = nic;
	nic->vfio->loop = loop;
	return server_listen(&nic->vfio->server, path, on_readable, error);
}

void vfio_free(struct nic *nic)
{
	server_close(&nic->vfio->server);
	g_free(nic->vfio);
}
