#include "unwind/rules.h"

#define MOST_REMEMBERED 4

/* DW_CFA_*. The last three have their first operand in their low six bits. */
enum {
	NOP = 0x00,
	ADVANCE_LOC1 = 0x02,
	ADVANCE_LOC2 = 0x03,
	ADVANCE_LOC4 = 0x04,
	OFFSET_EXTENDED = 0x05,
	RESTORE_EXTENDED = 0x06,
	UNDEFINED = 0x07,
	SAME_VALUE = 0x08,
	REGISTER = 0x09,
	REMEMBER_STATE = 0x0a,
	RESTORE_STATE = 0x0b,
	DEF_CFA = 0x0c,
	DEF_CFA_REGISTER = 0x0d,
	DEF_CFA_OFFSET = 0x0e,
	DEF_CFA_EXPRESSION = 0x0f,
	EXPRESSION = 0x10,
	OFFSET_EXTENDED_SF = 0x11,
	VAL_EXPRESSION = 0x16,
	AARCH64_NEGATE_RA_STATE = 0x2d,
	GNU_ARGS_SIZE = 0x2e,
	ADVANCE_LOC = 0x40,
	OFFSET = 0x80,
	RESTORE = 0xc0,
};

#define INLINE_OPERAND 0x3fu

struct machine {
	const struct unwind_entry *entry;
	struct reader program;
	uint64_t address;
	struct rules now, initial, remembered[MOST_REMEMBERED];
	size_t depth;
};

/* Rules for vector registers are passed over. */
static void set_rule(struct machine *machine, uint64_t number, struct rule rule)
{
	if (number < REGISTER_COUNT)
		machine->now.registers[number] = rule;
}

static void restore_rule(struct machine *machine, uint64_t number)
{
	if (number < REGISTER_COUNT)
		machine->now.registers[number] = machine->initial.registers[number];
}

static struct rule saved_at(const struct machine *machine, uint64_t units)
{
	return (struct rule){ .kind = RULE_SAVED_AT_OFFSET,
			      .offset = units * machine->entry->data_unit };
}

static struct rule read_expression(struct reader *program, enum rule_kind kind)
{
	return (struct rule){ .kind = kind,
			      .expression = reader_take(program, read_uleb(program)) };
}

/* Obey an instruction whose first operand is a register. Returns false for any other. */
static bool define_register(struct machine *machine, uint64_t code)
{
	struct reader *program = &machine->program;
	uint64_t number = read_uleb(program);
	struct rule rule = { .kind = RULE_UNCHANGED };

	switch (code) {
	case RESTORE_EXTENDED:
		restore_rule(machine, number);
		return true;
	case SAME_VALUE:
		break;
	case UNDEFINED:
		rule.kind = RULE_UNDEFINED;
		break;
	case OFFSET_EXTENDED:
		rule = saved_at(machine, read_uleb(program));
		break;
	case OFFSET_EXTENDED_SF:
		rule = saved_at(machine, read_sleb(program));
		break;
	case REGISTER:
		rule = (struct rule){ .kind = RULE_REGISTER, .source = read_uleb(program) };
		break;
	case EXPRESSION:
		rule = read_expression(program, RULE_SAVED_AT_EXPRESSION);
		break;
	case VAL_EXPRESSION:
		rule = read_expression(program, RULE_EXPRESSION);
		break;
	default:
		return false;
	}
	set_rule(machine, number, rule);
	return true;
}

/* Obey an instruction with no inline operand. Returns false if it is unknown or out of place. */
static bool obey(struct machine *machine, uint64_t code)
{
	struct reader *program = &machine->program;
	struct rule *cfa = &machine->now.cfa;

	switch (code) {
	case NOP:
	case AARCH64_NEGATE_RA_STATE: /* every return address has its signature taken off */
		return true;
	case GNU_ARGS_SIZE:
		read_uleb(program);
		return true;
	case ADVANCE_LOC1:
	case ADVANCE_LOC2:
	case ADVANCE_LOC4:
		machine->address += read_unsigned(program, 1U << (code - ADVANCE_LOC1)) *
				    machine->entry->code_unit;
		return true;
	case REMEMBER_STATE:
		if (machine->depth == MOST_REMEMBERED)
			return false;
		machine->remembered[machine->depth++] = machine->now;
		return true;
	case RESTORE_STATE:
		if (!machine->depth)
			return false;
		machine->now = machine->remembered[--machine->depth];
		return true;
	case DEF_CFA:
	case DEF_CFA_REGISTER:
		cfa->kind = RULE_REGISTER;
		cfa->source = read_uleb(program);
		if (code == DEF_CFA)
			cfa->offset = read_uleb(program);
		return true;
	case DEF_CFA_OFFSET:
		cfa->offset = read_uleb(program);
		return true;
	case DEF_CFA_EXPRESSION:
		*cfa = read_expression(program, RULE_EXPRESSION);
		return true;
	default:
		return define_register(machine, code);
	}
}

static bool run(struct machine *machine, struct reader program, uint64_t until)
{
	machine->program = program;
	while (machine->program.left && machine->address <= until) {
		uint64_t code = read_unsigned(&machine->program, 1),
			 operand = code & INLINE_OPERAND;

		if (code - operand == ADVANCE_LOC)
			machine->address += operand * machine->entry->code_unit;
		else if (code - operand == OFFSET)
			set_rule(machine, operand, saved_at(machine, read_uleb(&machine->program)));
		else if (code - operand == RESTORE)
			restore_rule(machine, operand);
		else if (!obey(machine, code))
			return false;
	}
	return !machine->program.failed;
}

bool rules_at(struct rules *out, const struct unwind_entry *entry, uint64_t address)
{
	struct machine machine = { .entry = entry, .address = entry->start };

	if (!run(&machine, entry->common_program, address))
		return false;
	machine.initial = machine.now;
	if (!run(&machine, entry->program, address))
		return false;
	*out = machine.now;
	return true;
}
