// SPDX-License-Identifier: GPL-2.0
#include "dma.h"
#include "func.h"
#include "hwrm.h"
#include "port.h"
#include "wire.h"

#define PAUSE_BOTH	(PORT_PHY_CFG_REQ_AUTO_PAUSE_TX | PORT_PHY_CFG_REQ_AUTO_PAUSE_RX)
#define PAUSE_AUTONEG	PORT_PHY_CFG_REQ_AUTO_PAUSE_AUTONEG_PAUSE

struct port {
	/* Sent, then received */
	uint64_t frames[2];
	uint64_t bytes[2];
	uint64_t link_downs;
	uint8_t auto_pause;
	uint8_t force_pause;
};

void port_count(struct nic *nic, bool received, size_t len)
{
	nic->port->frames[received]++;
	nic->port->bytes[received] += len + ETH_FCS_LEN;
}

void port_link_changed(struct nic *nic)
{
	const struct hwrm_async_event_cmpl event = {
		.event_id = ASYNC_EVENT_CMPL_EVENT_ID_LINK_STATUS_CHANGE,
		.event_data1 = wire_link_up(nic),
	};

	nic->port->link_downs += !wire_link_up(nic);
	if (!nic->fw_silent)
		func_send_event(nic, &event);
}

/* The chip's own speed, as a bit of the masks of speeds, which have none for the fastest links */
static uint16_t speed_mask(struct nic *nic)
{
	return nic->chip->gen == CHIP_P4 ? PORT_PHY_QCFG_RESP_SUPPORT_SPEEDS_25GB :
					   PORT_PHY_QCFG_RESP_SUPPORT_SPEEDS_100GB;
}

/* In units of 100 Mb/s. bnxt_en asks again when the link next comes up. */
static uint16_t link_speed(struct nic *nic)
{
	if (nic->setting[SET_LINK_SPEED])
		return nic->setting[SET_LINK_SPEED] * PORT_PHY_QCFG_RESP_LINK_SPEED_1GB;
	return nic->chip->gen == CHIP_P4 ? PORT_PHY_QCFG_RESP_LINK_SPEED_25GB :
					   PORT_PHY_QCFG_RESP_LINK_SPEED_100GB;
}

static int phy_qcaps(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_port_phy_qcaps_output *out = reply;

	/* The link stays up when the interface is closed. */
	out->flags = PORT_PHY_QCAPS_RESP_FLAGS_FW_MANAGED_LINK_DOWN;
	out->port_cnt = nic_other_port(nic) ? nic->setting[SET_PORTS] : 1;
	out->supported_speeds_auto_mode = speed_mask(nic);
	return 0;
}

/* The other end agrees to any pause. */
static uint8_t pause_in_force(const struct port *port)
{
	return port->auto_pause & PAUSE_AUTONEG ? port->auto_pause & PAUSE_BOTH : port->force_pause;
}

/* Only the pause can be changed. */
static int phy_cfg(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_port_phy_cfg_input *in = request;

	if (in->enables & PORT_PHY_CFG_REQ_ENABLES_AUTO_PAUSE)
		nic->port->auto_pause = in->auto_pause;
	if (in->enables & PORT_PHY_CFG_REQ_ENABLES_FORCE_PAUSE)
		nic->port->force_pause = in->force_pause;
	return 0;
}

static int phy_qcfg(struct nic *nic, const void *request, void *reply)
{
	struct hwrm_port_phy_qcfg_output *out = reply;

	out->support_speeds = speed_mask(nic);
	out->auto_link_speed_mask = speed_mask(nic);
	out->auto_mode = PORT_PHY_QCFG_RESP_AUTO_MODE_SPEED_MASK;
	out->auto_pause = nic->port->auto_pause;
	out->force_pause = nic->port->force_pause;
	out->duplex_cfg = PORT_PHY_QCFG_RESP_DUPLEX_CFG_FULL;
	out->duplex_state = PORT_PHY_QCFG_RESP_DUPLEX_STATE_FULL;
	out->media_type = PORT_PHY_QCFG_RESP_MEDIA_TYPE_DAC;
	out->module_status = PORT_PHY_QCFG_RESP_MODULE_STATUS_NOTAPPLICABLE;
	out->fec_cfg = PORT_PHY_QCFG_RESP_FEC_CFG_FEC_NONE_SUPPORTED;
	if (!wire_link_up(nic))
		return 0;

	out->link = PORT_PHY_QCFG_RESP_LINK_LINK;
	out->link_partner_adv_speeds = speed_mask(nic);
	out->link_partner_adv_pause = PAUSE_BOTH;
	out->pause = pause_in_force(nic->port);
	out->link_speed = link_speed(nic);
	return 0;
}

static int qstats(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_port_qstats_input *in = request;
	const struct port *port = nic->port;
	struct tx_port_stats tx = {
		.tx_total_frames = port->frames[0],
		.tx_good_frames = port->frames[0],
		.tx_bytes = port->bytes[0],
	};
	struct rx_port_stats rx = {
		.rx_total_frames = port->frames[1],
		.rx_good_frames = port->frames[1],
		.rx_bytes = port->bytes[1],
	};

	dma_write(nic, in->tx_stat_host_addr, &tx, sizeof(tx), "port statistics");
	dma_write(nic, in->rx_stat_host_addr, &rx, sizeof(rx), "port statistics");
	return 0;
}

static int qstats_ext(struct nic *nic, const void *request, void *reply)
{
	const struct hwrm_port_qstats_ext_input *in = request;
	struct hwrm_port_qstats_ext_output *out = reply;

	G_STATIC_ASSERT(offsetof(struct rx_port_stats_ext, link_down_events) == 0);

	out->rx_stat_size = MIN(in->rx_stat_size, sizeof(nic->port->link_downs));
	dma_write(nic, in->rx_stat_host_addr, &nic->port->link_downs, out->rx_stat_size,
		  "extended port statistics");
	return 0;
}

const struct hwrm_command port_hwrm[] = {
	HWRM_COMMAND(PORT_PHY_QCAPS, port_phy_qcaps, phy_qcaps),
	HWRM_COMMAND(PORT_PHY_QCFG, port_phy_qcfg, phy_qcfg),
	HWRM_COMMAND(PORT_PHY_CFG, port_phy_cfg, phy_cfg),
	HWRM_COMMAND(PORT_QSTATS, port_qstats, qstats),
	HWRM_COMMAND(PORT_QSTATS_EXT, port_qstats_ext, qstats_ext),
	/* There is nothing to configure, and bnxt_en logs an error unless it hears so. */
	HWRM_COMMAND(PORT_MAC_QCAPS, port_mac_qcaps, NULL),
	HWRM_COMMAND(PORT_LED_QCAPS, port_led_qcaps, NULL),
	{}
};

void port_stats(struct nic *nic, GString *out)
{
	control_stat(out, "link_up", wire_link_up(nic));
	control_stat(out, "link_pause", pause_in_force(nic->port));
	control_stat(out, "wire_tx_frames", nic->port->frames[0]);
	control_stat(out, "wire_tx_bytes", nic->port->bytes[0]);
	control_stat(out, "wire_rx_frames", nic->port->frames[1]);
	control_stat(out, "wire_rx_bytes", nic->port->bytes[1]);
}

void port_reset(struct nic *nic)
{
	nic->port->auto_pause = PAUSE_AUTONEG | PAUSE_BOTH;
	nic->port->force_pause = 0;
}

void port_init(struct nic *nic)
{
	nic->port = g_new0(struct port, 1);
	port_reset(nic);
}
