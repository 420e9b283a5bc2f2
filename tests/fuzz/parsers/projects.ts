// A project's own files, as the impact map and the landing read them.
import { runsOnlyForPulls } from "../../../src/github/triggers.ts";
import { languageOf, loadLanguage } from "../../../src/impact/languages.ts";
import { RECOVERY_MS } from "../../../src/impact/languages/syntax.ts";
import { linkMentions } from "../../../src/impact/mentions.ts";
import { scan } from "../../../src/impact/scan.ts";
import { copyPatternsIn, secretsInBytes } from "../../../src/platform/copied_secrets.ts";
import { masker } from "../../../src/platform/secrets.ts";
import { encode } from "../../../src/platform/text.ts";
import { mentionsIn } from "../../../src/worktree/siblings/mentions.ts";
import { COPIED, RECOGNISED } from "../../support/secret_samples.ts";

const SOURCES = {
  "a.ts":
    'import a, { type B } from "./a.ts";\nexport * from "b";\n/* c */ const d = await import(`./e`), f = require("g") / 2;\n',
  "a.vue": '<template><a href="b" /></template>\n<script lang="ts">\nimport a from "./a";\n</script>\n',
  "a.py": 'import a.b as c\nfrom ..d import (e, f)\nclass G:\n    def h(self): return f"{e}" # i\n',
  "a.go": 'package a\nimport (\n\tb "x/c"\n)\n//go:embed d.txt\nfunc E() { b.F(`g`) }\n',
  "a.rs":
    '#[path = "b.rs"]\nmod b;\nuse crate::c::{self, d::{E as F}};\nmod g { fn h() { super::i::j("k"); } }\n',
  "A.java": 'package a.b;\nimport static c.D.*;\n/** e */ public class A<T> { F g = new h.I("j"); }\n',
  "a.kt": 'package a\nimport b.C as D\nfun <T> List<T>.e() = "${f.G} $h" /* i */\nval j = """k"""\n',
  "a.sql":
    'CREATE TABLE IF NOT EXISTS "a"."b" (c int REFERENCES d);\n-- e\nCREATE INDEX f ON b;\nSELECT 1 FROM b JOIN g;\n',
  "a.md": 'See [a](b/c.md "d"), [[e]] and `src/f.ts`, or UserService.\n\n[g]: <h.md>\n<img src="i.png">\n',
  "a.rb": "require_relative 'a/b'\n  include C::D\nsource $ROOT/e.sh\n",
  "package.json": { name: "a", workspaces: ["b/*"], exports: { ".": "./c.js" }, scripts: { test: "d" } },
  "tsconfig.json": { extends: "./a", compilerOptions: { baseUrl: ".", paths: { "@/*": ["b/*"] } } },
  "Cargo.toml": '[package]\nname = "a"\n[[bin]]\npath = "b.rs"\n[dependencies]\nc = { package = "d" }\n',
  "go.mod": "// a\nmodule x/b\n\ngo 1.22\n",
  "pnpm-workspace.yaml": "packages:\n  - 'a/*' # b\n  - c\nother: [d]\n",
};

const slackFor = (path) => /\.(py|go|rs)$/.test(path) ? RECOVERY_MS : 0;

/** What the samples refer to. */
const NEIGHBOURS = {
  "b.rs": "",
  "c/D.java": "package c;\nclass D {}\n",
  "b/c.md": "",
  "tsconfig.json": JSON.stringify(SOURCES["tsconfig.json"]),
  "go.mod": SOURCES["go.mod"],
};

/** The links of a project that has `files`, by their paths. */
export async function linksAmong(files) {
  const facts = new Map();
  for (const [path, text] of Object.entries(files)) facts.set(path, await scan(path, encode(text)));
  const paths = [...facts.keys()].sort();
  const project = { paths, has: (path) => facts.has(path), offers: (path) => facts.get(path)?.offers ?? {} };
  const links = {};
  for (const [name, own] of Map.groupBy(paths, languageOf)) {
    const linkers = [linkMentions(project), ...name ? [(await loadLanguage(name)).linker(project)] : []];
    for (const path of own) links[path] = linkers.flatMap((linker) => linker(path, facts.get(path)));
  }
  return links;
}

export const FROM_PROJECTS = {
  ...Object.fromEntries(
    ["a.ts", "a.py", "a.go", "a.rs", "A.java", "a.kt", "a.md"].map((path) => [`links of ${path}`, {
      read: (text) => linksAmong({ ...NEIGHBOURS, [path]: text }),
      samples: [SOURCES[path]],
      slackMs: slackFor(path),
    }]),
  ),
  ...Object.fromEntries(
    Object.entries(SOURCES).map(([path, sample]) => [`imports of ${path}`, {
      read: (text) => scan(path, encode(text)),
      samples: [sample],
      slackMs: slackFor(path),
    }]),
  ),
  ...Object.fromEntries(
    [["javascript", "a.ts"], ["python", "a.py"], ["go", "a.go"], ["rust", "a.rs"], ["jvm", "A.java"]]
      .map(([language, path]) => [`outline of ${path}`, {
        read: async (text) => (await loadLanguage(language)).outline(text, path),
        samples: [SOURCES[path]],
        slackMs: RECOVERY_MS,
      }]),
  ),
  ...Object.fromEntries(
    Object.entries(COPIED).map(([path, [sample]]) => [`secrets of ${path}`, {
      read: (text) => secretsInBytes(path, encode(text)),
      samples: [sample],
    }]),
  ),
  "secrets of a variable": {
    read: (text) => masker({ DB_PASS: text, DB: text })(text),
    samples: [
      COPIED[".env"][0],
      "a-9 \\\\ b&c",
      ...Object.values(RECOGNISED).map(({ before = "", secret }) => before + secret),
    ],
    max: 128 << 10,
  },
  "secrets to copy, in the config": { read: copyPatternsIn, samples: ["copy = [\".env\", # a\n 'b']\n"] },
  "relative paths": {
    read: (text) => [mentionsIn(text), mentionsIn(text, true)],
    samples: ['"a": "file:../my lib", join("..", "..", "b") -I../../c/d ..\\e\\f.csproj\nuse ./g\n'],
  },
  "workflow triggers": {
    read: (text) => runsOnlyForPulls(text, "oah/t"),
    samples: [
      "on:\n  pull_request:\n  push:\n    branches: [main, '!oah/**']\n",
      "on: [push, pull_request]\n",
    ],
  },
};
