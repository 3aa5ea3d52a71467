// SPDX-License-Identifier: GPL-2.0
/* /dev/bnxt_re_test: runs one case at a time, in a kernel thread, for verbs_client. */

#include <linux/delay.h>
#include <linux/kfifo.h>
#include <linux/kthread.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "kernel.h"

#define MAX_MESSAGES	256	/* the list of cases must fit */

const struct test_case *const own_cases[] = {
	kernel_cases, completion_cases, exposure_cases, NULL
};

static DEFINE_KFIFO(messages, struct message, MAX_MESSAGES);
static DEFINE_KFIFO(replies, struct reply, 2);
static DECLARE_WAIT_QUEUE_HEAD(reader);
static DECLARE_COMPLETION(case_ended);
/* Serialises the file's side of both FIFOs, and protects the two flags. */
static DEFINE_MUTEX(file_lock);
static bool opened, started;

static DEFINE_XARRAY_ALLOC(devices);
/* Held by the case's thread, so that a device is not removed under its objects. */
static DEFINE_MUTEX(devices_in_use);

void send_message(const struct message *message)
{
	kfifo_in(&messages, message, 1);
	wake_up(&reader);
}

bool receive_reply(struct reply *reply)
{
	return kfifo_get(&replies, reply);
}

void leave_case(void)
{
	mutex_unlock(&devices_in_use);
	kthread_complete_and_exit(&case_ended, 0);
}

void *host_alloc(size_t size)
{
	return kvzalloc(size, GFP_KERNEL);
}

void host_free(void *memory)
{
	kvfree(memory);
}

u64 now_ms(void)
{
	return ktime_to_ms(ktime_get());
}

void sleep_us(unsigned int us)
{
	fsleep(us);
}

struct ib_device *device_get(const char *name)
{
	struct ib_device *device;
	unsigned long index;

	xa_for_each(&devices, index, device)
		if (!strcmp(dev_name(&device->dev), name))
			return device;
	return NULL;
}

static int client_add(struct ib_device *device)
{
	u32 index;

	return xa_alloc(&devices, &index, device, xa_limit_16b, GFP_KERNEL);
}

static void client_remove(struct ib_device *device, void *data)
{
	struct ib_device *known;
	unsigned long index;

	guard(mutex)(&devices_in_use);
	xa_for_each(&devices, index, known)
		if (known == device)
			xa_erase(&devices, index);
}

static struct ib_client client = {
	.name = KBUILD_MODNAME,
	.add = client_add,
	.remove = client_remove,
};

static int case_thread(void *unused)
{
	mutex_lock(&devices_in_use);
	run_job();
	return 0;
}

static int start_case(const char __user *data, size_t size)
{
	struct task_struct *thread;
	int i;

	if (size != sizeof(job))
		return -EINVAL;
	if (copy_from_user(&job, data, size))
		return -EFAULT;
	job.name[sizeof(job.name) - 1] = 0;
	for (i = 0; i < ARRAY_SIZE(job.side); i++)
		job.side[i].device[sizeof(job.side[i].device) - 1] = 0;

	kfifo_reset(&messages);
	kfifo_reset(&replies);
	thread = kthread_run(case_thread, NULL, KBUILD_MODNAME);
	started = !IS_ERR(thread);
	return PTR_ERR_OR_ZERO(thread);
}

static ssize_t test_write(struct file *file, const char __user *data, size_t size, loff_t *pos)
{
	unsigned int copied;

	guard(mutex)(&file_lock);
	if (!started)
		return start_case(data, size) ?: size;
	return kfifo_from_user(&replies, data, size, &copied) ?: copied;
}

static ssize_t test_read(struct file *file, char __user *data, size_t size, loff_t *pos)
{
	unsigned int copied;

	if (wait_event_interruptible(reader, !kfifo_is_empty(&messages)))
		return -ERESTARTSYS;
	guard(mutex)(&file_lock);
	return kfifo_to_user(&messages, data, size, &copied) ?: copied;
}

static int test_open(struct inode *inode, struct file *file)
{
	guard(mutex)(&file_lock);
	if (opened)
		return -EBUSY;
	opened = true;
	return 0;
}

static int test_release(struct inode *inode, struct file *file)
{
	if (started)
		wait_for_completion(&case_ended);
	guard(mutex)(&file_lock);
	kfifo_reset(&messages);
	started = false;
	opened = false;
	return 0;
}

static const struct file_operations test_fops = {
	.owner = THIS_MODULE,
	.open = test_open,
	.read = test_read,
	.write = test_write,
	.release = test_release,
};

static struct miscdevice test_device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &test_fops,
	.mode = 0600,
};

static int __init test_init(void)
{
	int err = ib_register_client(&client);

	if (err)
		return err;
	err = misc_register(&test_device);
	if (err)
		ib_unregister_client(&client);
	return err;
}

static void __exit test_exit(void)
{
	misc_deregister(&test_device);
	ib_unregister_client(&client);
}

module_init(test_init);
module_exit(test_exit);
MODULE_DESCRIPTION("Kernel verbs client of the bnxt_re selftests");
MODULE_LICENSE("GPL");
