// A small module with one of most things that cicc writes.
#pragma once

static const char sample_ptx[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".global .align 1 .b8 $str[4] = {37, 100, 10};\n"
    ".const .align 4 .b8 weights[16];\n"
    ".global .align 4 .u32 unused;\n"
    ".func (.param .b32 result) helper(.param .b32 x)\n{\n"
    ".reg .f32 %f<2>;\nld.const.f32 %f1, [weights+4];\nst.param.f32 [result+0], %f1;\nret;\n}\n"
    ".visible .entry mixed(.param .u64 p0, .param .u8 p1, .param .align 8 .b8 p2[24])\n"
    ".maxntid 256, 1, 1\n{\n"
    ".reg .pred %p<2>;\n.reg .b16 %rs<4>;\n.reg .b32 %r<4>;\n.reg .f32 %f<2>;\n.reg .b64 %rd<9>;\n"
    ".shared .align 4 .b8 tile[64]; // demoted\n"
    ".loc 1 7 3\n"
    "ld.param.u64 %rd1, [p0];\nld.param.s8 %rs1, [p1];\nld.param.v2.u32 {%r1, %r2}, [p2];\n"
    "ld.param.u64 %rd2, [p2+8];\nld.param.u64 %rd3, [p2+16];\n"
    "mov.u32 %r3, %ntid.x;\nmov.u64 %rd8, $str;\n"
    "cvta.to.global.u64 %rd4, %rd1;\ncvta.to.global.u64 %rd5, %rd2;\nadd.s64 %rd6, %rd4, %rd3;\n"
    "$L__BB1_1:\n.pragma \"nounroll\";\n"
    "ld.global.nc.f32 %f1, [%rd6];\nld.volatile.global.u32 %r2, [%rd5];\n"
    "st.global.f32 [%rd6+4], %f1;\nst.global.f32 [%rd5], %f1;\nst.global.u32 [%rd5+4], %r1;\n"
    "@%p1 bra $L__BB1_1;\n"
    "{\n.param .b32 a;\n.param .b32 b;\ncall.uni (a),\nhelper,\n(b);\n}\nret;\n}\n"
    ".entry _Z5otherPd(.param .u64 q)\n{\n.reg .b64 %rd<2>;\nld.param.u64 %rd1, [q];\nret;\n}\n"
    ".file 1 \"/a/b.cu\"\n";
