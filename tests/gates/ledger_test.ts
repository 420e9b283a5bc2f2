import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parseLedger, withAttributes } from "../../src/gates/ledger.ts";
import { coverageProblem } from "../../src/gates/status.ts";
import { AS_SAVED, damaged, forAll, lineWith, refusalOf, refuses } from "../support/unit.ts";

const LEDGER = `- [ ] G1: The site builds
  CHECK: npm run build -- --mode="a: b" # all of it
  EXPECT: /built in \\d+/i
  CWD: web
  COVERS: AC1, AC2
  OAH-INPUTS: web/**, package.json
  TIMEOUT: 45m
- [ ] G2: It looks right
  COVERS: AC3
`;

const parse = (text) => parseLedger(text, "GATES.md", false);
const meaningOf = async (text) => (await parse(text)).map(({ lines: _lines, ...gate }) => gate);
const refusedAt = (text, line, what) =>
  refuses(() => parse(text), "OAH_GATES_INVALID", new RegExp(`^GATES\\.md:${line}: `), what);

Deno.test("a ledger gives each gate's definition", async () => {
  const [first, second] = await parse(LEDGER);
  assert.deepEqual([first.ref, first.title, first.covers], ["G1", "The site builds", ["AC1", "AC2"]]);
  assert.deepEqual(first.check, {
    command: 'npm run build -- --mode="a: b" # all of it',
    expect: "/built in \\d+/i",
    cwd: "web",
    inputs: ["web/**", "package.json"],
    timeoutSeconds: 2700,
  });
  assert.deepEqual([second.check, second.covers, second.abandoned], [null, ["AC3"], null]);
});

Deno.test("saving, styling, ticks, evidence and prose change no gate and no digest", async () => {
  const forms = {
    ...AS_SAVED,
    "byte order mark": (text) => `\ufeff${text}`,
    "CR": (text) => text.replaceAll("\n", "\r"),
    "star bullets": (text) => text.replace(/^- /gm, "* "),
    "bulleted attributes": (text) => text.replace(/^ {2}/gm, "  - "),
    "no-break spaces": (text) => text.replace(/^( {2}|- \[ \] )/gm, (each) => each.replaceAll(" ", "\xa0")),
    "small letters": (text) => text.replace(/^ {2}[A-Z-]+:|AC\d/gm, (each) => each.toLowerCase()),
    "double spacing": (text) => text.replaceAll("\n", "\n\n"),
    "other separators": (text) => text.replace("AC1, AC2", "AC1; AC2"),
    "the time in seconds": (text) => text.replace("45m", "2700"),
    "a title and prose": (text) =>
      `# Gates\nOWNS: web/**\n\nCheck these first.\n- [a](b.md)\n\n${text}\nThe end.`,
    "a remark": (text) => text.replace("  EXPECT", "  Note: see https://example.com\n  EXPECT"),
    "ticks": (text) => text.replace("[ ]", "[x]").replace("[ ]", "[X]"),
    "evidence": (text) => `${text.replace("  CWD", "  EVIDENCE: exit=0; EXPECT=matched\n  CWD")}  EVIDENCE:`,
    "a fenced example": (text) => `${text}\`\`\`\`md\n\`\`\`\n- [ ] G3: example\n  CHECK: a\n\`\`\`\`\n`,
  };
  const expected = await meaningOf(LEDGER);
  for (const [name, change] of Object.entries(forms)) {
    assert.deepEqual(await meaningOf(change(LEDGER)), expected, name);
  }
});

Deno.test("each part of a check changes both digests; the id, title and covers only the gate's own", async () => {
  const [before] = await parse(LEDGER);
  const changed = async (from, to) => {
    const [after] = await parse(LEDGER.replace(from, to));
    return [after.checkDigest !== before.checkDigest, after.digest !== before.digest];
  };
  for (const part of ["npm run", "built in", "CWD: web", "package.json"]) {
    assert.deepEqual(await changed(part, `${part}x`), [true, true], part);
  }
  assert.deepEqual(await changed("45m", "46m"), [true, true]);
  for (const part of ["G1", "The site", "AC2"]) {
    assert.deepEqual(await changed(part, `${part}0`), [false, true], part);
  }
  const [standing] = await parseLedger(LEDGER, "GATES.md", true);
  assert.deepEqual([standing.ref, standing.checkDigest], ["standing:G1", before.checkDigest]);
  assert.notEqual(standing.digest, before.digest);
});

Deno.test("a line that looks like a gate is read as one or refused, never skipped", async () => {
  const gate = fc.tuple(
    fc.constantFrom("", " ", "\t", "> ", "### ", "\u200b"),
    fc.constantFrom("- ", "-", "* ", "+ ", "1. ", "2) ", "• ", "– ", ""),
    fc.constantFrom("[ ] ", "[x] ", "[] ", "[  ] ", "[ x] ", "[-] ", "[✔️] ", "[ ]", "☐ ", ""),
    fc.constantFrom("G3: ", "g3 : ", "**G3**: ", "**G3:** ", "`G3`: "),
  );
  await forAll(400, gate, async (parts) => {
    const text = `${LEDGER}${parts.join("")}It is fast\n`;
    const refusal = await refusalOf(() => parse(text));
    if (refusal) assert.match(refusal.message, /^GATES\.md:10: /);
    else assert.equal((await parse(text))[2]?.title, "It is fast");
  });
  for (const line of ["- [ ] It is fast", "- [ ] G3 It is fast", "- [ ] G3:", "- [ ]: G3"]) {
    await refusedAt(LEDGER + line, 10, line);
  }
});

Deno.test("a miswritten check is refused at its line, and never leaves a manual or weaker gate", async () => {
  const lines = [
    ...[
      "CHECK: a",
      "- CHECK: a",
      "- CHECK a",
      "  CHECK a",
      "  CHECK = a",
      "  **CHECK**: a",
      "  **Check:** a",
    ],
    ...[
      "  CHEK: a",
      "  Chekc: a",
      "  RUN: a",
      "  CHECK:",
      "  CHECK: `npm test`",
      "  CHECK：a",
      "  EXPECT: a",
    ],
    ...[
      "  CHECK: a\x1b[2Kb",
      "  CHECK: a\u202eb",
      "  CHECK: a\u2028b",
      "  CHECK: a\u200bb",
      "  CHECK: ! a\xa0b",
      "  COVERS: AC4",
    ],
  ];
  for (const line of lines) await refusedAt(`${LEDGER}${line}\n`, 10, line);
  await refuses(() => parse(`${LEDGER}  Expcet: a`), "OAH_GATES_INVALID", /Did you mean "EXPECT"/);
});

Deno.test("a check that is wrapped over two lines is refused, since only its first half would run", async () => {
  for (const wrapped of ["a\n    --strict", "a\n  && b", "a &&\n  b", "a \\\nb", "|\n    a"]) {
    await refusedAt(`${LEDGER}  CHECK: ${wrapped}\n`, 11, wrapped);
  }
});

Deno.test("a wrong value is refused at its line", async () => {
  const faults = [
    ["/built in \\d+/i", "/built (in/"],
    ["/built in \\d+/i", `/${"a".repeat(1001)}/`],
    ...["../web", "/web", "C:\\web", "a/../.."].map((path) => ["CWD: web", `CWD: ${path}`]),
    ...["../**", "!web", "*.{a,b}", "`web`", '"web"'].map((glob) => ["web/**", glob]),
    ...["0", "-5", "soon", "25h", "1,5m"].map((time) => ["45m", time]),
    ["G2:", "g1:"],
    ["  COVERS: AC3", "```"],
  ];
  for (const [right, wrong] of faults) {
    await refusedAt(LEDGER.replace(right, wrong), lineWith(LEDGER, right), wrong);
  }
});

Deno.test("a task needs a gate, while the standing ledger may be empty", async () => {
  await refusedAt("# Gates\n", 1);
  assert.deepEqual(await parseLedger("# Gates\n", "GATES.md", true), []);
});

Deno.test("ABANDON marks its gate with the reason, or is refused", async () => {
  for (const line of ["ABANDON: G2 no screen", "abandon: g2: no screen", "- ABANDON: G2 no screen"]) {
    assert.deepEqual(
      (await parse(LEDGER + line)).map(({ abandoned }) => abandoned),
      [null, "no screen"],
      line,
    );
  }
  for (const line of ["ABANDON: G2", "ABANDON: G7 gone", "ABANDON G2 no screen", "**ABANDON**: G2 no"]) {
    await refusedAt(LEDGER + line, 10, line);
  }
});

Deno.test("a damaged ledger is read, or refused with a code and a line", async () => {
  await forAll(400, damaged(LEDGER, [...LEDGER.split(/(?<=\s)/), "```", "ABANDON: ", "("]), async (text) => {
    const refusal = await refusalOf(() => parse(text));
    if (refusal) assert.match(refusal.message, /^GATES\.md:[1-9]\d*: /);
  });
});

Deno.test("amending replaces, adds and removes attributes of one gate only, and keeps CRLF", async () => {
  const text = AS_SAVED.CRLF(LEDGER);
  const [first, second] = await parse(text);
  const replaced = withAttributes(text, first, { CHECK: " make ", EXPECT: "", TIMEOUT: undefined });
  assert.equal(replaced, text.replace(/CHECK: .*\r\n.*/, "CHECK: make"));
  assert.equal(
    withAttributes(text, second, { CHECK: "make" }),
    text.replace("right", "right\r\n  CHECK: make"),
  );
  await refuses(() => withAttributes(text, first, { CHECK: "a\n- [ ] G3: b" }), "OAH_GATES_INVALID");
});

Deno.test("each condition needs one of the task's own gates, and a gate covers only real conditions", async () => {
  const conditions = (...numbers) => numbers.map((n) => ({ id: `AC${n}`, text: "it works" }));
  const gates = [
    ...await parse(LEDGER),
    ...await parseLedger("- [ ] S1: a\n  COVERS: AC4", "GATES.md", true),
  ];
  assert.equal(coverageProblem("t", conditions(1, 2, 3), gates), null);
  const bare = coverageProblem("t", conditions(1, 2, 3, 4), gates);
  assert.deepEqual([bare.code, bare.details], ["OAH_GATES_UNCOVERED", ["AC4: it works"]]);
  assert.match(coverageProblem("t", conditions(1, 2), gates).message, /GATES\.md:9: G2 covers AC3/);
});

Deno.test("a gate proves unless it says that it keeps, and a change of kind is another gate", async () => {
  const withKind = (kind) => LEDGER.replace("  CWD", `  KIND: ${kind}\n  CWD`);
  const [[plain], [proves], [keeps]] = await Promise.all(
    [LEDGER, withKind("proves"), withKind("Keeps")].map(parse),
  );
  assert.deepEqual([plain.kind, proves.kind, keeps.kind], ["proves", "proves", "keeps"]);
  assert.equal(proves.digest, plain.digest);
  assert.notEqual(keeps.digest, plain.digest);
  await refusedAt(withKind("guards"), 4);
});
