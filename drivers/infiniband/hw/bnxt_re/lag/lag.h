/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Link aggregation (LAG): the two ports of a card, when they are in one bond, as one IB device.
 *
 * machine.c decides what devices there are to be, by the rules in eligible.c and on the news from
 * events.c. ports.c has the stages that the bond's device adds to those of any other.
 */
#ifndef BNXT_RE_LAG_H
#define BNXT_RE_LAG_H

#include "hsi/lag.h"
#include "want.h"

/**
 * struct bnxt_re_lag_member - A function's part in bonding. bnxt_re_lag_lock guards it.
 * @node: its place in bnxt_re_lag_members
 * @func: the function
 * @lag: the aggregation that it is in, is entering or is leaving
 * @identity: what the last bond's device on this function was. Only its work queue uses this.
 * @count_work: asks firmware for @ports
 * @ports: how many ports the card has, an error, or 0 until firmware has been asked
 * @refusal: the reason against its bond that was last logged
 * @has_failed: its bond's device wouldn't start, and nothing has changed since
 * @leaving: the driver is being unbound from it
 */
struct bnxt_re_lag_member {
	struct list_head node;
	struct bnxt_re_func *func;
	struct bnxt_re_lag *lag;
	struct bnxt_re_identity identity;
	struct work_struct count_work;
	int ports;
	const char *refusal;
	bool has_failed;
	bool leaving;
};

enum bnxt_re_lag_state {
	BNXT_RE_LAG_FORMING,		/* the two plain devices are stopping */
	BNXT_RE_LAG_JOINED,		/* the bond's device runs, or is being started or reset */
	BNXT_RE_LAG_DISSOLVING,		/* it is stopping for good */
};

/**
 * struct bnxt_re_lag - Two functions as one. It outlasts each IB device that is made for it.
 * @lead: the function that has the IB device, with all its objects
 * @second: the function that lends its port
 * @bond: the bond, to which this holds a reference
 * @mode: the bond's mode
 * @node: its place among all aggregations
 * @state: where it stands. bnxt_re_lag_lock guards this and the next three.
 * @starts: how many starts in a row have failed
 * @both_seen: when the functions were last both suspended or both not, in jiffies
 * @second_resets: how often the second function has been taken away, which voids its IDs
 * @stats_valid_at: @second_resets when the IB device got its second statistics context
 * @active: the map of the ports on which the bond sends
 * @refresh: firmware should hear the map again even if that has not changed
 * @ports_work: tells firmware of @active
 * @fw_lock: guards the rest, across commands
 * @rdev: the IB device, while firmware aggregates for it
 * @begun: firmware has been asked to aggregate, which waits until the bond has a port to send on
 * @sent: the map that firmware has, or -1 if that is in doubt
 * @failures: how many times in a row firmware has not taken the map
 */
struct bnxt_re_lag {
	struct bnxt_re_func *lead;
	struct bnxt_re_func *second;
	struct net_device *bond;
	enum bnxt_re_lag_mode mode;

	struct list_head node;
	enum bnxt_re_lag_state state;
	u32 starts;
	unsigned long both_seen;
	u32 second_resets;
	u32 stats_valid_at;

	u8 active;
	atomic_t refresh;
	struct delayed_work ports_work;
	struct mutex fw_lock;		/* guards the rest */
	struct bnxt_re_dev *rdev;
	bool begun;
	int sent;
	u32 failures;
};

/* It nests inside RTNL and bnxt_en's locks, so its holder waits for neither, nor for firmware. */
extern struct mutex bnxt_re_lag_lock;
extern struct list_head bnxt_re_lag_members;

/* machine.c */
int bnxt_re_lag_member_init(struct bnxt_re_func *func);
void bnxt_re_lag_add(struct bnxt_re_func *func);
void bnxt_re_lag_remove(struct bnxt_re_func *func);
void bnxt_re_lag_make_way(struct bnxt_re_func *func, unsigned long timeout);
void bnxt_re_lag_try_again(struct bnxt_re_func *func);
void bnxt_re_lag_forget_refusal(struct bnxt_re_lag_member *member);
void bnxt_re_lag_review(void);
void bnxt_re_lag_settle(void);
void bnxt_re_lag_freeze(void);
void bnxt_re_lag_stop_reviews(void);

/* events.c */
int bnxt_re_lag_init(void);
void bnxt_re_lag_exit(void);
void bnxt_re_lag_settings_changed(struct bnxt_re_func *func);

/* eligible.c */
enum bnxt_re_lag_mode bnxt_re_lag_mode_of(struct net_device *bond);
struct net_device *bnxt_re_lag_bond_of(const struct bnxt_re_func *func);
int bnxt_re_lag_count_slaves(struct net_device *bond);
struct bnxt_re_func *bnxt_re_lag_second_of(const struct bnxt_re_func *lead);
const char *bnxt_re_lag_bond_objection(const struct bnxt_re_func *lead);
const char *bnxt_re_lag_card_objection(struct bnxt_re_func *lead, struct bnxt_re_func *second);

/* ports.c */
void bnxt_re_lag_ports_init(struct bnxt_re_lag *lag);
void bnxt_re_lag_note_ports(struct bnxt_re_lag *lag, bool refresh);
int bnxt_re_lag_add_second(struct bnxt_re_dev *rdev);
void bnxt_re_lag_drop_second(struct bnxt_re_dev *rdev);
void bnxt_re_lag_free_stats(struct bnxt_re_dev *rdev);
int bnxt_re_lag_aggregate(struct bnxt_re_dev *rdev);
void bnxt_re_lag_separate(struct bnxt_re_dev *rdev);

#endif
