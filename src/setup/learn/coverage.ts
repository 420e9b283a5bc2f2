// What a program in a gate checks: which package, which files, and whether another checks the same.
import { folderAt, valuesOf } from "./base/shell.ts";
import { isIn, type Tree, upFrom } from "./base/tree.ts";
import type { Package } from "./packages/package.ts";
import type { Reading } from "./base/reading.ts";

const HAS_VERBS = /^(go|cargo|deno|bun|dotnet|ruff|biome|vitest|rake|rails)$/;
/** Options whose value is a path that is not checked. */
const NO_TARGET = /^(--(cov|ignore\S*|require|exclude|config|rcfile)|-[rc])$/;

/** The files and folders that a program is pointed at. Without any, it takes its whole folder. */
function targetsOf({ words, command: { folder } }: Reading, tree: Tree): string[] {
  const named = words.slice(0, 200)
    .filter((word, at) => at > 0 && !/^(-|$)/.test(word) && !NO_TARGET.test(words[at - 1]!))
    .filter((word, at) =>
      !(at === 0 && HAS_VERBS.test(words[0]!) && /^(test|check|run|build|lint|format)$/.test(word))
    )
    .map((word) => folderAt(folder, word.replace(/(^|\/)[^/]*(\*|\.\.\.).*/, "") || "."))
    .filter((path) => tree.has(path) || tree.hasFolder(path));
  const crates = words[0] === "cargo" ? valuesOf(words, "-p", "--package") : [];
  const all = [...named, ...crates.map((name) => folderAt(folder, name))];
  return all.length > 0 ? all : [folder];
}

const FILTERS =
  "-m -k -tags --testPathPattern --testPathPatterns --project --selectProjects --grep --filter --testsuite";

/** What else chooses a runner's tests: its file of settings, and the words that narrow them down. */
function selectionOf(
  { words, role, language, command: { folder } }: Reading,
  tree: Tree,
): [settings: string, filters: string] {
  if (role !== "test") return ["", ""];
  const isPattern = (word: string, at: number) =>
    language === "node" && at > 0 && !/^(-|run$|test$)/.test(word) &&
    !/^-(?!-(test|ci|coverage)$)[^=]*$/.test(words[at - 1]!) &&
    !tree.has(folderAt(folder, word)) && !tree.hasFolder(folderAt(folder, word));
  const filters = [...valuesOf(words, ...FILTERS.split(" ")), ...words.slice(0, 200).filter(isPattern)];
  return [language === "node" ? valuesOf(words, "--config", "-c").join() : "", filters.join()];
}

export function coverageIn(tree: Tree, packages: Package[]) {
  const byFolder = Map.groupBy(packages, ({ folder }) => folder);
  const known = new WeakMap<Reading, string[]>();
  const targets = (program: Reading) =>
    known.get(program) ?? known.set(program, targetsOf(program, tree)).get(program)!;

  function packageOf(program: Reading, language = program.language ?? "other"): Package | undefined {
    const { folder } = program.command;
    const [target, ...more] = targets(program);
    return upFrom(more.length === 0 && isIn(folder, target!) ? target! : folder)
      .flatMap((each) => byFolder.get(each) ?? []).find((each) => each.language === language);
  }

  function selectsAllOf(a: Reading, b: Reading): boolean {
    const [mine, theirs] = [selectionOf(a, tree), selectionOf(b, tree)];
    return mine[0] === theirs[0] && (mine[1] === "" || mine[1] === theirs[1]);
  }

  return {
    /** The package whose set-up a program needs. An unknown one may be Python's, which only its environment has. */
    ownerOf(program: Reading): Package | undefined {
      const found = packageOf(program) ?? (program.language ? undefined : packageOf(program, "python"));
      return byFolder.get(found?.workspace ?? "")?.find(({ language }) => language === found!.language) ??
        found;
    },
    /** Whether `a` checks all that `b` does. Most options do not count: one way to run a program is enough. */
    repeats: (a: Reading, b: Reading): boolean =>
      a.role === b.role && a.command.folder === b.command.folder &&
      (!a.command.isInner || b.command.isInner) &&
      (a.isGuess || b.isGuess
        ? a.words.join(" ") === b.words.join(" ")
        : a.words[0] === b.words[0] && packageOf(a) === packageOf(b) && selectsAllOf(a, b) &&
          targets(b).every((path) => targets(a).some((folder) => isIn(folder, path)))),
    /** The name of what a program checks. One of no known language stands for every package in its folder. */
    placeOf(program: Reading): string {
      return `${program.language ?? ""} ${
        program.language && packageOf(program)?.folder || program.command.folder
      }`;
    },
    /** The places, any one of which covers this program's. */
    placesOver(program: Reading): string[] {
      const { folder = program.command.folder, workspace = folder } =
        program.language && packageOf(program) || {};
      const languages = program.language
        ? [program.language]
        : (byFolder.get(folder) ?? []).map((each) => each.language);
      return ["", ...languages].flatMap((language) => [`${language} ${folder}`, `${language} ${workspace}`]);
    },
  };
}

export type Coverage = ReturnType<typeof coverageIn>;
