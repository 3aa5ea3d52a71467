// SPDX-License-Identifier: GPL-2.0
/* Reading a number that someone has written to a setting */
#include "settings.h"

/*
 * Takes decimal or 0x, with any space around it. kstrtou32_from_user() would refuse the space, and
 * would take a number with a leading 0 for octal.
 */
int bnxt_re_setting_parse(const char __user *from, size_t size, u32 least, u32 most, u32 *value)
{
	char buf[32] = {};
	const char *text;
	int err;

	if (size >= sizeof(buf))
		return -EINVAL;
	if (copy_from_user(buf, from, size))
		return -EFAULT;
	text = strim(buf);
	err = kstrtou32(text, strncasecmp(text, "0x", 2) ? 10 : 16, value);
	if (err)
		return err;
	return *value < least || *value > most ? -ERANGE : 0;
}
