// Files as people save and type them, through the built oah: the same result, or the line that is wrong.
import assert from "node:assert/strict";
import { join } from "node:path";
import { CONFIG, LEDGER, PACKET, POLICY } from "../support/samples.ts";
import { AS_SAVED, lineWith } from "../support/unit.ts";
import { manualWorld } from "../support/world.ts";

const everyHabit = (text) => `\ufeff${AS_SAVED.CRLF(AS_SAVED["trailing blanks"](AS_SAVED.tabs(text)))}`;

/** `same` are changes that mean nothing. Each of `wrong` is [from, to, what the message says]. */
async function holds({ path, text, command, meaning, same, wrong }) {
  await using world = await manualWorld();
  world.write(".oah/tasks/t/PACKET.md", PACKET);
  const read = async (content) => {
    world.write(path, content);
    return (await world.oah(...command, "--json")).json;
  };
  const clean = meaning(await read(text), world);
  assert.ok(clean);
  const retyped = same.reduce((now, [from, to]) => (assert.match(now, from), now.replace(from, to)), text);
  assert.deepEqual(meaning(await read(everyHabit(retyped)), world), clean);
  for (const [from, to, words] of wrong) {
    const { message = "it was accepted" } = await read(text.replace(from, to));
    assert.ok(message.includes(`${path}:${lineWith(text, from.split("\n")[0])}: `), `${to}: ${message}`);
    assert.match(message, words);
  }
}

Deno.test("a config", () =>
  holds({
    ...{ path: ".oah/config.toml", text: CONFIG.replace("my-agent", "sh"), command: ["models"] },
    meaning: (json) => json.ok && json,
    same: [[/^/, "# My settings\n"]],
    wrong: [
      ["[stages]", "[Stages]", /Did you mean "stages"/],
      ['"efficient"', '"Efficient"', /Did you mean "efficient"/],
      ["[models]", '[engines.Claude]\nmodel = "a"\n[models]', /Did you mean "claude"/],
      ["[engines.mine]", "[engines.constructor]", /reserved/],
      ["# How work runs", "How work runs", /illegal character/],
    ],
  }));

Deno.test("a policy", () =>
  holds({
    ...{ path: ".oah/policy.json", text: JSON.stringify(POLICY, null, 2), command: ["policy", "check"] },
    meaning: ({ policy }) => policy,
    same: [[/"test"/, '" test "']],
    wrong: [['"requiredChecks"', '"required_checks"', /Did you mean "requiredChecks"/], [
      '"low"',
      '"prototype"',
      /reserved/,
    ]],
  }));

Deno.test("a packet", () =>
  holds({
    ...{ path: ".oah/tasks/t/PACKET.md", text: PACKET, command: ["intent", "show"] },
    meaning: ({ conditions, revision }) => conditions && [conditions, revision],
    same: [[/^/, "Notes\n=====\n"], [/^- /gm, "* "], [/AC2/, "ac2"], [/E1 \(condition/, "e1 (Condition"], [
      /Non-goals/,
      "NON-GOALS",
    ]],
    wrong: [
      ["### Non-goals", "### Non goals", /"### Non-goals" is missing/],
      ["### Constraints", "## Constraints", /"### Constraints" is missing/],
      ["Revision:", "Revison:", /"Revision:" is missing/],
      ["## Scope", "## Scpoe", /"## Scope"/],
      ["## Scope", "**Scope**", /"## Scope"/],
      ["- risk: high", "- rsik: high", /Did you mean "risk"\?$/],
      ["- risk: high", "- **risk**: bad", /risk is one of/],
    ],
  }));

Deno.test("a ledger", () =>
  holds({
    ...{ path: ".oah/tasks/t/GATES.md", text: LEDGER, command: ["gates", "status"] },
    meaning: ({ gates }) => gates,
    same: [[/^/, "My gates\n========\n- G1 needs a shell\n\n"], [/^- \[/gm, "* ["], [/CHECK/g, "Check"], [
      /AC2/,
      "ac2",
    ]],
    wrong: [
      ...["- G5 It is", "1. G5. It is", "| G5 | It is |", "- [done] G5: It is", "Gate 5: It is"]
        .map((line) => ["# Gates", line, /a gate is written/]),
      ["It looks right", "It looks right CHECK: true", /line of its own/],
      ["  EXPECT:", "EXPCT:", /Did you mean "EXPECT"/],
      ["  EXPECT:", "  Expected output:", /Did you mean "EXPECT"/],
      ["  EXPECT:", "  Expect", /"EXPECT: value"/],
      ["  CHECK: sh src", "  Command: sh src", /Did you mean "CHECK"/],
    ],
  }));

const SCORES = "Model,eci,date\nWren 3,100.5,2030-01-31\nHéron 3,125.25,2030-01-31\nHawk 3,n/a,2030-01-31\n";
const rowsIn = ({ ok }, { env }) =>
  ok && JSON.parse(Deno.readTextFileSync(join(env.HOME, ".local/share/oah/models/scores-eci.1.json")))
    .rows.map(({ family, score }) => [family, score]);

for (
  const [saved, same] of Object.entries({
    "with semicolons and decimal commas": [[/,/g, ";"], [/\./g, ","], [/^/, "sep=;\n"]],
    "below a title, in capitals and decomposed": [[/^Model,eci/, "Scores, 2030\n\nMODEL,ECI"], [
      /é/,
      "e\u0301",
    ]],
    "with tabs": [[/,/g, "\t"]],
  })
) {
  Deno.test(`scores ${saved}`, () =>
    holds({
      ...{ path: "eci.csv", text: SCORES, command: ["models", "import", "eci.csv"], same },
      meaning: rowsIn,
      wrong: [["125.25", "about 125", /"about 125" is no number/]],
    }));
}
