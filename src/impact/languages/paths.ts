// Paths here are git's: relative to the top, with forward slashes. The top itself is "".
import { memo } from "../../platform/memo.ts";

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
export const extensionOf = (path: string): string => /[^/]\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
export const stemOf = (path: string): string => nameOf(path).replace(/(?<=.)\.\w+$/, "");

/** What leads out of the repository keeps its `..`, and so names no file. pathe's `join` is several times slower. */
export function under(folder: string, relative: string): string {
  let path = folder;
  for (const segment of relative.split("/")) {
    if (segment === ".." && path !== "" && nameOf(path) !== "..") path = folderOf(path);
    else if (segment !== "" && segment !== ".") path = path === "" ? segment : `${path}/${segment}`;
  }
  return path;
}

/** A folder and those that hold it, nearest first. */
export const upFrom = (folder: string): string[] =>
  folder === "" ? [""] : [folder, ...upFrom(folderOf(folder))];

/** Those of `paths` that share the most folders with `from`. */
export function nearest(paths: string[], from: string): string[] {
  if (paths.length < 2) return paths;
  const shared = upFrom(folderOf(from)).find((folder) => paths.some((path) => path.startsWith(`${folder}/`)));
  return shared ? paths.filter((path) => path.startsWith(`${shared}/`)) : paths;
}

const TEST_NAME = /^test[_-]|[._-](test|spec|cy)s?$|(?<=[a-z\d])(Tests?|IT|Spec)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|e2e)\//;
const TEST_SUPPORT =
  /(^|\/)_*(fixtures?|testdata|support|helpers?|utils?|mocks?|snapshots?|bench|conftest|common|setup|init)_*[/.]/;
const PROGRAM = /^([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|c|cc|cpp|exs|dart|scala|sh|bats|sql)$/;

/** Whether a test runner would run it, which leaves out fixtures and helpers. */
export function isTest(path: string): boolean {
  if (!PROGRAM.test(extensionOf(path))) return false;
  const folder = TEST_FOLDER.exec(path);
  // Outside a folder of tests, `ModuleSpec.java` is a specification.
  const isNamedSo = TEST_NAME.test(stemOf(path)) && (!stemOf(path).endsWith("Spec") || /test/i.test(path));
  return isNamedSo || (folder !== null && !TEST_SUPPORT.test(path.slice(folder.index)));
}

/** `cart` for `cart.test.ts`, `test_cart.py` and `CartTest.java`. */
export const subjectOf = (test: string): string => stemOf(test).replace(TEST_NAME, "");

/** Tells whether a path is one of `places`, or lies in one. The whole repository is "" or ".". */
export function within(places: readonly string[]): (path: string) => boolean {
  const held = new Set(places.map((place) => under("", place)));
  const holds = memo((folder): boolean => held.has(folder) || (folder !== "" && holds(folderOf(folder))));
  return (path) => held.has(path) || holds(folderOf(path));
}
