// @ts-types="@types/picomatch"
import picomatch from "picomatch/posix.js";
import { ledgerFile, STANDING_FILE } from "../platform/paths.ts";
import type { Graph } from "./graph.ts";
import type { GateFacts } from "./languages/facts.ts";
import { folderOf, isTest, nameOf, under, upFrom } from "./languages/paths.ts";

export interface GateUse {
  ledger: string;
  id: string;
  command: string;
  /** `pin`: it reads the file's text. `exec`: it runs the file, or something that depends on it. */
  kind: "pin" | "exec";
  /** The file that the gate itself names. */
  file: string;
}

const READERS = /^(cat|cmp|diff|[ef]?grep|rg|head|tail|jq|yq|awk|sed|wc|test|\[|\w*sum)$/;
const RUNS_SCRIPT = /\b(?:npm|pnpm|yarn|bun|deno)\s+(?:(?:run|run-script|task|-[\w-]+)\s+)*([\w:.-]+)/g;
/** Given no path, these find the tests themselves. */
const RUNS_TESTS =
  /(?:\b(?:(?:deno|bun|cargo|mvnw?|gradlew?|dotnet|mix|swift|dart|flutter|playwright)\s+test|pytest|unittest|vitest|jest|mocha|rspec|phpunit|nextest)|\s--test)(?![\w-])/;

type Named = [word: string, kind: GateUse["kind"]];

/** The words of a command and of the package scripts that it starts. */
function wordsOf(command: string, scripts: Map<string, string>, started = new Set<string>()): Named[] {
  return command.split(/[;&|(\n`]+/).flatMap((part) => {
    const words = part.split(/[\s<>)"'=]+|::\S*/).filter((word) => word && word !== "!");
    const kind = READERS.test(nameOf(words[0] ?? "")) ? "pin" : "exec";
    const inner = [...part.matchAll(RUNS_SCRIPT)].flatMap(([, name]) =>
      scripts.has(name!) && !started.has(name!)
        ? wordsOf(scripts.get(name!)!, scripts, started.add(name!))
        : []
    );
    const findsTests = RUNS_TESTS.test(part) && inner.length === 0 &&
      !words.slice(1).some((word) => /\/|\.\w+$|^tests$/.test(word));
    // The subcommand of `npm test` is no folder.
    const paths = words.filter((word, at) => word !== "test" || at > 1);
    return [...[...paths, ...(findsTests ? ["."] : [])].map((word): Named => [word, kind]), ...inner];
  });
}

/**
 * The gates that read one of `targets`, or run one of `affected`, which starts with those. Folders and globs count
 * only for the standing gates and those of `task`, since nearly every past gate would match that way.
 */
export function gatesOver(graph: Graph, targets: string[], affected: string[], task?: string): GateUse[] {
  const ranks = new Map(affected.map((path, rank) => [path, rank]));
  const tests = affected.filter(isTest);
  const scriptsIn = new Map(
    graph.scripts.map(([manifest, scripts]) => [folderOf(manifest), new Map(scripts)]),
  );

  function useOf(ledger: string, { id, command, expect, cwd, inputs }: GateFacts): GateUse[] {
    const isCurrent = ledger === STANDING_FILE || (task !== undefined && ledger === ledgerFile(task));
    const folder = under("", cwd);
    const scripts = upFrom(folder).map((each) => scriptsIn.get(each)).find(Boolean) ?? new Map();
    const named = [
      ...wordsOf(command, scripts),
      ...expect.split(/[\s:"']+/).map((word): Named => [word, "pin"]),
    ];
    const uses = named.flatMap(([word, kind]) => {
      const path = under(folder, word.replace(/(^|\/)\.\.\.$/, ""));
      if (word === "" || word.length > 1000) return [];
      if (ranks.has(path)) {
        return kind === "exec" || ranks.get(path)! < targets.length ? [{ kind, file: path }] : [];
      }
      if (!isCurrent) return [];
      const holds = path.includes("*")
        ? picomatch(path, { dot: true })
        : (file: string) => path === "" || file.startsWith(`${path}/`);
      const file = (kind === "exec" ? tests : targets).find((each) => holds(each));
      return file ? [{ kind, file }] : [];
    });
    const input = isCurrent && inputs.length > 0 &&
      targets.find((path) => picomatch.isMatch(path, inputs, { dot: true }));
    if (input) uses.push({ kind: "pin", file: input });
    return uses.sort((a, b) => ranks.get(a.file)! - ranks.get(b.file)!).slice(0, 1)
      .map((use) => ({ ledger, id, command, ...use }));
  }

  return graph.gates.flatMap(([ledger, gates]) => gates.flatMap((gate) => useOf(ledger, gate)));
}
