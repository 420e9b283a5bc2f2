import type { Platform } from "../../platform/context.ts";
import { posixWord } from "../../platform/shell_words.ts";
import { unique } from "../../platform/text.ts";
import { inFolder, lineOf } from "./base/shell.ts";
import type { Kind } from "./base/step.ts";
import { treeOf } from "./base/tree.ts";
import { choose } from "./choice.ts";
import { coverageIn } from "./coverage.ts";
import { formatterOf } from "./formatter.ts";
import { nodePackages } from "./packages/node.ts";
import { otherPackages } from "./packages/others.ts";
import type { Package, Use } from "./packages/package.ts";
import { pythonPackages } from "./packages/python.ts";
import { isCheck, programsIn, type Reading } from "./base/reading.ts";
import { checkOf, quoted, titlesOf } from "./wording.ts";

export interface LearntGate {
  kind: Kind;
  title: string;
  check: string;
  /** The file that names it, such as `.github/workflows/ci.yml` or `web/package.json`. */
  source: string;
  /** The programs that it needs from the machine, since no set-up installs them. */
  needs: string[];
}

export interface Learnt {
  setup: string[];
  gates: LearntGate[];
  /** Checks that were left out, and that a user might miss. */
  passedOver: { command: string; source: string; why: string }[];
  /** The shell line that rewrites just these files with the project's own formatter. */
  formatter: ((paths: string[]) => string) | null;
}

const ORDER: Kind[] = ["test", "build", "types", "lint", "format"];
/** Past this, a repository is a collection of projects, and only those that a gate runs in are set up. */
const MAX_SETUP = 12;
const MAX_PASSED_OVER = 12;

/** Example files are copied as CI does, unless the worktree has the user's own. Laravel's key belongs to the copy. */
function copiesAmong(installs: Reading[]): string[] {
  const key = installs.some(({ words }) => words.includes("key:generate"))
    ? " && php artisan key:generate"
    : "";
  return installs.filter(({ words }) => words[0] === "cp").map(({ words, command }) =>
    inFolder(
      command.folder,
      `if [ ! -e ${posixWord(words[2]!)} ]; then ${lineOf(words)}${words[2] === ".env" ? key : ""}; fi`,
    )
  );
}

const isFromMachine = ({ role, at, launcher, language, command }: Reading): boolean =>
  isCheck(role) && at === 0 && !launcher && language !== "python" && !command.words[0]!.includes("/");

/** How a project is set up and checked. `files` are the paths that a fresh worktree would have. */
export function learnProject(root: string, files: readonly string[], platform: Platform): Learnt {
  const tree = treeOf(root, files);
  const packages = [...nodePackages(tree), ...otherPackages(tree), ...pythonPackages(tree, platform)];
  const coverage = coverageIn(tree, packages);
  const { ownerOf } = coverage;
  const { gates: chosen, passedOver } = choose(tree, packages, coverage);
  const gates = ORDER.flatMap((kind) => chosen.filter((gate) => gate.kind === kind));

  const uses = new Map<Package | undefined, Use>(
    packages.map((each) => [each, { programs: [], installs: [] }]),
  );
  for (const { reading, builds, installs } of gates) {
    for (const program of [...builds, reading].flatMap(programsIn).filter(({ role }) => role !== "chore")) {
      const use = uses.get(ownerOf(program));
      use?.programs.push(program);
      use?.installs.push(
        ...installs.filter((each) => each.language === program.language && !use.installs.includes(each)),
      );
    }
  }
  const setupOf = (each: Package) => each.setup(uses.get(each)!).map((line) => inFolder(each.folder, line));
  const isFew = packages.filter(({ workspace }) => !workspace).length <= MAX_SETUP;
  const wanted = packages.filter((each) =>
    isFew || each.folder === "." || uses.get(each)!.programs.length > 0
  );

  function entryOf(reading: Reading): string {
    const owner = programsIn(reading).filter(({ role }) => role !== "chore").map(ownerOf).find((each) =>
      each?.entry
    );
    return owner?.entry?.(uses.get(owner)!, reading.command.folder) ?? "";
  }

  const titles = titlesOf(gates);
  const left = new Map(
    passedOver.map(({ reading, why }) => [quoted(reading), { source: reading.source, why: why! }] as const)
      .reverse(),
  );
  return {
    setup: unique([
      ...tree.has(".gitmodules") ? ["git submodule update --init --recursive"] : [],
      ...wanted.flatMap(setupOf),
      ...copiesAmong(gates.flatMap(({ installs }) => installs)),
    ]),
    gates: gates.map((gate, at) => (
      {
        kind: gate.kind,
        title: titles[at]!,
        check: checkOf(gate, entryOf, platform),
        source: gate.reading.source,
        needs: unique(programsIn(gate.reading).filter(isFromMachine).map(({ words }) => words[0]!)),
      }
    )),
    passedOver: [...left].reverse().slice(0, MAX_PASSED_OVER).map(([command, rest]) => ({
      command,
      ...rest,
    })),
    formatter: formatterOf(tree, gates.flatMap(({ programs }) => programs), platform),
  };
}
