import pytest
from p4_tools import p4, refusal, v1model, write


def test_an_error_has_the_place_and_the_line_as_written(tmp_path):
    write(tmp_path, "part.p4", "// A comment.\nconst bit<8> x =   /* why */   16w1;\n")
    result = p4("check", write(tmp_path, "main.p4", '#include "part.p4"\n'), status=2)
    assert result["diagnostics"] == [
        {
            "file": str(tmp_path / "part.p4"),
            "line": 2,
            "column": 32,
            "message": "expected a value of type bit<8>, not bit<16>",
        }
    ]
    assert result["error"]["message"].endswith(
        "\n  const bit<8> x =   /* why */   16w1;\n  " + " " * 31 + "^"
    )


@pytest.mark.parametrize(
    "claim",
    [
        "8w250 + 10 == 4",
        "8w250 |+| 10 == 255",
        "8s100 |+| 100 == 127",
        "(8w3 |-| 5) == 0",
        "-8s128 == -128",
        "(-8s16 >> 2) == -4",
        "(8w1 << 8) == 0",
        "4w0xA ++ 8s0xFF == 12w0xAFF",
        "16w0xABCD[11:4] == 0xBC",
        "16w0xABCD[4+:8] == 0xBC",
        "(int<8>) 8w255 == -1",
        "(1 << 200) / (1 << 198) == 4",
        "~128w0 + 1 == 0",
        "1 + 2 * 3 << 1 == 14",
        "8w6 & 3 == 2",
        "E.b == 3",
        "H.minSizeInBytes() == 3",
        '"a" ++ "b" == "ab"',
        "((S) {y = 2, ...}).x == 0",
        "(true ? 8w1 : 2) == 1",
    ],
)
def test_constants_fold(tmp_path, claim):
    text = """#include <core.p4>
        enum bit<4> E { a = 2, b = a + 1 } header H { bit<17> f; } struct S { bit<8> x; bit<8> y; }
        const bool holds = static_assert(%s);"""
    p4("check", write(tmp_path, "true.p4", text % claim))
    assert "static assertion failed" in refusal("check", write(tmp_path, "false.p4", text % f"!({claim})"))


@pytest.mark.parametrize(
    "ingress, message",
    [
        ("apply { hdr.h.z = 1; }", "H has no field z"),
        ("apply { hdr.h.a = hdr.h.c; }", "expected a value of type bit<8>, not bit<16>"),
        ("apply { hdr.tags[3].more = 1; }", "this index must be from 0 to 2"),
        ("apply { if (hdr.h.a) {} }", "a condition must be of type bool"),
        ("apply { hdr.h.a = 1 }", "expected ';'"),
        ("action a(in bit<8> x) { x = 1; } apply {}", "x cannot be written to"),
        (
            "register<bit<8>>(4) r; apply { r.read(hdr.h.c, 0); }",
            "expected a value of type bit<8>, not bit<16>",
        ),
        (
            "action a() {} table t { actions = { a; } } action b() { t.apply(); } apply {}",
            "cannot be applied here",
        ),
    ],
)
def test_faults_are_named(tmp_path, ingress, message):
    assert message in refusal("check", v1model(tmp_path, ingress))


def test_the_users_declarations_and_macros_win(tmp_path):
    (tmp_path / "own").mkdir()
    write(tmp_path / "own", "core.p4", "const bit<8> mine = VALUE;")
    program = write(tmp_path, "main.p4", "#include <core.p4>\nconst bit<8> x = mine;")
    assert "mine is not declared" in refusal("check", program)
    p4("check", program, "-I", tmp_path / "own", "-D", "VALUE=3")


def test_a_file_saved_on_windows(tmp_path):
    (tmp_path / "main.p4").write_bytes(
        b"\xef\xbb\xbf" + v1model(tmp_path).read_bytes().replace(b"\n", b" // \xa9\r\n")
    )
    p4("check", tmp_path / "main.p4")


@pytest.mark.parametrize(
    "text, message",
    [
        ("const bit x = " + "(" * 100_000, "nested more than"),
        ("const bit x = 1" + " + 1" * 100_000 + ";", "nested more than"),
        ("action a() " + "{" * 100_000, "nested more than"),
        ("typedef " + "tuple<" * 100_000, "nested more than"),
        ("typedef bit<4000000000> T;", "a width must be from 0 to"),
        ("const int x = 1 << 4000000000;", "bits"),
        (
            "struct S0 { bit a; }" + "".join(f"struct S{i + 1} {{ S{i} a; S{i} b; }}" for i in range(60)),
            "parts in all",
        ),
        ('#include "main.p4"\n#include "main.p4"\n', "nested depth"),
    ],
    ids=range(8),
)
def test_input_past_the_limits_is_refused(tmp_path, text, message):
    assert message in refusal("check", write(tmp_path, "main.p4", text))
