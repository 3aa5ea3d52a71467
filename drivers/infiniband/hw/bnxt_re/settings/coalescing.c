// SPDX-License-Identifier: GPL-2.0
/* cq_coal_cfg/: how long the chip may gather the completions of CQs that are made from now on */
#include <linux/debugfs.h>
#include <linux/seq_file.h>

#include "hsi/cmd_objects.h"
#include "settings.h"

#define COAL_DIR	"cq_coal_cfg"
#define COAL_MAX_TIME	447
#define COAL_MAX_CQES	31

static const struct coal_setting {
	const char *name;
	u32 bits;			/* its field in CREATE_CQ's word; 0 for "enable" */
	u32 least;
	u32 most;
} coal_settings[] = {
	{ "enable", 0, 0, 1 },
	{ "buf_maxtime", BNXT_RE_COAL_TIME, 1, COAL_MAX_TIME },
	{ "normal_maxbuf", BNXT_RE_COAL_NORMAL, 1, COAL_MAX_CQES },
	{ "during_maxbuf", BNXT_RE_COAL_DURING, 1, COAL_MAX_CQES },
	{ "en_ring_idle_mode", BNXT_RE_COAL_RING_IDLE, 0, 1 },
};

static int coal_show(struct seq_file *s, void *unused)
{
	const struct bnxt_re_setting_file *about = s->private;
	const struct coal_setting *setting = about->setting;
	struct bnxt_re_func *func = about->rdev->func;
	u32 bits = setting->bits;

	guard(mutex)(&func->settings_lock);
	seq_printf(s, "%u\n", bits ? bnxt_re_get_bits(func->coalescing, bits) : func->coalesce);
	return 0;
}

static ssize_t coal_write(struct file *file, const char __user *from, size_t size, loff_t *pos)
{
	const struct bnxt_re_setting_file *about = file_inode(file)->i_private;
	const struct coal_setting *setting = about->setting;
	struct bnxt_re_func *func = about->rdev->func;
	u32 value, bits = setting->bits;
	int err;

	err = bnxt_re_setting_parse(from, size, setting->least, setting->most, &value);
	if (err)
		return err;

	guard(mutex)(&func->settings_lock);
	if (bits)
		WRITE_ONCE(func->coalescing, bnxt_re_with_bits(func->coalescing, bits, value));
	else
		WRITE_ONCE(func->coalesce, value);
	return size;
}
DEFINE_SHOW_STORE_ATTRIBUTE(coal);

void bnxt_re_coalescing_init(struct bnxt_re_func *func)
{
	u32 cqes = bnxt_re_chip_gen(func->en.chip) == BNXT_RE_P7 ? 8 : 1;

	func->coalesce = true;
	func->coalescing = FIELD_PREP(BNXT_RE_COAL_TIME, 1) | BNXT_RE_COAL_RING_IDLE |
			   FIELD_PREP(BNXT_RE_COAL_NORMAL, cqes) |
			   FIELD_PREP(BNXT_RE_COAL_DURING, cqes);
}

int bnxt_re_coalescing_files_add(struct bnxt_re_dev *rdev)
{
	struct bnxt_re_setting_file *files;
	struct dentry *dir;

	if (!rdev->caps.coalescing)
		return 0;
	files = kcalloc(ARRAY_SIZE(coal_settings), sizeof(*files), GFP_KERNEL);
	if (!files)
		return -ENOMEM;
	rdev->coalescing_files = files;
	dir = debugfs_create_dir(COAL_DIR, rdev->func->debugfs);
	for (int i = 0; i < ARRAY_SIZE(coal_settings); i++) {
		files[i] = (struct bnxt_re_setting_file) { rdev, &coal_settings[i] };
		debugfs_create_file(coal_settings[i].name, 0600, dir, &files[i], &coal_fops);
	}
	return 0;
}

void bnxt_re_coalescing_files_remove(struct bnxt_re_dev *rdev)
{
	debugfs_lookup_and_remove(COAL_DIR, rdev->func->debugfs);
	kfree(rdev->coalescing_files);
}
