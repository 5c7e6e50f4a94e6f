/* Instructions, names and constants, from bytes written out by hand. */
#include "crw_support.h"
#include "opcodes.h"

/* Each stands at bci 1. The opcodes are numbers, so that the table's order is checked too. */
static const struct {
    uint8_t code[28];
    struct insn insn;
} valid[] = {
    {{0, 0x21}, {.opcode = OP_LLOAD_3, .length = 1, .index = 3}},
    {{0, 0x4d}, {.opcode = OP_ASTORE_2, .length = 1, .index = 2}},
    {{0, 0x10, 0x80}, {.opcode = OP_BIPUSH, .length = 2, .value = -128}},
    {{0, 0x11, 0xff, 0xfe}, {.opcode = OP_SIPUSH, .length = 3, .value = -2}},
    {{0, 0x12, 200}, {.opcode = OP_LDC, .length = 2, .index = 200}},
    {{0, 0x84, 200, 0xff}, {.opcode = OP_IINC, .length = 3, .index = 200, .value = -1}},
    {{0, 0xc4, 0x84, 1, 0, 0x80}, {.opcode = OP_IINC, .length = 6, .index = 256, .value = -32768}},
    {{0, 0xc4, 0xa9, 1, 2}, {.opcode = OP_RET, .length = 4, .index = 258}},
    {{0, 0xb9, 1, 2, 3}, {.opcode = OP_INVOKEINTERFACE, .length = 5, .index = 258}},
    {{0, 0xc5, 0, 7, 200}, {.opcode = OP_MULTIANEWARRAY, .length = 4, .index = 7, .value = 200}},
    {{0, 0xc6, 0xff, 0xff}, {.opcode = OP_IFNULL, .length = 3, .target = 0}},
    {{0, 0xc9, 0, 0, 0, 4}, {.opcode = OP_JSR_W, .length = 5, .target = 5}},
    {{0, 0xaa, [7] = 2, [11] = 8, [15] = 9, [19] = 3, [23] = 4},
     {.opcode = OP_TABLESWITCH, .length = 23, .target = 3, .value = 2}},
    {{0, 0xab, [7] = 2, [11] = 2, [15] = 7, [19] = 3, [23] = 9, [27] = 4},
     {.opcode = OP_LOOKUPSWITCH, .length = 27, .target = 3, .value = 2}},
};

START_TEST(decodes_whole_instructions_only)
{
    const struct insn *expected = &valid[_i].insn;
    struct insn insn;
    for (uint32_t size = 0; size <= expected->length; size++)
        ck_assert(!insn_decode(valid[_i].code, size, 1, &insn));
    ck_assert(insn_decode(valid[_i].code, expected->length + 1, 1, &insn));
    ck_assert_uint_eq(insn.opcode, expected->opcode);
    ck_assert_uint_eq(insn.length, expected->length);
    ck_assert_uint_eq(insn.index, expected->index);
    ck_assert_int_eq(insn.value, expected->value);
    ck_assert_uint_eq(insn.target, expected->target);
    if (opcodes[insn.opcode].operand == OPERAND_SWITCH) {
        ck_assert_int_eq(insn_switch_case(valid[_i].code, &insn, 1).key, 9);
        ck_assert_uint_eq(insn_switch_case(valid[_i].code, &insn, 1).target, 5);
    }
}
END_TEST

static const uint8_t invalid[][24] = {
    {OPCODE_COUNT},
    {OP_WIDE, OP_BIPUSH},
    {OP_WIDE, 0xff},
    {OP_GOTO, 0xff, 0xff},
    {OP_GOTO, 0, 24},
    {OP_GOTO_W, 0x80},
    {OP_TABLESWITCH, [11] = 2},
    {OP_TABLESWITCH, [8] = 0x80, [12] = 0x7f, 0xff, 0xff, 0xff},
    {OP_TABLESWITCH, [19] = 24},
    {OP_LOOKUPSWITCH, [8] = 0xff},
    {OP_LOOKUPSWITCH, [8] = 0x20},
};

START_TEST(refuses_bad_instructions)
{
    struct insn insn;
    ck_assert(!insn_decode(invalid[_i], sizeof invalid[_i], 0, &insn));
}
END_TEST

START_TEST(pushes_an_int_in_the_fewest_bytes)
{
    static const int32_t lengths[][2] = {{-1, 1},  {5, 1},     {6, 2},     {-128, 2},
                                         {128, 3}, {32767, 3}, {-32768, 3}};
    struct crw_pool pool = {.bytes = {.arena = &arena}, .count = 1};
    struct writer code = {.arena = &arena};
    struct insn insn;
    for (int i = 0; i < COUNT_OF(lengths); i++, code.size = 0) {
        crw_push_int(&code, &pool, lengths[i][0]);
        ck_assert(insn_decode(code.bytes, (uint32_t)code.size, 0, &insn));
        ck_assert_int_eq(insn.length, lengths[i][1]);
        ck_assert_int_eq(insn.length == 1 ? insn.opcode - OP_ICONST_0 : insn.value, lengths[i][0]);
    }
    crw_push_int(&code, &pool, -65535);
    ck_assert_mem_eq(code.bytes, "\x11\xFF\xFF\x92\x74", 5); /* sipush, i2c, ineg */
    code.size = 0;
    crw_push_int(&code, &pool, 32768);
    ck_assert_mem_eq(code.bytes, "\x13\0\1", 3);
    ck_assert_mem_eq(pool.bytes.bytes, "\3\0\0\x80\0", 5);
}
END_TEST

#define UNKNOWN "\xEF\xBF\xBD"
static const char *const texts[][2] = {
    {"", ""},
    {"caf\xC3\xA9/\xE2\x82\xAC", "caf\xC3\xA9/\xE2\x82\xAC"},
    {"\xED\xA0\xBD\xED\xB8\x80", "\xF0\x9F\x98\x80"}, /* a surrogate pair */
    {"\xF0\x9F\x98\x80", "\xF0\x9F\x98\x80"},
    {"x\xC0\x80y", "x" UNKNOWN "y"}, /* NUL */
    {"\xED\xA0\xBDx", UNKNOWN "x"},
    {"\xED\xB8\x80\xED\xA0\xBD", UNKNOWN UNKNOWN},
    {"\x80\xFF\xE2\x82", UNKNOWN UNKNOWN UNKNOWN},
    {"\xF7\xBF\xBF\xBF", UNKNOWN},
};

START_TEST(text_becomes_standard_utf8)
{
    ck_assert_str_eq(crw_readable(&arena, crw_text(texts[_i][0])), texts[_i][1]);
}
END_TEST

static const char *const class_names[][2] = {
    {"a/b/C$1", "a.b.C$1"},
    {"a/1", "a.1"},
    {"a/C$$Lambda.0x00007f01", "a.C$$Lambda/0x00007f01"},
    {"a/C$$Lambda$1/791452441", "a.C$$Lambda$1/791452441"},
    {"java/lang/invoke/LambdaForm$MH/12", "java.lang.invoke.LambdaForm$MH/12"},
};

START_TEST(classes_are_named_as_java_names_them)
{
    ck_assert_str_eq(crw_readable_class(&arena, crw_text(class_names[_i][0])), class_names[_i][1]);
}
END_TEST

START_TEST(constants_read_as_in_source)
{
    static const char *const entries[][2] = {
        {NULL, "?"},
        {"\1\0\3a/B", NULL},
        {"\1\0\1f", NULL},
        {"\1\0\3()V", NULL},
        {"\7\0\1", "a.B"},
        {"\10\0\1", "\"a/B\""},
        {"\14\0\2\0\3", NULL},
        {"\14\0\2\0\2", NULL},
        {"\12\0\4\0\6", "a.B.f()V"},
        {"\11\0\4\0\7", "a.B.f:f"},
        {"\17\6\0\10", "a.B.f()V"},
        {"\22\0\0\0\6", "f()V"},
        {"\3\x80\0\0\0", "-2147483648"},
        {"\5\0\0\0\1\0\0\0\0", "4294967296L"},
        {"\4\x3d\xcc\xcc\xcd", "0.1f"},
        {"\6\x3f\xd3\x33\x33\x33\x33\x33\x34", "0.30000000000000004d"},
    };
    const uint8_t *pool[COUNT_OF(entries)];
    const struct crw_class cls = {.pool = pool, .pool_count = COUNT_OF(entries)};
    for (uint32_t i = 0; i < cls.pool_count; i++)
        pool[i] = (const uint8_t *)entries[i][0];
    for (uint32_t i = 0; i < cls.pool_count; i++)
        if (entries[i][1])
            ck_assert_str_eq(crw_readable_constant(&arena, &cls, i), entries[i][1]);
    ck_assert_str_eq(crw_readable_constant(&arena, &cls, cls.pool_count), "?");
}
END_TEST

static void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, decodes_whole_instructions_only, 0, COUNT_OF(valid));
    tcase_add_loop_test(tests, refuses_bad_instructions, 0, COUNT_OF(invalid));
    tcase_add_test(tests, pushes_an_int_in_the_fewest_bytes);
    tcase_add_loop_test(tests, text_becomes_standard_utf8, 0, COUNT_OF(texts));
    tcase_add_loop_test(tests, classes_are_named_as_java_names_them, 0, COUNT_OF(class_names));
    tcase_add_test(tests, constants_read_as_in_source);
}

int main(void)
{
    return run_suite("crw decode", add_tests);
}
