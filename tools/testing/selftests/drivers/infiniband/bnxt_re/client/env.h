/* SPDX-License-Identifier: GPL-2.0 */
/* The settings that the test programs take from their environment */
#ifndef BNXT_RE_TEST_ENV_H
#define BNXT_RE_TEST_ENV_H

#include <err.h>
#include <stdlib.h>

static inline const char *env(const char *name, const char *otherwise)
{
	const char *value = getenv(name);

	return value && *value ? value : otherwise;
}

static inline unsigned int env_number(const char *name, const char *otherwise, unsigned int most)
{
	const char *text = env(name, otherwise);
	unsigned long value;
	char *end;

	if (!text)
		errx(KSFT_FAIL, "%s is not set", name);
	value = strtoul(text, &end, 10);
	if (*end || value > most)
		errx(KSFT_FAIL, "%s is '%s', which is not a number up to %u", name, text, most);
	return value;
}

#endif
