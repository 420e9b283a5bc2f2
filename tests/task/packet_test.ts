import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { acceptanceOf, revisionProblem } from "../../src/task/intent.ts";
import { markAccepted, parsePacket, withScope } from "../../src/task/packet.ts";
import { parseScope } from "../../src/task/scope.ts";
import { AS_SAVED, damaged, forAll, lineWith, refusalOf, refuses, textFrom } from "../support/unit.ts";

const INTENT = `<!-- OAH_INTENT:BEGIN -->
## Intent
Intent-ID: t
Revision: 2
Status: draft

### Problem
Nobody is greeted.

### Desired outcome
Everybody is.

### Success conditions
- AC1: Ada is greeted
  by her name
- AC2: An empty name is refused

### Constraints
None.

### Non-goals
None.

### Open questions
None.
<!-- OAH_INTENT:END -->
`;
const SCOPE = "## Scope\n\n- src\n- docs/my guide.md\n";
const PACKET = `# Greet by name\n\n${INTENT}\n${SCOPE}\n## Notes\n\n- not a path\n`;
const MEANING = {
  title: "Greet by name",
  revision: 2,
  status: "draft",
  conditions: [{ id: "AC1", text: "Ada is greeted by her name" }, {
    id: "AC2",
    text: "An empty name is refused",
  }],
  scope: ["src", "docs/my guide.md"],
};

const parse = (text) => parsePacket(text, "t");
async function meaningOf(text) {
  const { title, revision, status, conditions, scope } = await parse(text);
  return { title, revision, status, conditions, scope };
}

Deno.test("a packet gives its intent byte for byte, and the SHA-256 of that", async () => {
  const { intent, digest, sections } = await parse(PACKET);
  assert.equal(intent, INTENT);
  assert.equal(digest, `sha256:${createHash("sha256").update(INTENT).digest("hex")}`);
  assert.deepEqual([sections.Problem, sections["Open questions"]], ["Nobody is greeted.", "None."]);
  assert.deepEqual(await meaningOf(PACKET), MEANING);
});

Deno.test("the digest follows the intent's text, and neither line ends nor what stands around it", async () => {
  const { digest } = await parse(PACKET);
  for (const text of [AS_SAVED.CRLF(PACKET), `\ufeff${INTENT}`, PACKET.replace("Greet by", "Hail by")]) {
    assert.equal((await parse(text)).digest, digest);
  }
  assert.notEqual((await parse(PACKET.replace("Everybody", "Ada"))).digest, digest);
});

Deno.test("a packet means the same however it was saved or typed", async () => {
  const forms = {
    ...AS_SAVED,
    "byte order mark": (text) => `\ufeff${text}`,
    "CR": (text) => text.replaceAll("\n", "\r"),
    "star bullets": (text) => text.replace(/^- /gm, "* "),
    "numbered lists": (text) => text.replace(/^- /gm, "1. "),
    "capitals": (text) => text.replace(/^(##.*|Intent-ID|Revision|Status.*)/gm, (each) => each.toUpperCase()),
    "small ids": (text) => text.replaceAll("AC", "ac"),
    "colons after headings": (text) => text.replace(/^##.*/gm, "$&:"),
    "all indented": (text) => text.replace(/^/gm, "  "),
    "no-break spaces": (text) => text.replace(/^(#+|-) /gm, "$1\xa0"),
    "a line on top": (text) => `Draft of Monday\n${text}`,
    "paths in backticks": (text) => text.replace("- src", "- `./src/`"),
    "a comment in the scope": (text) => text.replace("- src", "<!-- code -->\n- src"),
    "a deeper scope heading": (text) => text.replace("## Scope", "### Scope"),
    "the scope first": () => `# Greet by name\n${SCOPE}\n${INTENT}`,
  };
  for (const [name, change] of Object.entries(forms)) {
    assert.deepEqual(await meaningOf(change(PACKET)), MEANING, name);
  }
});

Deno.test("a fault is refused at its own line", async () => {
  const faults = [
    ["Revision: 2", "Revision: 0"],
    ["Revision: 2", "Revision: 1.5"],
    ["Status: draft", "Status: done"],
    ["Intent-ID: t", "Intent-ID: other", "OAH_INTENT_ID_CHANGED"],
    ["Everybody is.", "(fill in: what is true)", "OAH_PACKET_PLACEHOLDER"],
    ["Everybody is.", "### problem"],
    ["- AC2: An empty", "- AC1: An empty"],
    ["- AC2: An empty", "- An empty"],
    ["- AC2: An empty", "  - **AC2:** An empty"],
    ["- AC2: An empty", "  - [ ] AC2: An empty"],
    ["- AC2: An empty", "  AC2 - An empty"],
    ["- src", "lib"],
    ["- src", "- src, tests"],
    ["- src", "- `src`, `tests`"],
    ["- src", "- src (the code)"],
    ["- src", "- src - the code"],
    ["- src", '- "src"'],
    ["- src", "- [ ] src"],
    ["- src", "- ../src", "OAH_SCOPE_INVALID"],
    ["## Notes", "## scope"],
  ];
  for (const [right, wrong, code = "OAH_PACKET_INVALID"] of faults) {
    const where = new RegExp(`^\\.oah/tasks/t/PACKET\\.md:${lineWith(PACKET, right)}: `);
    await refuses(() => parse(AS_SAVED.CRLF(PACKET.replace(right, wrong))), code, where, wrong);
  }
});

Deno.test("a missing or misplaced part is named", async () => {
  for (const part of ["<!-- OAH_INTENT:BEGIN -->", "<!-- OAH_INTENT:END -->", "### Non-goals", "Revision:"]) {
    const message = new RegExp(`${part}"? is missing`);
    await refuses(() => parse(PACKET.replace(part, "")), "OAH_PACKET_INVALID", message);
  }
  const swapped = PACKET.replace("### Constraints\nNone.\n\n### Non-goals", "### Non-goals\n### Constraints");
  await refuses(() => parse(swapped), "OAH_PACKET_INVALID", /in this order/);
  await refuses(() => parse(PACKET.replace(/- AC1[^#]*/, "")), "OAH_PACKET_INVALID", /no success condition/);
});

Deno.test("a damaged packet is read, or refused with a code and a line", async () => {
  await forAll(400, damaged(PACKET, PACKET.split(/(?<=\s)/)), async (text) => {
    const refusal = await refusalOf(() => parse(text));
    if (refusal) assert.match(refusal.message, /PACKET\.md:[1-9]\d*: /);
  });
});

Deno.test("accepting changes the intent's own Status and no other byte", () => {
  const above = "About <!-- OAH_INTENT:BEGIN --> below\nStatus: mine\n";
  const text = AS_SAVED.CRLF(above + PACKET.replace("Everybody is.", "Status: green"));
  assert.equal(markAccepted(text), text.replace("Status: draft", "Status: accepted"));
});

Deno.test("a new scope reads back whatever its paths are called, and leaves the rest alone", async () => {
  const names = textFrom([
    "`",
    "``",
    ", ",
    " (",
    " - ",
    '"',
    "./~",
    "./ ",
    "./repo",
    "(fill in",
    "[ ] ",
    "#",
    "b",
  ], 4);
  const packets = fc.constantFrom(PACKET, INTENT, AS_SAVED.CRLF(PACKET), SCOPE + INTENT);
  await forAll(400, packets, names, async (text, name) => {
    if (await refusalOf(() => parseScope([name]))) return;
    const scope = parseScope([name, "lib"]);
    const rewritten = await parse(withScope(text, scope));
    assert.deepEqual([rewritten.scope, rewritten.intent], [scope, INTENT]);
    for (const part of ["- not a path", "\r\n"]) {
      assert.equal(rewritten.text.includes(part), text.includes(part));
    }
  });
});

Deno.test("a change to an accepted intent is named by its line, also one that cannot be seen", async () => {
  const state = { name: "t", accepted: acceptanceOf(await parsePacket(PACKET, "t")) };
  const problemAfter = async (from, to) =>
    revisionProblem(state, await parsePacket(PACKET.replaceAll(from, to), "t"));
  assert.equal(await problemAfter("\n", "\r\n"), null);
  for (const [to, line] of [["greeted. ", 10], ["greeted.\t", 10], ["greeted.\n\n", 12]]) {
    assert.match(
      (await problemAfter("greeted.", to)).message,
      RegExp(`PACKET.md:${line}: .* only in spaces`),
    );
  }
  assert.match((await problemAfter("Everybody", "Ada")).message, /PACKET.md:13: .* was accepted\.$/);
});
