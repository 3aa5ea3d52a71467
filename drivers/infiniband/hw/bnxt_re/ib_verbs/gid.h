/* SPDX-License-Identifier: GPL-2.0 */
/* Source addresses: our copy of firmware's GID table */
#ifndef BNXT_RE_GID_H
#define BNXT_RE_GID_H

#include "qplib_rcfw/commands.h"

enum bnxt_re_gid_state {
	BNXT_RE_GID_FREE,
	BNXT_RE_GID_PRESENT,
	BNXT_RE_GID_MAYBE_DELETED,	/* a delete went unanswered */
	BNXT_RE_GID_LOST,		/* firmware may have it, under an ID that we don't know */
};

/**
 * struct bnxt_re_gid - An entry of firmware's GID table, which serves both versions of RoCE
 * @addr: the GID, and the MAC address and VLAN of its interface
 * @id: firmware's name for it
 * @of_port: that interface is the port's own, and not a VLAN or the like
 * @stale_mac: firmware still has an earlier MAC address
 * @refusals: while it is lost, how many refusals of an address have been put down to it
 * @state: whether firmware has it
 * @users: the core's entries, the address handles and the QPs that name it
 *
 * While it has users its state is BNXT_RE_GID_PRESENT, and only its MAC address changes.
 */
struct bnxt_re_gid {
	struct bnxt_re_gid_params addr;
	u16 id;
	bool of_port;
	bool stale_mac;
	u8 refusals;
	enum bnxt_re_gid_state state;
	atomic_t users;
};

int bnxt_re_gids_alloc(struct bnxt_re_dev *rdev);
void bnxt_re_gids_delete_all(struct bnxt_re_dev *rdev);
void bnxt_re_gids_free(struct bnxt_re_dev *rdev);
int bnxt_re_add_gid(const struct ib_gid_attr *attr, void **context);
int bnxt_re_del_gid(const struct ib_gid_attr *attr, void **context);
struct bnxt_re_gid *bnxt_re_gid_get(const struct ib_gid_attr *attr);
struct bnxt_re_gid *bnxt_re_gid_get_first(struct bnxt_re_dev *rdev);
struct bnxt_re_gid *bnxt_re_gid_get_mirror(struct bnxt_re_dev *rdev);
void bnxt_re_gid_put(struct bnxt_re_dev *rdev, struct bnxt_re_gid *gid);
void bnxt_re_gid_put_after(struct bnxt_re_dev *rdev, struct bnxt_re_gid *gid, u32 ticket);
u16 bnxt_re_default_gid_id(struct bnxt_re_dev *rdev);
enum bnxt_re_network bnxt_re_gid_network(const struct ib_gid_attr *attr);

#endif
