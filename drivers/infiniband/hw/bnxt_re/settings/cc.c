// SPDX-License-Identifier: GPL-2.0
/* Congestion control: switching it on, and its settings in cc_config/ */
#include <linux/debugfs.h>
#include <linux/seq_file.h>
#include <linux/unaligned.h>

#include "qplib_rcfw/commands.h"
#include "qplib_rcfw/hwrm.h"
#include "settings.h"

#define CC_DIR		"cc_config"

struct cc_setting {
	const char *name;
	u32 mask;
	/* The value is @bits of the little-endian word at @in_cmd, or at @in_info in a query. */
	u8 in_cmd;
	u8 in_info;
	u32 bits;
	u32 least;
	u32 most;			/* 0 if any value that fits @bits is allowed */
	u32 most_with_tlvs;		/* the limit from P5 on; 0 if it is @most */
	/* An extended setting has these in place of @mask and the offsets. */
	u64 ext_mask;
	u8 in_ext;
};

#define CMD(member)	offsetof(struct bnxt_re_cmd_modify_cc_tlv, base.member)
#define INFO(member)	offsetof(struct bnxt_re_cc_info_tlv, base.member)

#define CC_EXT(file, bit, at, bytes, lowest, greatest) {			\
	.name = #file,								\
	.in_ext = at,								\
	.bits = GENMASK(8 * (bytes) - 1, 0),					\
	.least = lowest,							\
	.most = greatest,							\
	.ext_mask = BIT_ULL(bit),						\
}

static const struct cc_setting cc_settings[] = {
	{ "enable_cc", BNXT_RE_CC_ENABLE, CMD(enable), INFO(enable), BIT(0) },
	{ "run_avg_weight_g", BNXT_RE_CC_G, CMD(g), INFO(g), U8_MAX },
	{ "num_phase_per_state", BNXT_RE_CC_PHASES, CMD(phases), INFO(phases), U8_MAX },
	{ "init_cr", BNXT_RE_CC_INIT_CR, CMD(init_cr), INFO(init_cr), U16_MAX,
	  .most_with_tlvs = 1024 },
	{ "init_tr", BNXT_RE_CC_INIT_TR, CMD(init_tr), INFO(init_tr), U16_MAX,
	  .most_with_tlvs = 1024 },
	{ "tos_ecn", BNXT_RE_CC_ECN, CMD(tos), INFO(tos), BNXT_RE_TOS_ECN, .most = 2 },
	{ "tos_dscp", BNXT_RE_CC_DSCP, CMD(tos), INFO(tos), BNXT_RE_TOS_DSCP },
	{ "alt_vlan_pcp", BNXT_RE_CC_ALT_PCP, CMD(alt_pcp), INFO(alt_pcp), GENMASK(2, 0) },
	{ "alt_vlan_dscp", BNXT_RE_CC_ALT_DSCP, CMD(alt_dscp), INFO(alt_dscp), GENMASK(5, 0) },
	{ "rtt", BNXT_RE_CC_RTT, CMD(rtt), INFO(rtt), GENMASK(13, 0), .most_with_tlvs = 2047 },
	{ "cc_mode", BNXT_RE_CC_MODE, CMD(mode), INFO(mode), U8_MAX, .most = 1 },
	{ "tcp_cp", BNXT_RE_CC_TCP_CP, CMD(tcp_cp), INFO(tcp_cp), GENMASK(9, 0) },
	{ "tx_queue", BNXT_RE_CC_TX_QUEUE, CMD(tx_queue), INFO(tx_queue), U8_MAX },
	{ "inactivity_cp", BNXT_RE_CC_INACTIVITY, CMD(inactivity), INFO(inactivity), U16_MAX,
	  .most_with_tlvs = BNXT_RE_CC_INACTIVITY_HIGH << 16 | U16_MAX },
	{ "time_per_phase", BNXT_RE_CC_PHASE_TIME, CMD(phase_time), INFO(phase_time), U8_MAX,
	  .least = 1, .most = 15 },
	{ "pkts_per_phase", BNXT_RE_CC_PHASE_PACKETS,
	  CMD(phase_packets), INFO(phase_packets), U8_MAX, .least = 1 },
#include "hsi/cc_fields.h"
};

/* From P5 on, the inactivity time has further bits among the extended settings. */
static bool has_high_bits(const struct bnxt_re_dev *rdev, const struct cc_setting *setting)
{
	return setting->mask == BNXT_RE_CC_INACTIVITY && rdev->caps.cc_tlvs;
}

static u32 cc_greatest(const struct bnxt_re_dev *rdev, const struct cc_setting *setting)
{
	if (rdev->caps.cc_tlvs && setting->most_with_tlvs)
		return setting->most_with_tlvs;
	return setting->most ?: bnxt_re_get_bits(U32_MAX, setting->bits);
}

static void cc_put(struct bnxt_re_cmd_modify_cc_tlv *cmd, const struct cc_setting *setting,
		   u32 value)
{
	void *word = setting->ext_mask ? cmd->ext + setting->in_ext : (u8 *)cmd + setting->in_cmd;

	put_unaligned_le32(bnxt_re_with_bits(get_unaligned_le32(word), setting->bits, value), word);
	if (setting->mask == BNXT_RE_CC_INACTIVITY)
		put_unaligned_le16(upper_16_bits(value), cmd->ext);
	cmd->base.mask |= cpu_to_le32(setting->mask);
	cmd->ext_mask |= cpu_to_le64(setting->ext_mask);
}

/* The settings apply to the whole port, so only the PF may write them. tx_queue is firmware's. */
static bool cc_writable(const struct bnxt_re_dev *rdev, const struct cc_setting *setting)
{
	return !rdev->caps.vf && setting->mask != BNXT_RE_CC_TX_QUEUE;
}

/* CNPs have their priority even without a queue of their own, so a failure is only logged. */
static void set_cnp_queue(struct bnxt_re_dev *rdev, u8 priority)
{
	int err = bnxt_re_hwrm_set_cnp_queue(rdev, rdev->func, priority);

	if (!err && rdev->second)
		err = bnxt_re_hwrm_set_cnp_queue(rdev, rdev->second, priority);
	if (err)
		bnxt_re_err(rdev, "the queue for CNPs couldn't be set up (%pe)\n", ERR_PTR(err));
}

/*
 * Sends @cmd. QP1 doesn't follow a new DSCP by itself, nor on P4 the ECN bits, and a bond follows
 * no setting: dcb_work sees to those.
 */
static int cc_apply(struct bnxt_re_dev *rdev, struct bnxt_re_cmd_modify_cc_tlv *cmd)
{
	u32 mask = le32_to_cpu(cmd->base.mask);
	int err = bnxt_re_fw_modify_cc(rdev, cmd);

	if (err)
		return err;
	if (mask & BNXT_RE_CC_DSCP)
		WRITE_ONCE(rdev->port_dscp, FIELD_GET(BNXT_RE_TOS_DSCP, cmd->base.tos));
	if ((mask & (BNXT_RE_CC_DSCP | BNXT_RE_CC_ECN)) || rdev->second)
		mod_delayed_work(rdev->func->wq, &rdev->func->dcb_work, 0);
	if (mask & BNXT_RE_CC_ALT_PCP)
		set_cnp_queue(rdev, cmd->base.alt_pcp);
	return 0;
}

static int cc_show(struct seq_file *s, void *unused)
{
	const struct bnxt_re_setting_file *about = s->private;
	const struct cc_setting *setting = about->setting;
	struct bnxt_re_dev *rdev = about->rdev;
	struct bnxt_re_cc_info_tlv info;
	const u8 *word;
	u32 value;
	int err;

	err = bnxt_re_fw_query_cc(rdev, &info);
	if (err)
		return err;
	word = setting->ext_mask ? info.ext + setting->in_ext : (u8 *)&info + setting->in_info;
	value = bnxt_re_get_bits(get_unaligned_le32(word), setting->bits);
	if (has_high_bits(rdev, setting))
		value |= (get_unaligned_le16(info.ext) & BNXT_RE_CC_INACTIVITY_HIGH) << 16;
	seq_printf(s, "%u\n", value);
	return 0;
}

static ssize_t cc_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	const struct bnxt_re_setting_file *about = file_inode(file)->i_private;
	const struct cc_setting *setting = about->setting;
	struct bnxt_re_cmd_modify_cc_tlv cmd = {};
	struct bnxt_re_dev *rdev = about->rdev;
	struct bnxt_re_func *func = rdev->func;
	u32 value;
	int err;

	if (!cc_writable(rdev, setting))
		return -EPERM;
	err = bnxt_re_setting_parse(from, size, setting->least, cc_greatest(rdev, setting), &value);
	if (err)
		return err;

	guard(mutex)(&func->settings_lock);
	cc_put(&cmd, setting, value);
	err = cc_apply(rdev, &cmd);
	if (err)
		return err;
	cc_put(&func->cc_settings, setting, value);
	return size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(cc);

/* Gives new firmware all that has been written since the driver was loaded. */
static void cc_replay(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_cmd_modify_cc_tlv cmd;

	guard(mutex)(&rdev->func->settings_lock);
	cmd = rdev->func->cc_settings;
	if ((cmd.base.mask || cmd.ext_mask) && cc_apply(rdev, &cmd))
		bnxt_re_err(rdev, "the congestion settings couldn't be restored\n");
}

/* Whether the driver turns congestion control on and off. Firmware's own defaults are kept. */
static bool switches_cc(const struct bnxt_re_caps *caps)
{
	return bnxt_re_owns_cc(caps) && !caps->cc_defaults;
}

/* RoCE works without congestion control, so a refusal is only logged. */
int bnxt_re_cc_start(struct bnxt_re_dev *rdev)
{
	if (switches_cc(&rdev->caps))
		bnxt_re_fw_switch_cc(rdev, true);
	return 0;
}

void bnxt_re_cc_stop(struct bnxt_re_dev *rdev)
{
	if (switches_cc(&rdev->caps) && !rdev->caps.cc_stays_on)
		bnxt_re_fw_switch_cc(rdev, false);
}

/* This comes after bnxt_re_cc_start(), so that what has been written wins over the defaults. */
int bnxt_re_cc_files_add(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_setting_file *files;
	struct dentry *dir;

	files = kcalloc(ARRAY_SIZE(cc_settings), sizeof(*files), GFP_KERNEL);
	if (!files)
		return -ENOMEM;
	rdev->cc_files = files;
	cc_replay(rdev);
	dir = debugfs_create_dir(CC_DIR, rdev->func->debugfs);
	for (int i = 0; i < ARRAY_SIZE(cc_settings); i++) {
		const struct cc_setting *setting = &cc_settings[i];

		files[i] = (struct bnxt_re_setting_file) { rdev, setting };
		if (!setting->ext_mask || rdev->caps.cc_tlvs)
			debugfs_create_file(setting->name, cc_writable(rdev, setting) ? 0600 : 0400,
					    dir, &files[i], &cc_fops);
	}
	return 0;
}

void bnxt_re_cc_files_remove(struct bnxt_re_dev *rdev)
{
	debugfs_lookup_and_remove(CC_DIR, rdev->func->debugfs);
	kfree(rdev->cc_files);
}
