// The jobs that GitLab CI runs by itself for a merge request, or for a push to a branch.
import { SECRET, TOP, withValues } from "../base/shell.ts";
import { type Job, WHY } from "../base/step.ts";
import { isTable, listOf, type Table, tableAt, textOf, textsOf, type Tree } from "../base/tree.ts";
import { matching } from "../runners/workspaces.ts";
import { evaluate } from "./expression.ts";
import { entriesOf } from "./matrix.ts";

const FILE = ".gitlab-ci.yml";
const NO_JOBS =
  /^(\..*|default|include|stages|variables|workflow|image|services|cache|before_script|after_script|spec)$/;
const MAX_FILES = 50;
const MAX_JOBS = 500;
const MAX_DEPTH = 6;

const COMMON = {
  CI: "true",
  CI_DEFAULT_BRANCH: "main",
  CI_COMMIT_TAG: null,
  CI_COMMIT_MESSAGE: "a",
  CI_COMMIT_TITLE: "a",
};
const PIPELINES: Table[] = [
  {
    CI_PIPELINE_SOURCE: "merge_request_event",
    CI_MERGE_REQUEST_ID: "1",
    CI_MERGE_REQUEST_IID: "1",
    CI_COMMIT_BRANCH: null,
  },
  {
    CI_PIPELINE_SOURCE: "push",
    CI_COMMIT_BRANCH: "main",
    CI_COMMIT_REF_NAME: "main",
    CI_MERGE_REQUEST_IID: null,
  },
];

/** Whether a rule's `if` holds, or undefined. Patterns are not tried: but for those on what is unset, they may hold. */
function holds(condition: unknown, variables: Table): unknown {
  const valueOf = (name: string) =>
    Object.hasOwn(variables, name) ? variables[name] : name.startsWith("CI_") ? undefined : null;
  const context: Table = {};
  const expression = textOf(condition).slice(0, 2000)
    .replace(
      /\$\{?(\w+)\}?\s*([=!])~\s*(?:\/(?:\\.|[^\\/])*\/\w*|\$\w+)/g,
      (_, name, sign) => valueOf(name) === null ? String(sign === "!") : "unknown",
    )
    .replace(/"([^"']*)"/g, "'$1'")
    .replace(/\$\{?(\w+)\}?/g, (_, name) => (context[name] = valueOf(name), name));
  return condition === undefined || evaluate(expression, context);
}

function runsByItself(job: Table, variables: Table): boolean {
  const isAutomatic = ({ when }: Table) => !/^(never|manual|on_failure)$/.test(textOf(when));
  const refs = (value: unknown) => textsOf(isTable(value) ? value.refs : value);
  const only = refs(job.only);
  if (
    only.length > 0 &&
    !only.some((ref) => /^(branches|merge_requests|pushes|main|master|develop)\b/.test(ref))
  ) return false;
  if (!job.rules) return isAutomatic(job);
  const rules = listOf(job.rules).flat().filter(isTable);
  return PIPELINES.some((pipeline) => {
    const rule = rules.find((each) => {
      const value = holds(each.if, { ...variables, ...COMMON, ...pipeline });
      return value === undefined || each.changes || each.exists
        ? value !== false && isAutomatic(each)
        : value;
    });
    return rule !== undefined && isAutomatic({ ...job, ...rule });
  });
}

/** Tables are merged key by key, and anything else is replaced. */
function merged(base: Table, over: Table): Table {
  const all = { ...base, ...over };
  return isTable(base.variables)
    ? { ...all, variables: { ...base.variables, ...tableAt(over.variables) } }
    : all;
}

export function gitlabJobs(tree: Tree): Job[] {
  const sources = tree.has(FILE) ? [FILE] : [];
  for (const source of sources) {
    const globs = listOf(tree.yaml(source).include).map((each) =>
      textOf(isTable(each) ? each.local : each).replace(/^\//, "")
    );
    const found = matching(".", globs, tree.files.filter((path) => /\.ya?ml$/.test(path)));
    sources.push(
      ...found.filter((path) => !sources.includes(path)).slice(0, Math.max(0, MAX_FILES - sources.length)),
    );
  }
  const entries = new Map<string, { value: unknown; source: string }>();
  for (const source of sources.toReversed()) {
    for (const [name, value] of Object.entries(tree.yaml(source))) {
      const before = entries.get(name)?.value;
      entries.set(name, { source, value: isTable(before) && isTable(value) ? merged(before, value) : value });
    }
  }
  let left = 50_000;
  const named = (name: unknown) => entries.get(textOf(name))?.value;

  function whole(value: unknown, depth = 0): Table {
    const table = tableAt(value);
    if (depth > MAX_DEPTH || left-- < 0) return table;
    const own = Object.assign({}, ...listOf(table["<<"]).map((each) => whole(each, depth + 1)), table);
    return [...listOf(own.extends).map((name) => whole(named(name), depth + 1)), own].reduce(merged, {});
  }

  /** A list's items. The parser gives `!reference [job, key]` as a plain list. */
  function itemsOf(value: unknown, depth = 0): unknown[] {
    if (!Array.isArray(value) || depth > MAX_DEPTH || left-- < 0) {
      return Array.isArray(value) ? [] : listOf(value);
    }
    const target = value.length === 2 ? whole(named(value[0]))[textOf(value[1])] : undefined;
    return target ? itemsOf(target, depth + 1) : value.flatMap((each) => itemsOf(each, depth + 1));
  }

  const defaults = {
    services: named("services"),
    before_script: named("before_script"),
    ...whole(named("default")),
  };
  return [...entries].filter(([name]) => !NO_JOBS.test(name)).slice(0, MAX_JOBS).flatMap(
    ([name, { value, source }]) => {
      const job = merged({ ...defaults, variables: whole(named("variables")) }, whole(value));
      const matrix = tableAt(listOf(tableAt(job.parallel).matrix)[0]);
      return entriesOf(matrix).slice(0, 20).flatMap((entry) => {
        const env: Record<string, string> = { CI_PROJECT_DIR: TOP };
        for (const [key, each] of Object.entries({ ...whole(job.variables), ...entry }).slice(0, 100)) {
          env[key] = withValues(textOf(isTable(each) ? each.value : each), env);
        }
        const isElsewhere = /windows|macos/i.test(textsOf(job.tags).join());
        if (isElsewhere || !runsByItself({ ...job, rules: job.rules && itemsOf(job.rules) }, env)) return [];
        // What the files do not define is set in the project's settings, which is where secrets are.
        const script = [...itemsOf(job.before_script), ...itemsOf(job.script)].map(textOf).join("\n")
          .replace(/(?<= )\/builds\/[\w.-]+\/[\w.-]+/g, () => TOP)
          .replace(
            /\$\{?(\w+)\}?/g,
            (all, key) => /TOKEN|SECRET|PASSWORD|_KEY$/.test(key) && !(key in env) ? SECRET : all,
          );
        const barred = job.environment
          ? WHY.environment
          : job.secrets || job.id_tokens
          ? WHY.secret
          : job.allow_failure === true
          ? WHY.unheeded
          : /rust.*nightly/.test(textOf(job.image))
          ? WHY.toolchain
          : undefined;
        const testsNeed = listOf(job.services).length > 0 ? WHY.services : undefined;
        return [{ name, steps: [{ script, source, name, folder: ".", env, barred, testsNeed }] }];
      });
    },
  );
}
