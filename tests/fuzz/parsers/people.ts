// What people write or download.
import assert from "node:assert/strict";
import { nameFor } from "../../../src/app/open.ts";
import { Pastes } from "../../../src/cli/terminal/pastes.ts";
import { expectationProblem, patternOf } from "../../../src/gates/expectation.ts";
import { parseLedger } from "../../../src/gates/ledger.ts";
import { weakGates } from "../../../src/gates/lint.ts";
import { entriesIn, withEntry } from "../../../src/modes/gap/standing_gate.ts";
import { parseConfig } from "../../../src/platform/config.ts";
import { escaped, sectionStarts, unescaped } from "../../../src/platform/markdown.ts";
import { editPart } from "../../../src/platform/settings_edit/edit.ts";
import { demandsOf, parsePolicy } from "../../../src/policy/policy.ts";
import { identityOf } from "../../../src/routing/names.ts";
import { readScoreFiles } from "../../../src/routing/score_files.ts";
import { isSmallRequest } from "../../../src/routing/small.ts";
import { releaseFolder } from "../../../src/setup/ci/plan.ts";
import { parseSource } from "../../../src/skills/fetch.ts";
import { parseSkill } from "../../../src/skills/skill.ts";
import { markAccepted, parsePacket, withScope } from "../../../src/task/packet.ts";
import { checkTemplate } from "../../../src/task/packet_template.ts";
import { PACKET_TEMPLATE } from "../../../src/task/plan.ts";
import { overlap, parseScope } from "../../../src/task/scope.ts";
import { linksOf } from "../../../src/wiki/links.ts";
import { notesIn } from "../../../src/wiki/notes.ts";
import { parsePage } from "../../../src/wiki/pages.ts";
import { wordReader } from "../../../src/wiki/terms.ts";
import { indexCsv } from "../../support/catalogues.ts";
import { CONFIG, LEDGER, PACKET, POLICY } from "../../support/samples.ts";

const PAGE = `---
title: "A \\"page\\""
date: 2030-01-31
---
# Title

## Part
See [[other|that]], [code](../../src/a.ts "why") and \`a span\`. <!-- a remark -->

[name]: <other.md> "title"

\`\`\`sh
echo [[no link]]
\`\`\`
`;

const edits = (name, part) => (text) => {
  editPart(editPart(text, part, name).put(), part, name).take();
};

export const FROM_PEOPLE = {
  "a small request": {
    read: isSmallRequest,
    samples: ['Fix the typo "teh", and bump the version to 1.2.3', "버전 올리고 오타 수정"],
  },
  "a packet template": { read: (text) => checkTemplate(text, "packet.md"), samples: [PACKET_TEMPLATE] },
  "config": { read: parseConfig, samples: [CONFIG] },
  "policy": { read: (text) => demandsOf(parsePolicy(text), ["db/a.sql", "src/api/b.ts"]), samples: [POLICY] },
  "packet": {
    async read(text) {
      const { scope } = await parsePacket(text, "t");
      return withScope(markAccepted(text), scope);
    },
    samples: [PACKET],
  },
  "ledger": {
    read: async (text) => weakGates(await parseLedger(text, "GATES.md", false)),
    samples: [LEDGER],
  },
  "gap entries": {
    read: (text) => entriesIn(withEntry(text, "gap-a", "- [ ] gap-a: Again\n  CHECK: true")),
    samples: [
      "# Gates\n\n- [ ] gap-a: Empty names\n  NOTE: gap opened 2030-01-31T09:00:00Z\n  CHECK: sh a.sh\n",
    ],
  },
  "scope": {
    read: (text) => overlap(parseScope(text.split("\n")), ["src/a"]),
    samples: ["src/a/b\n./docs\\guide/**\nrepo\na/../b"],
  },
  "request": { read: nameFor, samples: ["Please add the café's login page"] },
  "paste": {
    read: (text) => new Pastes().unfold(new Pastes().fold(text)),
    samples: ["a\x1b[200~one\ntwo\x1b[201~ [paste 1: 300 characters]\r"],
  },
  "scores as CSV": {
    read: (text) => readScoreFiles([{ name: "a.csv", text }]),
    samples: [indexCsv(), "model_version,Model\nus.a.b-5-v1:0_high,B 5 (Jan) [x]\n"],
  },
  "scores as JSON": {
    read: (text) => readScoreFiles([{ name: "a.json", text }]),
    samples: [{
      pagination: { page: 1, total_pages: 1 },
      data: [{ name: "A 1 (low)", evaluations: { artificial_analysis_coding_index: 3 } }],
    }],
  },
  "skill": {
    read: (text) => parseSkill({ name: "a", origin: "user", folder: null, text }, "SKILL.md"),
    samples: [
      '---\nname: a\ndescription: "Does it"\npaths: src/*.{ts,js}, b\nmetadata:\n  oah-stages: [plan]\n---\nBody\n',
    ],
    max: 256 << 10,
  },
  "wiki page": {
    read(text) {
      linksOf([parsePage("w", "w/a.md", text)], ["w/a.md", "w/other.md"], { dir: "w", link_roots: [] });
      return sectionStarts(text);
    },
    samples: [PAGE],
  },
  "wiki log": {
    read: (text) => notesIn(["w/log.md", "w/a.md"].map((path) => parsePage("w", path, text))),
    samples: ["---\ntags:\n  - a\n---\n# Log\n\n## [2030-01-31] One\nText <!-- b -->\n\n## Two\n"],
  },
  "wiki line": { read: (text) => [escaped(text), unescaped(text)], samples: ["a `b` ``c`d`` \\[e] <f> {g}"] },
  "wiki words": { read: (text) => wordReader()(text), samples: ["parseHTTPServer를 사용합니다 漢字 café"] },
  "EXPECT": {
    read: (text) => expectationProblem(text) ?? patternOf(text),
    samples: ["/^(\\d+) passed[.]$/im", "a/b passed"],
  },
  "a model's name": {
    read: (text) => assert.ok(identityOf(text).generation.every((number) => number >= 0)),
    samples: ["us.maker.big-model-5-v1:0", "maker/Model 5.1 (high) [1m]", "model-4@2030-01-31_32k"],
    max: 1000,
  },
  "a skill's address": {
    read: (text) => parseSource({ cwd: "/nowhere" }, text),
    samples: ["https://a.invalid/b/c.git", "git@a.invalid:b/c", "../a b"],
  },
  "a release's address": {
    read: (text) =>
      assert.match(releaseFolder(text), /^(https:\/\/|http:\/\/(127\.0\.0\.1|localhost)\b)[^\s?#]*$/),
    samples: [
      "https://github.com/a/b/releases/tag/v1",
      "https://a.invalid/b/SHA256SUMS",
      "http://localhost:1/a",
    ],
  },
  "marked block": {
    read: edits("AGENTS.md", { kind: "block", begin: "<!-- a -->", end: "<!-- z -->", text: "new" }),
    samples: ["# Mine\n\n<!-- a -->\nold\n<!-- z -->\nmore\n"],
  },
  "JSON settings": {
    read(text) {
      edits("a.json", { kind: "entry", at: ["servers", "oah"], value: { command: "oah" } })(text);
      edits("a.json", { kind: "item", at: ["hooks", "Stop"], value: { command: "oah hook" }, mark: "oah" })(
        text,
      );
    },
    samples: [{
      servers: { oah: { command: "old", args: [1] } },
      hooks: { Stop: [{ command: "oah" }, "x"] },
    }],
  },
  "TOML settings": {
    read: edits("a.toml", {
      kind: "entry",
      at: ["servers", "oah"],
      value: { command: "oah", args: ["mcp"] },
    }),
    samples: [
      '# mine\na = """\nb\n"""\nlist = [\n  1,\n]\n\n[servers.oah]\n"command" = \'old\'\n\n[[other]]\nc.d = { e = 1 }\n',
    ],
  },
};
