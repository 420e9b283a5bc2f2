import assert from "node:assert/strict";
import { inject, make, patched, program, seeded, SLIPS } from "../support/hashline_trials.ts";

/** Statements of made-up programs that are replaced, or get others beside them. */
function hunks(count, pick) {
  return Array.from({ length: count }, () => {
    const file = program(pick, 3);
    const statements = [...file.keys()].filter((at) => file[at].endsWith(";"));
    const from = statements[pick(statements.length)];
    const indent = /^ */.exec(file[from])[0];
    const lines = pick(3) ? [`fresh(${pick(99)});`] : ["if (fresh) {", "  act();", "}"];
    return { name: "a.js", file, from, to: from + pick(2), lines: lines.map((line) => indent + line) };
  });
}
const HUNKS = hunks(300, seeded(11));

Deno.test("correct edits are written exactly, with no warning", () => {
  for (const hunk of HUNKS) assert.deepEqual(make(hunk), { lines: patched(hunk), findings: [] });
});

for (const slip of Object.keys(SLIPS)) {
  Deno.test(`injected ${slip}: repaired or flagged, never wrongly`, () => {
    const { repaired, flagged, missed, wrong } = inject(slip, HUNKS, seeded(7));
    // An echo in place of an equal line leaves that line as it was, which is an ordinary insertion.
    const isBesideTwin = ({ file, from }) => [file[from - 1], file[from + 1]].includes(file[from]);
    assert.deepEqual([...wrong, ...missed.filter((hunk) => !isBesideTwin(hunk))], []);
    assert.ok(repaired.length + flagged.length > 150);
    if (slip === "pasted tags") assert.equal(flagged.length, 0);
  });
}

/** A file's text with its range between « and », as a hunk. */
function hunkOf(name, marked, sent) {
  const [above, old, below] = marked.split(/[«»]/).map((part) => part.split("\n").slice(0, -1));
  const [from, to] = [above.length, above.length + old.length];
  return { name, file: [...above, ...old, ...below], from, to, lines: sent.split("\n") };
}

// deno-fmt-ignore
const REPAIRED = [
  ["pasted tags", "a.txt", "«a\n»", "rev:0123456789a\n1#WS|b\n2#KT|\nc", "b\n\nc"],
  ["pasted tags", "a.md", "1#WS|quoted\n«2#KT|a\n»", "2#PM|2#KT|b", "2#KT|b"],
  ["diff markers", "a.js", "f(() => {\n«  a();\n»});\n", "-  a();\n+  b();", "  b();"],
  ["diff markers", "a.py", "def f():\n«    a()\n»", "+    b()\n+    c()", "    b()\n    c()"],
  ["echoed boundary lines", "a.js", "function f() {\n«  a();\n»}\n", "  b();\n}", "  b();"],
  ["echoed boundary lines", "a.go", "func f() {\n«\ta()\n»}\n", "func f() {\n\tb()", "\tb()"],
  ["echoed boundary lines", "a.ts", "const a = 1;\n«f(a);\n»", "const a = 1;\ng(a);", "g(a);"],
  ["merged lines", "a.js", "«a(); // first\nb();\n»", "a(); // first b();", "a(); // first\nb();"],
  ["rewrapped lines", "a.js", '«say("one two");\n»', 'say("one\n  two");', 'say("one two");'],
  ["lost indentation", "a.py", "def f():\n    a()\n«    b()\n»    c()\n", "d()", "    d()"],
  ["lost indentation", "a.py", "def f():\n«\treturn 1\n»\nf()\n", "return 2", "\treturn 2"],
];
Deno.test("a slip that no correct edit could look like is repaired", () => {
  for (const [slip, name, marked, sent, meant] of REPAIRED) {
    const { lines, findings } = make(hunkOf(name, marked, sent));
    assert.deepEqual(lines, patched(hunkOf(name, marked, meant)), sent);
    assert.ok(findings.some((each) => each.slip === slip && each.repaired), sent);
  }
});

// deno-fmt-ignore
const LOOKALIKES = [
  ["pasted tags", "a.md", "1#WS|quoted\n«2#KT|a\n»", "2#KT|b"],
  ["diff markers", "a.md", "List:\n«none\n»", "+ one\n+ two"],
  ["diff markers", "a.md", "```diff\n«old\n»```\n", "+  const a = 1;"],
  ["diff markers", "a.js", "const sum = a\n«  ;\n»", "+ b\n+ c;"],
  ["diff markers", "a.js", "const patch = `\n«old\n»`;\n", "+  return 1;"],
  ["echoed boundary lines", "a.c", "void f() {\n«a();\n»}\n", "if (b) {\na();\n}"],
  ["echoed boundary lines", "a.js", "«old = function () {\n  a();\n»}\n", "method() {\n  a();\n}"],
  ["echoed boundary lines", "a.js", "«f(() => {\n  if (a) {\n»  }\n});\n", "g(() => {\n  if (b) {\n  }"],
  ["echoed boundary lines", "a.js", "function f() {\n«  a();\n»}\n", "a();\n}"],
  ["echoed boundary lines", "a.java", "class A {\n  void f() {\n  }\n«»}\n", "return;\n}"],
  ["echoed boundary lines", "a.js", "if (a) {\n«»  b();\n}\n", "if (a) {\nc();"],
  ["echoed boundary lines", "a.cc", "namespace a {\n«»}\n", "}"],
  ["echoed boundary lines", "a.js", "next();\n«a();\n»", "next();\nb();"],
  ["merged lines", "a.js", "«f(a,\n  b);\n»", "f(a, b);"],
  ["merged lines", "a.js", "«a();\nb();\n»", "a(); b(); c();"],
  ["rewrapped lines", "a.md", "«one two three\n»", "one two\nthree"],
  ["rewrapped lines", "a.md", "«one two\n»", "one two\nnew\none\ntwo"],
  ["lost indentation", "a.py", "if a:\n    b()\n«    c()\n»", "c(1)"],
  ["lost indentation", "a.py", "if a:\n«    b()\n»    c()\n", "b()"],
  ["lost indentation", "a.yml", "a:\n«  b: 1\n»", "b: 2"],
  ["lost indentation", "a.js", "/**\n«»function f() {}\n", "* Does nothing.\n*/"],
  ["lost indentation", "a.js", "«old();\n»", "/**\n   * New.\n   */"],
  ["lost indentation", "a.js", "«old();\n»", "method() {\n    a({});\n  }"],
  ["lost indentation", "a.h", "  int a;\n#endif\n«#endif\n»  int c;\n", "int b;"],
];
Deno.test("an edit that may be correct is written as sent, with a warning", () => {
  for (const [slip, name, marked, sent] of LOOKALIKES) {
    const hunk = hunkOf(name, marked, sent);
    const { lines, findings } = make(hunk);
    assert.deepEqual(lines, patched(hunk), sent);
    assert.ok(findings.some((each) => each.slip === slip && !each.repaired), sent);
  }
});

Deno.test("a nested brace, a bullet among bullets and a directive at the margin draw no warning", () => {
  const usual = [
    hunkOf("a.js", "function f() {\n«  a();\n»}\n", "  if (b) {\n    a();\n  }"),
    hunkOf("a.md", "+ one\n«+ two\n»", "+ 2\n+ 3"),
    hunkOf("a.c", "void f() {\n«  a();\n»}\n", "#ifdef B\n  b();\n#endif"),
  ];
  for (const hunk of usual) assert.deepEqual(make(hunk), { lines: patched(hunk), findings: [] });
});
