import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import project from "../deno.json" with { type: "json" };

const ROOT = join(import.meta.dirname, "..");
/** From the bottom up. */
const LAYERS = [
  "platform",
  "task",
  "html scan policy worktree leases lessons hashline gates impact wiki routing skills engines proof review receipts github",
  "loop",
  "modes",
  "land app report guard factory setup",
  "hooks mcp cli main.ts",
].map((folders) => folders.split(" "));
const DOORS = LAYERS.length - 1;

const filesIn = (folder) =>
  [...Deno.readDirSync(join(ROOT, folder))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(`${folder}/${name}`) : `${folder}/${name}`
  );
const folderOf = (path) => path.split("/")[1];
const layerOf = (path) => LAYERS.findIndex((folders) => folders.includes(folderOf(path)));

/** Static, lazy and type-only imports alike. */
const specifiersIn = (code) =>
  [...code.matchAll(
    /^(?:import|export|\})[^"\n]*\bfrom "([^"]+)"|^import "([^"]+)"|\bimport\(\s*"([^"]+)"/gm,
  )]
    .map((match) => match.slice(1).find(Boolean));

const SOURCES = filesIn("src").filter((path) => path.endsWith(".ts")).map((path) => {
  const code = Deno.readTextFileSync(join(ROOT, path)).replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  const specifiers = specifiersIn(code);
  const local = specifiers.filter((each) => each.startsWith(".")).map((each) => join(dirname(path), each));
  return { path, code, specifiers, imports: local.filter((each) => /^src\/.*\.ts$/.test(each)) };
});
const EDGES = SOURCES.flatMap(({ path, imports }) => imports.map((target) => [path, target]));

function cycleIn(edges) {
  const done = new Set();
  const visit = (node, trail) => {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node];
    if (done.has(node)) return undefined;
    done.add(node);
    return edges.filter(([from]) => from === node).map(([, to]) => visit(to, [...trail, node])).find(Boolean);
  };
  return edges.map(([from]) => visit(from, [])).find(Boolean) ?? null;
}

Deno.test("the checks below see every kind of import, and a cycle", () => {
  const code =
    'import {\n  a,\n} from "./a.ts";\nimport type { B } from "./b.ts";\nexport * from "./c.ts";\n' +
    'import "./d.ts";\nconst e = () => import("./e.ts");';
  assert.deepEqual(specifiersIn(code), ["./a.ts", "./b.ts", "./c.ts", "./d.ts", "./e.ts"]);
  assert.deepEqual(cycleIn([["x", "a"], ["a", "b"], ["b", "c"], ["c", "a"]]), ["a", "b", "c", "a"]);
  const reached = new Set(["src/main.ts", ...EDGES.map(([, target]) => target)]);
  assert.deepEqual(
    SOURCES.map(({ path }) => path).filter((path) => !reached.has(path)),
    [],
    "never imported",
  );
});

Deno.test("imports point down the layers or sideways, never up", () => {
  assert.deepEqual(SOURCES.map(({ path }) => path).filter((path) => layerOf(path) < 0), [], "in no layer");
  assert.deepEqual(EDGES.filter(([from, to]) => layerOf(to) > layerOf(from)), []);
});

const between = (nameOf) => EDGES.map((edge) => edge.map(nameOf)).filter(([from, to]) => from !== to);

Deno.test("no folders import each other in a cycle, and nor do subfolders", () => {
  assert.equal(cycleIn(between(folderOf)), null);
  assert.equal(cycleIn(between(dirname)), null);
});

Deno.test("no files need each other's values in order to load", () => {
  // Types that describe each other, and code that is loaded on use, cannot be met half made.
  const atLoad = SOURCES.flatMap(({ path, code }) =>
    specifiersIn(code.replace(/^import type [^;]*;/gm, "").replaceAll("import(", "("))
      .map((specifier) => [path, join(dirname(path), specifier)])
  );
  assert.ok(atLoad.length > EDGES.length / 2);
  assert.equal(cycleIn(atLoad), null);
});

Deno.test("a mode knows no other mode", () => {
  const modeOf = (path) => path.match(/^src\/modes\/(\w+)\//)?.[1];
  assert.deepEqual(between(modeOf).filter(([from, to]) => from && to), []);
});

Deno.test("below the doors, what to do next holds oah's commands as words, not as text", () => {
  const asText = /\bnext(?::| =)\s+["'`](?:[^"`\n]*: )?oah [a-z$]/;
  assert.ok(asText.test("next: `Mend it, then: oah resume ${name}`"));
  assert.deepEqual(
    SOURCES.filter(({ path, code }) => layerOf(path) < DOORS && asText.test(code)).map(({ path }) => path),
    [],
  );
});

Deno.test("below the doors nothing prints, prompts, exits or reads the process's environment", () => {
  const forbidden =
    /\bconsole\.\w+|\bDeno\.(?:exit|exitCode|env|args|stdin|stdout|stderr)\b|\bprocess\.(?:exit|env|argv|std\w+)\b|"inherit"|"@clack\/|"@stricli\/|"node:(?:process|readline)/g;
  // The browser's dialogs are globals in Deno; a file may have a function of its own by such a name.
  const dialogsIn = (code) =>
    ["alert", "confirm", "prompt"].filter((name) =>
      new RegExp(`(?<![\\w.])${name}\\((?!\\w+: )`).test(code) &&
      !new RegExp(`(function|const) ${name}\\b`).test(code)
    );
  const found = SOURCES.filter(({ path }) => layerOf(path) < DOORS)
    .flatMap(({ path, code }) =>
      [...code.match(forbidden) ?? [], ...dialogsIn(code)].map((use) => `${path}: ${use}`)
    );
  assert.deepEqual(found, []);
});

Deno.test("packages come from the import map, at exact versions", () => {
  const isMapped = (specifier) =>
    Object.keys(project.imports).some((name) => specifier === name || specifier.startsWith(`${name}/`));
  const packages = SOURCES.flatMap(({ specifiers }) => specifiers).filter((each) =>
    !/^(\.|node:)/.test(each)
  );
  assert.deepEqual(packages.filter((each) => !isMapped(each)), []);
  for (const [name, target] of Object.entries(project.imports)) {
    assert.match(target, new RegExp(`^npm:${RegExp.escape(name)}@\\d+\\.\\d+\\.\\d+$`));
  }
});

Deno.test("the top level holds only the agreed files and folders", () => {
  const allowed = [
    ..."deno.json deno.lock src templates skills docs examples tests scripts install.sh install.ps1".split(
      " ",
    ),
    ...["LICENSE", "CHANGELOG.md", "THIRD_PARTY_NOTICES.md"],
  ];
  const others = [...Deno.readDirSync(ROOT)].map(({ name }) => name)
    .filter((name) => !allowed.includes(name) && !/^\.|^README(\.[\w-]+)?\.md$|^dist(-|$)/.test(name));
  assert.deepEqual(others, []);
});

Deno.test("oah may use files, programs and the environment, and the network for two hosts only", () => {
  assert.deepEqual(project.permissions.oah, {
    read: true,
    write: true,
    run: true,
    env: true,
    sys: true,
    net: ["api.typesafe.ai", "epoch.ai"],
  });
});
