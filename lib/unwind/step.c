#include "unwind/step.h"

#define WORD 8
#define MOST_OPERANDS 8
#define ADDRESS_BITS 0xffffffffffffU /* above them, aarch64 may sign a return address */

/* The DW_OP_* that describe realigned stacks, signal frames and hand-written kernels. */
enum {
	DEREF = 0x06,
	MINUS = 0x1c,
	MUL = 0x1e,
	PLUS = 0x22,
	PLUS_UCONST = 0x23,
	LIT0 = 0x30,
	LIT31 = 0x4f,
	BREG0 = 0x70,
};

static bool load(uint64_t *out, struct reader stack, uint64_t address)
{
	struct reader word = reader_at(stack, address);

	*out = read_unsigned(&word, WORD);
	return !word.failed;
}

static bool combine(uint64_t *left, uint64_t right, uint64_t code)
{
	if (code == PLUS)
		*left += right;
	else if (code == MINUS)
		*left -= right;
	else if (code == MUL)
		*left *= right;
	else
		return false;
	return true;
}

/* Evaluate a DWARF expression, whose stack of operands starts with `cfa`. */
static bool evaluate(uint64_t *out, struct reader program, const struct registers *registers,
		     struct reader stack, uint64_t cfa)
{
	uint64_t operands[MOST_OPERANDS] = { cfa };
	size_t top = 0;

	while (program.left) {
		uint64_t code = read_unsigned(&program, 1);
		bool understood = top + 1 < MOST_OPERANDS;

		if (understood && code >= LIT0 && code <= LIT31)
			operands[++top] = code - LIT0;
		else if (understood && code - BREG0 < REGISTER_COUNT)
			operands[++top] = registers->value[code - BREG0] + read_sleb(&program);
		else if (code == PLUS_UCONST)
			operands[top] += read_uleb(&program);
		else if (code == DEREF)
			understood = load(&operands[top], stack, operands[top]);
		else if (top && combine(&operands[top - 1], operands[top], code))
			top--;
		else
			understood = false;
		if (!understood)
			return false;
	}
	*out = operands[top];
	return !program.failed;
}

/* Find the caller's value of a register. `*value` comes with the present one. */
static bool follow(uint64_t *value, const struct rule *rule, const struct registers *registers,
		   struct reader stack, uint64_t cfa)
{
	switch (rule->kind) {
	case RULE_UNCHANGED:
		return true;
	case RULE_SAVED_AT_OFFSET:
		return load(value, stack, cfa + rule->offset);
	case RULE_SAVED_AT_EXPRESSION:
		return evaluate(value, rule->expression, registers, stack, cfa) &&
		       load(value, stack, *value);
	case RULE_REGISTER:
		if (rule->source >= REGISTER_COUNT)
			return false;
		*value = registers->value[rule->source] + rule->offset;
		return true;
	case RULE_EXPRESSION:
		return evaluate(value, rule->expression, registers, stack, cfa);
	default:
		return false;
	}
}

static bool return_to(struct registers *registers, uint64_t address)
{
	registers->value[REGISTER_PC] = address & ADDRESS_BITS;
	return address != 0;
}

bool step_by_entry(struct registers *registers, struct reader stack,
		   const struct unwind_entry *entry, uint64_t address)
{
	struct registers caller = *registers;
	struct rules rules;
	uint64_t cfa = 0;

	if (entry->return_register >= REGISTER_COUNT || !rules_at(&rules, entry, address) ||
	    !follow(&cfa, &rules.cfa, registers, stack, 0))
		return false;
	caller.value[REGISTER_STACK] = cfa;
	/* A register that is lost matters only if a later rule needs it, and that then fails. */
	for (size_t i = 0; i < REGISTER_COUNT; i++)
		if (!follow(&caller.value[i], &rules.registers[i], registers, stack, cfa))
			caller.value[i] = 0;
	*registers = caller;
	return return_to(registers, caller.value[entry->return_register]);
}

bool step_from_leaf(struct registers *registers, struct reader stack)
{
#if defined(__aarch64__)
	(void)stack;
	return return_to(registers, registers->value[REGISTER_LINK]);
#else
	uint64_t address;

	if (!load(&address, stack, registers->value[REGISTER_STACK]))
		return false;
	registers->value[REGISTER_STACK] += WORD;
	return return_to(registers, address);
#endif
}

bool step_by_frame_pointer(struct registers *registers, struct reader stack)
{
	uint64_t frame = registers->value[REGISTER_FRAME], address;

	if (frame < registers->value[REGISTER_STACK] || !load(&address, stack, frame + WORD) ||
	    !load(&registers->value[REGISTER_FRAME], stack, frame))
		return false;
	registers->value[REGISTER_STACK] = frame + WORD + WORD;
	return return_to(registers, address);
}
