/* SPDX-License-Identifier: GPL-2.0 */
/* The one version number. The packages and the tools read it from here. */
#ifndef BNXT_RE_VERSION_H
#define BNXT_RE_VERSION_H

#define BNXT_RE_VERSION	"0.2"

#endif
