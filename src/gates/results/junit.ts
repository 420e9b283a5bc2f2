import { unique } from "../../platform/text.ts";
import { emptyRun, inside, record, type Run } from "./run.ts";

const TAG =
  /<(\/?)(testsuites?|testcase|failure|error|skipped)((?:\s+[\w:.-]+=(?:"[^"<]*"|'[^'<]*')){0,50})\s*(\/?)>/g;
const UNPARSED = /<!\[CDATA\[[^]*?(?:\]\]>|$)|<!--[^]*?(?:-->|$)/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

function attribute(attributes: string, name: string): string {
  const value = attributes.match(`\\s${name}=("[^"]*"|'[^']*')`)?.[1]?.slice(1, -1) ?? "";
  return value.replace(/&(lt|gt|amp|quot|apos);/g, (_, entity) => ENTITIES[entity]!);
}

export function readJUnit(xml: string): Run[] {
  const run = emptyRun("JUnit");
  const paths: string[] = [];
  let test: { name: string; outcome: "passed" | "failed" | "skipped" } | undefined;
  let [isJUnit, promised] = [false, 0];
  for (const [, closes, tag = "", attributes = "", isEmpty] of xml.replace(UNPARSED, "").matchAll(TAG)) {
    const path = paths.at(-1) ?? "";
    if (tag.startsWith("testsuite")) {
      isJUnit = true;
      promised += Number(attribute(attributes, "tests"));
      const suite = tag === "testsuite" && attribute(attributes, "name");
      if (closes) run.isEnded &&= paths.pop() !== undefined;
      else if (!isEmpty) paths.push(suite ? inside(path, suite) : path);
    } else if (tag === "testcase") {
      if (!closes) {
        const parts = [attribute(attributes, "classname"), attribute(attributes, "name")];
        const own = parts.filter((part, at) => part && (at > 0 || !path.endsWith(`${part} > `)));
        test = { name: path + unique(own).join(" > "), outcome: "passed" };
      }
      if (test && (closes || isEmpty)) {
        record(run, test.outcome, test.name);
        test = undefined;
      }
    } else if (!test || /message="collection failure"/.test(attributes)) {
      run.isEnded &&= tag === "skipped";
      if (test) test.outcome = "failed";
    } // A test that is still to do has both `skipped` and `failure`.
    else if (test.outcome !== "skipped") test.outcome = tag === "skipped" ? "skipped" : "failed";
  }
  const isListed = promised === 0 || run.passed + run.failed + run.skipped > 0;
  return isJUnit ? [{ ...run, isEnded: run.isEnded && isListed && paths.length === 0 }] : [];
}
