/*
 * What is copied from a thread that crashed or hung, so that its calls can be listed later, in
 * another process. The preloaded library includes this, so it needs no other file of ours.
 */
#pragma once

#include <stdint.h>
#include <sys/ucontext.h>
#include <sys/user.h>

/* Registers, by the numbers that DWARF gives them. */
enum {
#if defined(__x86_64__)
	REGISTER_FRAME = 6,
	REGISTER_STACK = 7,
	REGISTER_PC = 16,
#elif defined(__aarch64__)
	REGISTER_FRAME = 29,
	REGISTER_LINK = 30,
	REGISTER_STACK = 31,
	REGISTER_PC = 32,
#else
#error "only x86-64 and aarch64 are supported"
#endif
	REGISTER_COUNT
};

struct registers {
	uint64_t value[REGISTER_COUNT];
};

#define STACK_COPY_LIMIT 0x40000 /* bytes */
#define STACK_RED_ZONE 128	 /* bytes below the stack pointer that may be in use */
#define STACK_COPY_FILES 8
#define STACK_FILE_LIMIT 0x1000000 /* bytes */

/* A crash's file starts with this. The stack's bytes follow, and then the text of /proc/PID/maps.
 */
struct stack_copy {
	int64_t signal; /* 0 for a hang */
	struct registers registers;
	uint64_t start, len; /* the part of the stack that was copied */
};

/* The registers that a signal interrupted. */
static inline void registers_of_context(struct registers *out, const ucontext_t *context)
{
	const mcontext_t *saved = &context->uc_mcontext;
#if defined(__x86_64__)
	static const uint8_t order[REGISTER_COUNT] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI,
						       REG_RDI, REG_RBP, REG_RSP, REG_R8,  REG_R9,
						       REG_R10, REG_R11, REG_R12, REG_R13, REG_R14,
						       REG_R15, REG_RIP };

	for (int i = 0; i < REGISTER_COUNT; i++)
		out->value[i] = (uint64_t)saved->gregs[order[i]];
#else
	for (int i = 0; i < REGISTER_STACK; i++)
		out->value[i] = saved->regs[i];
	out->value[REGISTER_STACK] = saved->sp;
	out->value[REGISTER_PC] = saved->pc;
#endif
}

/* The registers of a thread that ptrace() has stopped. */
static inline void registers_of_tracee(struct registers *out, const struct user_regs_struct *saved)
{
#if defined(__x86_64__)
	*out = (struct registers){ { saved->rax, saved->rdx, saved->rcx, saved->rbx, saved->rsi,
				     saved->rdi, saved->rbp, saved->rsp, saved->r8, saved->r9,
				     saved->r10, saved->r11, saved->r12, saved->r13, saved->r14,
				     saved->r15, saved->rip } };
#else
	for (int i = 0; i < REGISTER_STACK; i++)
		out->value[i] = saved->regs[i];
	out->value[REGISTER_STACK] = saved->sp;
	out->value[REGISTER_PC] = saved->pc;
#endif
}
