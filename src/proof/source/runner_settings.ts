// The parts of manifests that say which tests run, and how.
import { applyEdits, modify } from "jsonc-parser";
import { isTable, lineEndOf, withLineEnd } from "../../platform/settings_edit/part.ts";
import { parseToml, statementsOf } from "../../platform/toml.ts";
import { atEnd, exchanged, type Layout, type Part } from "./layout.ts";
import { objectIn, phonyIn, reachedBy, rulesOf, scriptsKey } from "./scripts.ts";

const RUNNERS = ["jest", "mocha", "ava", "tap", "c8", "nyc"];

export function withJsonSettings(path: string, code: string, tests: string, commands: string[]): string {
  const [ours, theirs] = [objectIn(code), objectIn(tests)];
  if (!ours || !theirs) return code;
  const table = scriptsKey(path);
  const given = reachedBy(path, tests, commands);
  // A script that only `code` has stays, or its check could not run at all. But a hook would run unasked.
  const hooks = [...given.keys()].flatMap((name) => table === "scripts" ? [`pre${name}`, `post${name}`] : []);
  const paths = [
    ...(table === "scripts" ? RUNNERS : ["test"]).map((key) => [key]),
    ...(isTable(ours[table] ?? {}) ? [...given.keys(), ...hooks] : []).map((name) => [table, name]),
  ];
  const valueIn = (root: unknown, keys: string[]) =>
    keys.reduce((value, key) => isTable(value) ? value[key] : undefined, root);
  return paths.reduce((text, keys) => {
    const value = valueIn(theirs, keys);
    const isSame = JSON.stringify(value) === JSON.stringify(valueIn(ours, keys));
    return isSame ? text : applyEdits(text, modify(text, keys, value, {}));
  }, code);
}

/** As with scripts, a rule that only `code` has stays. */
export function withRules(path: string, code: string, tests: string, commands: string[]): string {
  const reached = reachedBy(path, tests, commands);
  const [ours, theirs] = [code, tests].map((text) => {
    const rules = rulesOf(path, text).filter(({ name }) => reached.has(name));
    // A rule with several targets is one part.
    return [
      ...new Map(rules.map(({ name, from, to }) => [from, { key: name, from, to, place: "" }])).values(),
    ];
  }) as [Part[], Part[]];
  const result = exchanged(code, atEnd(code, ours), tests, atEnd(tests, theirs));
  // Unless it is phony here too, a folder of its name would stand in for a rule.
  const known = phonyIn(rulesOf(path, code));
  const phony = [...phonyIn(rulesOf(path, tests))].filter((name) => reached.has(name) && !known.has(name));
  return phony.length > 0 ? result + withLineEnd(`\n.PHONY: ${phony.join(" ")}\n`, lineEndOf(code)) : result;
}

export const isToml = (text: string): boolean => !(parseToml(text.replace(/^\ufeff/, "")) instanceof Error);

export function tomlLayout(text: string): Layout | null {
  if (!isToml(text)) return null;
  const { parts, places }: Layout = { parts: [], places: new Map() };
  const statements = statementsOf(text);
  let [place, section] = ["", null as Part | null];
  for (const [index, { path, isHeader, from, to: next }] of statements.entries()) {
    const [key, to] = [path.join("."), from + text.slice(from, next).trimEnd().length];
    if (isHeader) {
      section = /^(test$|tool\.pytest(\.|$))/.test(key) ? { key, from, to, place: "" } : null;
      if (section) parts.push(section);
      // Targets of one kind differ by name.
      let name = "";
      for (
        let at = index + 1;
        statements[at]?.isHeader === false && /^(bin|example|bench)$/.test(key);
        at++
      ) {
        if (statements[at]!.path[1] === "name") name = text.slice(statements[at]!.from, statements[at]!.to);
      }
      places.set(place = `[${key}]${name.replace(/\s/g, "")}`, { at: to });
    } else if (section) section.to = to;
    else if (/^(package\.autotests|(lib|bin|example|bench)\.(test|doctest|harness))$/.test(key)) {
      parts.push({ key: place + key, from, to, place });
    }
  }
  if (!places.has("[lib]")) places.set("[lib]", { at: text.length, open: "[lib]\n" });
  return { parts, places: places.set("", { at: text.length }) };
}

const spanOf = ({ 0: { length }, index }: RegExpExecArray) => ({ from: index, to: index + length });

export function iniLayout(text: string): Layout {
  const sections = [...text.matchAll(/^\[(?:tool:)?pytest\].*(?:[\r\n]+[^[\r\n].*)*/gm)];
  return atEnd(text, sections.map((match) => ({ key: "", ...spanOf(match), place: "" })));
}

const SKIPS = /^(skip\w*Tests?|skipITs|maven\.test\..*|test|testFailureIgnore|(surefire|failsafe)\..*)$/;

export function pomLayout(text: string): Layout | null {
  const { parts, places }: Layout = { parts: [], places: new Map() };
  const open: { name: string; from: number }[] = [];
  for (
    const tag of text.matchAll(
      /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<(\/?)([\w.:-]+)(?:\s[^<>]*)?>/g,
    )
  ) {
    const [whole, closes, name] = tag;
    if (!name || whole.endsWith("/>")) continue;
    if (!closes) {
      open.push({ name, from: tag.index });
      continue;
    }
    const start = open.pop();
    if (start?.name !== name) return null;
    const [place, from, { to }] = [open.map((each) => each.name).join("/"), start.from, spanOf(tag)];
    const key = name === "plugin"
      ? /<artifactId>\s*maven-(surefire|failsafe)-plugin/.exec(text.slice(from, to))?.[1]
      : place.endsWith("/properties") && !place.includes("/plugin/") && SKIPS.test(name) && name;
    if (key) parts.push({ key: `${place}/${key}`, from, to, place });
    places.set(place ? `${place}/${name}` : name, { at: tag.index });
  }
  if (open.length > 0 || !places.has("project")) return null;
  for (const place of ["project/properties", "project/build", "project/build/plugins"]) {
    const [, outer, name] = /(.*)\/(.*)/.exec(place)!;
    const { at, open = "", close = "" } = places.get(outer!)!;
    if (!places.has(place)) {
      places.set(place, { at, open: `${open}<${name}>\n`, close: `</${name}>\n${close}` });
    }
  }
  return { parts, places };
}

const TEST_BLOCK =
  /^\s*((tasks\.)?test|tasks\.(named|getByName)(<Test>)?\(["']test["'][^)]*\)|(tasks\.)?withType(<Test>(\(\))?|\(Test\b[^)]*\)))(\.configure(Each)?)?\s*$/;
const GRADLE_TOKEN =
  /\/\/.*|\/\*[^]*?(?:\*\/|$)|"""[^]*?"""|'''[^]*?'''|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[{}]/g;

export function gradleLayout(text: string): Layout | null {
  const { parts, places }: Layout = atEnd(text, []);
  const open: { head: string; from: number }[] = [];
  for (const { 0: token, index } of text.matchAll(GRADLE_TOKEN)) {
    if (token === "{") {
      const from = text.lastIndexOf("\n", index) + 1;
      open.push({ head: text.slice(from, index).trim(), from });
    }
    if (token !== "}") continue;
    const block = open.pop();
    if (!block) return null;
    const place = open.map(({ head }) => `/${head}`).join("");
    // Elsewhere, as in `sourceSets`, a block of this name is something else.
    if (TEST_BLOCK.test(block.head) && /^(\/(tasks|subprojects|allprojects))*$/.test(place)) {
      parts.push({ key: place, from: block.from, to: index + 1, place });
    } else places.set(`${place}/${block.head}`, { at: index });
  }
  if (!places.has("/tasks")) places.set("/tasks", { at: text.length, open: "tasks {\n", close: "}\n" });
  return open.length > 0 ? null : { parts, places };
}
