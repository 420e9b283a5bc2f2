// Files that hold both code and tests, or the settings of a test runner.
import { readerOf } from "./grammars.ts";
import { inlineLayout, signOfTests } from "./inline_tests.ts";
import { exchanged, type Layout } from "./layout.ts";
import {
  gradleLayout,
  iniLayout,
  isToml,
  pomLayout,
  tomlLayout,
  withJsonSettings,
  withRules,
} from "./runner_settings.ts";
import { JSON_MANIFEST, reachedBy, RULES_MANIFEST } from "./scripts.ts";

type Reader = (text: string) => Layout | null;

const SETTINGS: [name: RegExp, layoutOf: Reader][] = [
  [/(^|\/)(pyproject|Cargo)\.toml$/, tomlLayout],
  [/(^|\/)setup\.cfg$/, iniLayout],
  [/(^|\/)pom\.xml$/, pomLayout],
  [/(^|\/)build\.gradle(\.kts)?$/, gradleLayout],
];

/** Whether `withTestsOf` knows this kind of file. */
export function mayHoldTests(path: string): boolean {
  const names = [JSON_MANIFEST, RULES_MANIFEST, ...SETTINGS.map(([name]) => name)];
  return signOfTests(path) !== undefined || names.some((name) => name.test(path));
}

/**
 * `code` with its test parts replaced by those of `tests`, which is another version of the same file. It is `code`
 * itself where these do not differ or either cannot be read. `commands` are the shell commands of the checks.
 */
export async function withTestsOf(
  path: string,
  code: string,
  tests: string,
  commands: string[],
): Promise<string> {
  if (code === tests) return code;
  if (JSON_MANIFEST.test(path)) return withJsonSettings(path, code, tests, commands);
  if (RULES_MANIFEST.test(path)) return withRules(path, code, tests, commands);
  let layoutOf = SETTINGS.find(([name]) => name.test(path))?.[1];
  const sign = signOfTests(path);
  if (sign?.test(code) || sign?.test(tests)) {
    const read = await readerOf(path);
    layoutOf = (text) => inlineLayout(path, read(text).topNode, text);
  }
  const [ours, theirs] = [layoutOf?.(code), layoutOf?.(tests)];
  const result = ours && theirs ? exchanged(code, ours, tests, theirs) : code;
  // An added table can clash with one that is written inline.
  return path.endsWith(".toml") && !isToml(result) ? code : result;
}

/** The commands, and all that they start through the scripts and targets of this manifest. */
export function commandsBehind(path: string, text: string, commands: string[]): string[] {
  const started = [...reachedBy(path, text, commands).values()].map(({ command }) => command);
  return [...new Set([...commands, ...started.filter(Boolean)])];
}
