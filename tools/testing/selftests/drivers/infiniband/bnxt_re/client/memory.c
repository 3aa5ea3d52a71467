// SPDX-License-Identifier: GPL-2.0
/*
 * Buffers and what they should hold. Every byte of every buffer is compared, so that a stray
 * write shows as surely as a missing one.
 */

#include "verbs.h"

/* Odd, so that pieces start at every alignment. */
#define GAP	3

static struct buffer *buffers;
static u64 random_state;

void memory_init(void)
{
	buffers = NULL;
	random_state = 1;
}

/* The same sequence in every run of a case. */
u32 next_random(void)
{
	random_state = random_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return random_state >> 32;
}

static void fill(struct buffer *buffer, u64 addr, size_t length)
{
	u8 *bytes = expected_at(buffer, addr);
	size_t i;
	u32 word;

	for (i = 0; i + sizeof(word) <= length; i += sizeof(word)) {
		word = next_random();
		memcpy(bytes + i, &word, sizeof(word));
	}
	for (; i < length; i++)
		bytes[i] = next_random();
	memcpy(data_at(buffer, addr), bytes, length);
}

static void buffer_forget(void *object)
{
	struct buffer **link = &buffers;

	while (*link != object)
		link = &(*link)->next;
	*link = (*link)->next;
}

/* Fill a buffer that is already registered, and check it from now on. */
void buffer_track(struct buffer *buffer)
{
	buffer->expected = zalloc(buffer->size);
	fill(buffer, buffer->addr, buffer->size);
	buffer->next = buffers;
	buffers = buffer;
	defer(buffer_forget, buffer);
}

struct buffer *buffer_new(struct side *side, size_t size)
{
	struct buffer *buffer = zalloc(sizeof(*buffer));

	buffer->side = side;
	buffer->size = size;
	buffer_map(buffer);
	buffer_track(buffer);
	return buffer;
}

/* Set part of a buffer aside, with a gap before it. */
struct ib_sge take(struct buffer *buffer, u32 length)
{
	struct ib_sge sge = {
		.addr = buffer->addr + buffer->used + GAP,
		.length = length,
		.lkey = buffer->lkey,
	};

	buffer->used += GAP + length;
	require(buffer->used <= buffer->size, "the case's buffer is too small");
	return sge;
}

/* The pieces are of uneven lengths, and in falling order of address. */
void take_pieces(struct buffer *buffer, u32 length, struct ib_sge *sg, int count)
{
	u32 piece;

	for (; count; count--) {
		piece = length / count;
		if (count > 1 && piece > 1)
			piece -= next_random() % (piece / 2);
		sg[count - 1] = take(buffer, piece);
		length -= piece;
	}
}

u8 *data_at(const struct buffer *buffer, u64 addr)
{
	return buffer->data + (addr - buffer->addr);
}

u8 *expected_at(const struct buffer *buffer, u64 addr)
{
	return buffer->expected + (addr - buffer->addr);
}

/* Fresh data, so that no earlier transfer can pass for this one. */
void scribble(struct buffer *buffer, const struct ib_sge *sg, int count)
{
	int i;

	for (i = 0; i < count; i++)
		fill(buffer, sg[i].addr, sg[i].length);
}

/* For bytes that the adapter may set as it likes. */
void accept_changes(struct buffer *buffer, u64 addr, u32 length)
{
	memcpy(expected_at(buffer, addr), data_at(buffer, addr), length);
}

void expect_copy(struct buffer *to, const struct ib_sge *to_sg, const struct buffer *from,
		 const struct ib_sge *from_sg, u32 length)
{
	u32 written = 0, read = 0, chunk;

	while (length) {
		chunk = min(to_sg->length - written, from_sg->length - read);
		chunk = min(chunk, length);
		memcpy(expected_at(to, to_sg->addr) + written,
		       expected_at(from, from_sg->addr) + read, chunk);
		length -= chunk;
		written += chunk;
		read += chunk;
		if (written == to_sg->length) {
			to_sg++;
			written = 0;
		}
		if (read == from_sg->length) {
			from_sg++;
			read = 0;
		}
	}
}

static void verify(const struct buffer *buffer)
{
	size_t i, first = 0, wrong = 0;

	if (!memcmp(buffer->data, buffer->expected, buffer->size))
		return;
	for (i = 0; i < buffer->size; i++)
		if (buffer->data[i] != buffer->expected[i] && !wrong++)
			first = i;
	fail("%zu wrong bytes on %s; at offset %zu is %#x, expected %#x", wrong,
	     buffer->side->job->device, first, buffer->data[first], buffer->expected[first]);
}

/* With nothing in flight, check every buffer. All of their space is free again afterwards. */
void verify_memory(void)
{
	struct buffer *buffer;

	for (buffer = buffers; buffer; buffer = buffer->next) {
		verify(buffer);
		buffer->used = 0;
	}
}
