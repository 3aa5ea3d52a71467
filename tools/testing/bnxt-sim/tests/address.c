// SPDX-License-Identifier: GPL-2.0
/* Cases for the GID table and address handles */
#include "frame.h"
#include "steps.h"

#define VLAN_5	(BNXT_RE_GID_TAGGED | BNXT_RE_TPID_8100 << 12 | 5)

static u32 ah;

/* The GID is all zeroes, as is the destination of every QP, so that packets loop back. */
void add_gid(void)
{
	struct bnxt_re_cmd_add_gid cmd = {};

	for (size_t i = 0; i < G_N_ELEMENTS(cmd.smac); i++)
		cmd.smac[i] = frame_get16(host.nic->mac + 2 * i);
	driver.gid = command_send(BNXT_RE_OP_ADD_GID, &cmd, sizeof(cmd));
}

static void modify_gid(void)
{
	struct bnxt_re_cmd_modify_gid cmd = { .id = driver.gid };

	command_send(BNXT_RE_OP_MODIFY_GID, &cmd, sizeof(cmd));
}

static void create_ah(void)
{
	struct bnxt_re_cmd_create_ah cmd = {
		.network = BNXT_RE_NET_IPV6,
		.sgid = driver.gid,
		.flow = BNXT_RE_AH_VLAN,
		.pd = PD,
	};

	ah = command_send(BNXT_RE_OP_CREATE_AH, &cmd, sizeof(cmd));
}

static void destroy_ah(void)
{
	command_send_id(BNXT_RE_OP_DESTROY_AH, ah);
}

void delete_gid(void)
{
	command_send_id(BNXT_RE_OP_DELETE_GID, driver.gid);
}

static const struct step steps[] = {
	{ start_firmware, ALL },
	{ add_gid, ALL },
	{ modify_gid, ALL },
	{ create_ah, ALL },
	{ destroy_ah, ALL },
	{ delete_gid, ALL },
	{ stop_firmware, ALL },
	{}
};

static const struct test_case cases[] = {
	CASE("gid-vlan: VLAN word", ALL, add_gid, CMD(add_gid, vlan, 5)),
	CASE_AT("gid-duplicate", ALL, modify_gid, add_gid),
	CASE("gid-vlan: another VLAN", ALL, modify_gid, CMD(modify_gid, vlan, VLAN_5)),
	CASE("pd-range", ALL, create_ah, CMD(create_ah, pd, BAD_PD)),
	CASE("ah-vlan", ALL, create_ah, CMD(create_ah, flow, 0)),
	CASE("network-type", ALL, create_ah, CMD(create_ah, network, 1)),
	CASE_AT("unknown-object: DESTROY_AH", ALL, delete_gid, destroy_ah),
	CASE_AT("objects-left: gid", ALL, delete_gid, stop_firmware),
	{}
};

const struct topic address_topic = { "addresses", steps, cases };
