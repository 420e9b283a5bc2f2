import { capped, count, unique } from "../platform/text.ts";
import { type Dependant, type Impact, isDirect } from "./query.ts";

export const DEFAULT_LIMIT = 50;
const MAX_NAMED = 5;

const few = (paths: string[]): string => capped(paths, MAX_NAMED).join(", ");

export const describeDependant = ({ path, test, reason }: Dependant): string =>
  `${path}${test ? " [test]" : ""}: ${reason}`;

/** One line for all of it. */
export function summarize({ results, tests }: Impact): string {
  const direct = results.filter(isDirect).map(({ path }) => path);
  const dependants = direct.length === 0
    ? "no untouched file uses the change directly"
    : `${count(direct.length, "dependant")} left untouched (${capped(direct, 3).join(", ")})`;
  return tests.length === 0 ? dependants : `${dependants}; ${count(tests.length, "test")} affected`;
}

/** The gates are listed whatever the limit. */
export function impactLines({ targets, results, tests, gates, skipped }: Impact, limit: number): string[] {
  const left = results.length - limit;
  const headline = targets.length === 0
    ? "Nothing has changed."
    : results.length === 0
    ? `Nothing depends on ${few(targets)}.`
    : `${count(results.length, "result")} for ${few(targets)}`;
  const closing = [
    ...(tests.length > 0 ? [`tests: ${capped(tests, limit).join(" ")}`] : []),
    ...unique(gates.map(({ command }) => `re-run: ${command}`)),
    ...[...Map.groupBy(skipped, ({ reason }) => reason)].map(([reason, files]) =>
      `skipped, ${reason}: ${capped(files.map(({ path }) => path), 3).join(", ")}`
    ),
  ];
  return [
    headline,
    ...results.slice(0, limit).map((each) => `  ${each.kind.padEnd(8)}  ${describeDependant(each)}`),
    ...(left > 0 ? [`  and ${left} more, beyond the limit`] : []),
    ...(closing.length > 0 ? ["", ...closing] : []),
  ].map((line) => line.replaceAll("\n", "\\n"));
}

/** A flowchart whose arrows point from a dependant to what it depends on. */
export function mermaidLines({ targets, results }: Impact, limit: number): string[] {
  const shown = results.slice(0, limit);
  const byPath = new Map(results.map((each) => [each.path, each]));
  // What lies on the way to a target is drawn too, so that no arrow ends in the air.
  for (const { via } of shown) {
    if (byPath.has(via) && !shown.includes(byPath.get(via)!)) shown.push(byPath.get(via)!);
  }
  const nodes = unique([...targets.slice(0, limit), ...shown.flatMap(({ path, via }) => [via, path])]);
  const ids = new Map(nodes.map((path, index) => [path, `n${index}`]));
  const aimed = new Set(targets);
  const style = (path: string) => aimed.has(path) ? ":::target" : byPath.get(path)?.test ? ":::test" : "";
  const quoted = (path: string) =>
    path.replace(/[^\p{L}\p{N}_ ./@-]/gu, (each) => `#${each.codePointAt(0)};`);
  return [
    "flowchart LR",
    ...nodes.map((path) => `  ${ids.get(path)}["${quoted(path)}"]${style(path)}`),
    ...shown.map((each) => {
      const arrow = isDirect(each) || each.kind === "indirect" ? "-->" : "-.->";
      return `  ${ids.get(each.path)} ${arrow}|${each.kind}| ${ids.get(each.via)}`;
    }),
    "  classDef target stroke-width:3px",
    "  classDef test stroke-dasharray:4",
  ];
}
