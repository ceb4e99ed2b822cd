#include "explain/flow.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TRIPS = 1024, MOST_UNROLLING = 64 };

// sinf and its kin reduce an argument beyond 105615 on a long path, in FP64 and local memory.
static const char trigonometry_limit[] = "0f47CE4780";

// One for each instruction.
struct node {
    VEC(size_t) next, previous;
    size_t visited;       // how many of `next` the search has followed
    size_t entered, left; // in depth-first order, from 1; 0 if it is never reached
    size_t loop;          // one more than the header of the last loop that it was put in
};

struct flow {
    struct arena arena;
    struct listing *listing;
    struct node *nodes;
    struct map usual_values; // of the predicates that guard a long path: "" or "!"
    VEC(struct site) unrolled;
};

static void connect(struct flow *flow, size_t from, size_t to) {
    if (to < flow->listing->list.count) VEC_PUSH(&flow->arena, &flow->nodes[from].next, to);
}

static void note_guard(struct flow *flow, const struct instruction *instruction) {
    struct span opcode = instruction->statement.opcode;
    if (!ptx_opcode_is(opcode, "setp") ||
        !span_is(instruction_operand(instruction, 2), trigonometry_limit))
        return;
    struct span name = instruction_operand(instruction, 0);
    map_put(&flow->arena, &flow->usual_values, name.text, name.length,
            span_starts_with(opcode, "setp.l") ? "" : "!");
}

static void connect_branch(struct flow *flow, size_t at) {
    const struct instruction *branch = &flow->listing->list.items[at];
    struct span predicate = branch->statement.predicate;
    bool negated = span_contains(predicate, "!");
    const char *usual = NULL;
    for (struct span token; !usual && ptx_next_token(&predicate, &token);)
        usual = map_get(&flow->usual_values, token.text, token.length);
    bool usually_taken = usual && negated == (*usual == '!');
    struct span label = instruction_operand(branch, 0);
    const size_t *target = map_get(&flow->listing->labels, label.text, label.length);
    if (target && (!usual || usually_taken)) connect(flow, at, *target);
    if (branch->statement.predicate.length && !usually_taken) connect(flow, at, at + 1);
}

// An indirect branch may reach any later instruction that nothing runs into.
static void connect_table(struct flow *flow, size_t at) {
    for (size_t i = at; i < flow->listing->list.count; i++) {
        const struct instruction *before = &flow->listing->list.items[i];
        if (before->operation.class == OP_BRANCH || span_is(before->statement.opcode, "ret"))
            connect(flow, at, i + 1);
    }
}

static void connect_all(struct flow *flow) {
    VEC_EACH (instruction, &flow->listing->list) note_guard(flow, instruction);
    for (size_t at = 0; at < flow->listing->list.count; at++) {
        const struct ptx_statement *statement = &flow->listing->list.items[at].statement;
        bool ends = span_is(statement->opcode, "ret") || span_is(statement->opcode, "exit") ||
                    span_is(statement->opcode, "trap");
        if (ptx_opcode_is(statement->opcode, "bra"))
            connect_branch(flow, at);
        else if (ptx_opcode_is(statement->opcode, "brx"))
            connect_table(flow, at);
        else if (!ends || statement->predicate.length)
            connect(flow, at, at + 1);
    }
}

static void search(struct flow *flow) {
    VEC(size_t) stack = {0};
    size_t clock = 0;
    flow->nodes[0].entered = ++clock;
    VEC_PUSH(&flow->arena, &stack, 0);
    while (stack.count) {
        size_t at = stack.items[stack.count - 1];
        struct node *node = &flow->nodes[at];
        if (node->visited == node->next.count) {
            node->left = ++clock;
            stack.count--;
            continue;
        }
        size_t to = node->next.items[node->visited++];
        VEC_PUSH(&flow->arena, &flow->nodes[to].previous, at);
        if (flow->nodes[to].entered) continue;
        flow->nodes[to].entered = ++clock;
        VEC_PUSH(&flow->arena, &stack, to);
    }
}

static bool descends(const struct flow *flow, size_t at, size_t from) {
    return flow->nodes[at].entered >= flow->nodes[from].entered &&
           flow->nodes[at].left <= flow->nodes[from].left;
}

// The last instruction before `from`, and from `first` on, with this opcode and destination.
static const struct instruction *find_before(const struct instruction *from,
                                             const struct instruction *first, const char *opcode,
                                             const struct span *destination) {
    while (from-- > first) {
        if (ptx_opcode_is(from->statement.opcode, opcode) &&
            (!destination || span_equal(instruction_operand(from, 0), *destination)))
            return from;
    }
    return NULL;
}

// The size of a constant last operand; 0 for a register.
static double constant_of(const struct instruction *instruction) {
    return instruction ? fabs((double)strtol(instruction_operand(instruction, 2).text, NULL, 10))
                       : 0;
}

// From the step and the bound of the counter, so that unrolling does not look like more work.
static double estimate_trips(struct flow *flow, size_t header, size_t latch) {
    const struct instruction *first = &flow->listing->list.items[header];
    const struct instruction *last = &flow->listing->list.items[latch];
    // The few iterations that are left over after an unrolled loop.
    VEC_EACH (site, &flow->unrolled) {
        if (first->keeps_rolled && site_equal(*site, last->operation.site)) return 1;
    }
    const struct instruction *test = find_before(last, first, "setp", NULL);
    if (!test) return ASSUMED_TRIPS;
    struct span counter = instruction_operand(test, 1);
    double step = constant_of(find_before(test, first, "add", &counter));
    if (step > 1) VEC_PUSH(&flow->arena, &flow->unrolled, last->operation.site);
    if (step > 0 && constant_of(test) > step) return fmin(constant_of(test) / step, MOST_TRIPS);
    return step > 0 && step <= MOST_UNROLLING ? fmax(ASSUMED_TRIPS / step, 1) : ASSUMED_TRIPS;
}

// The loop is all that leads back to its header from below it.
static void weigh_loop(struct flow *flow, size_t header, double trips) {
    VEC(size_t) pending = {0};
    flow->nodes[header].loop = header + 1;
    VEC_PUSH(&flow->arena, &pending, header);
    while (pending.count) {
        size_t at = pending.items[--pending.count];
        flow->listing->list.items[at].depth++;
        flow->listing->list.items[at].operation.runs *= trips;
        VEC_EACH (from, &flow->nodes[at].previous) {
            if (flow->nodes[*from].loop == header + 1 || !descends(flow, *from, header)) continue;
            flow->nodes[*from].loop = header + 1;
            VEC_PUSH(&flow->arena, &pending, *from);
        }
    }
}

void flow_estimate(struct listing *listing) {
    size_t count = listing->list.count;
    if (!count) return;
    struct flow flow = {.listing = listing};
    flow.nodes = ARENA_NEW(&flow.arena, struct node, count);
    connect_all(&flow);
    search(&flow);
    for (size_t at = 0; at < count; at++)
        listing->list.items[at].operation.runs = flow.nodes[at].entered ? 1 : 0;
    for (size_t at = 0; at < count; at++) {
        const size_t *latch = NULL;
        VEC_EACH (from, &flow.nodes[at].previous) {
            if (descends(&flow, *from, at) && (!latch || *from > *latch)) latch = from;
        }
        if (latch) weigh_loop(&flow, at, estimate_trips(&flow, at, *latch));
    }
    arena_release(&flow.arena);
}
