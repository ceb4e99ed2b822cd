#include "code/ballast.h"

#include "code/ptx_lex.h"

#include <stdlib.h>

static size_t count_instructions(struct span rest) {
    size_t count = 0;
    for (struct ptx_statement statement; ptx_next_statement(&rest, &statement);)
        count += statement.kind == PTX_INSTRUCTION;
    return count;
}

void ballast_write(const char *amount, struct strbuf *tests, struct strbuf *bodies) {
    // Each step is two instructions that ptxas cannot merge with their neighbours.
    const char *step = text_starts_with(amount, "alu")
                           ? "shf.l.wrap.b32 %a, %a, %b, 5;\nxor.b32 %b, %b, %a;\n"
                           : "mad.lo.u32 %a, %a, %b, %a;\nmad.lo.u32 %b, %b, %a, %b;\n";
    size_t steps = count_instructions((struct span){bodies->text, bodies->length}) *
                   strtoul(amount + strlen("alu"), NULL, 10) / 16;
    strbuf_add(tests,
               "{\n.reg .pred %never;\n.reg .b32 %depth;\nmov.u32 %depth, %nctaid.z;\nsetp.eq.u32 "
               "%never, %depth, 0;\n@%never bra.uni $L__ballast;\n}\n");
    strbuf_add(bodies, "$L__ballast:\n{\n.reg .pred %hit;\n.reg .b32 %a, %b;\nmov.u32 %a, "
                       "%tid.x;\nmov.u32 %b, %ctaid.x;\n");
    for (size_t i = 0; i <= steps; i++) strbuf_add(bodies, step);
    strbuf_add(bodies, "setp.eq.u32 %hit, %b, 1;\n@%hit trap;\n}\nret;\n");
}
