// The jobs that GitHub Actions runs on Linux for a pull request, or for a push to a branch.
import { basename } from "pathe";
import { folderAt, TOP } from "../base/shell.ts";
import { type Job, type Step, WHY } from "../base/step.ts";
import { isTable, listOf, type Table, tableAt, textOf, textsOf, type Tree } from "../base/tree.ts";
import { scriptOfAction } from "./actions.ts";
import { mayHold, resolved } from "./expression.ts";
import { entriesOf } from "./matrix.ts";
import { holdsSecret } from "./variables.ts";

const FOLDER = ".github/workflows";
const MAX_WORKFLOWS = 100;
const MAX_STEPS = 20_000;
const MAX_DEPTH = 4;

/** The `github` context of each event on which a workflow judges a change. */
function eventsOf({ on }: Table): Table[] {
  const names = isTable(on) ? Object.keys(on) : textsOf(on);
  const push = tableAt(on, "push");
  const isForTags = (push.tags || push["tags-ignore"]) && !push.branches && !push["branches-ignore"];
  const types = textsOf(tableAt(on, "pull_request").types);
  const isProposed = names.includes("merge_group") ||
    (names.includes("pull_request") &&
      (types.length === 0 || types.some((type) => /opened|synchronize/.test(type))));
  const branches = textsOf(push.branches);
  const isForReleases = branches.length > 0 &&
    branches.every((name) => /^(release|gh-pages|deploy|prod)/.test(name));
  return [
    ...isProposed ? [{ event_name: "pull_request", ref: "refs/pull/1/merge" }] : [],
    ...names.includes("push") && !isForTags && !isForReleases
      ? [{ event_name: "push", ref: "refs/heads/main" }]
      : [],
  ].map((event) => ({ ...event, ref_type: "branch", workspace: TOP }));
}

const textsIn = (table: unknown, context: Table): Record<string, string> =>
  Object.fromEntries(
    Object.entries(tableAt(table)).slice(0, 100).map((
      [name, value],
    ) => [name, textOf(resolved(value, context))]),
  );

function inputsOf(declared: Table, given: unknown, context: Table): Table {
  return Object.fromEntries([
    ...Object.entries(declared).map((
      [name, input],
    ) => [name, resolved(tableAt(input).default ?? null, context)]),
    ...Object.entries(tableAt(given)).map(([name, value]) => [name, resolved(value, context)]),
  ]);
}

interface Scope extends Pick<Step, "source" | "env" | "folder" | "barred" | "testsNeed"> {
  context: Table;
  depth: number;
  /** What a job's steps have set for those after them. */
  job: { checkout: string; barred?: string; testsNeed?: string };
}

export function githubJobs(tree: Tree): Job[] {
  let left = MAX_STEPS;

  function stepsOf(steps: unknown, scope: Scope): Step[] {
    return listOf(steps).filter(isTable).flatMap((step): Step[] => {
      if (left-- < 0 || !mayHold(step.if, { ...scope.context, env: scope.env })) return [];
      const own = textsIn(step.env, { ...scope.context, env: scope.env });
      const env = { ...scope.env, ...own };
      const context = { ...scope.context, env };
      const text = (value: unknown) => textOf(resolved(value, context));
      const inputs = textsIn(step.with, context);
      const action = text(step.uses).split("@")[0]!;
      const { job } = scope;
      if (action === "actions/checkout" && inputs.path && !inputs.repository) job.checkout = inputs.path;
      if (action === "actions/checkout" && inputs.repository?.match(/^[\w-]+\//) && !inputs.path) {
        job.barred = WHY.network;
      }
      if (/toolchain|rustup/.test(action) && /nightly/.test(`${text(step.uses)} ${inputs.toolchain}`)) {
        job.barred = WHY.toolchain;
      }
      if (/postgres|mysql|mariadb|mongo|redis|elasticsearch|compose|kind-action|minikube/i.test(action)) {
        job.testsNeed = WHY.services;
      }
      if (action === "actions/download-artifact") job.testsNeed ??= WHY.unknown;
      const barred = holdsSecret(own) ? WHY.secret : scope.barred ?? job.barred ??
        (text(step["continue-on-error"]) === "true" ? WHY.unheeded : undefined);
      if (action.startsWith("./")) {
        const source = tree.first(folderAt(".", action), "action.yml", "action.yaml");
        if (!source || scope.depth > MAX_DEPTH) return [];
        const { inputs: declared, runs } = tree.yaml(source);
        const inner = { ...context, inputs: inputsOf(tableAt(declared), step.with, context) };
        return stepsOf(tableAt(runs).steps, {
          ...scope,
          source,
          env,
          barred,
          folder: ".",
          context: inner,
          depth: scope.depth + 1,
        });
      }
      if (!action && /^(pwsh|powershell|cmd|python|node)/.test(text(step.shell))) return [];
      const named = action
        ? inputs["working-directory"] ?? "."
        : text(step["working-directory"]) || scope.folder;
      const folder = folderAt(
        ".",
        `${folderAt(".", named)}/`.replace(job.checkout && `${job.checkout}/`, "./"),
      );
      const script = action ? scriptOfAction(action.toLowerCase(), inputs) : text(step.run);
      const testsNeed = scope.testsNeed ?? job.testsNeed;
      const known = { ...env, GITHUB_WORKSPACE: TOP };
      return script
        ? [{ script, source: scope.source, name: text(step.name), folder, env: known, barred, testsNeed }]
        : [];
    });
  }

  function jobsOf(source: string, outer: Table, depth: number): Job[] {
    const workflow = tree.yaml(source);
    return Object.entries(tableAt(workflow.jobs)).flatMap(([id, value]) => {
      const job = tableAt(value);
      const matrix = resolved(tableAt(job.strategy).matrix ?? {}, outer);
      if (left < 0 || !mayHold(job.if, outer)) return [];
      return entriesOf(tableAt(matrix), (each) => resolved(each, outer)).flatMap((entry): Job[] => {
        const context: Table = { ...outer, matrix: isTable(matrix) ? entry : undefined };
        const text = (value: unknown) => textOf(resolved(value, context));
        if (left-- < 0) return [];
        if (text(job.uses).startsWith("./") && depth < MAX_DEPTH) {
          const called = text(job.uses).slice(2);
          const inputs = inputsOf(
            tableAt(tree.yaml(called), "on", "workflow_call", "inputs"),
            job.with,
            context,
          );
          return jobsOf(called, { ...outer, inputs }, depth + 1);
        }
        if (/windows|macos/i.test(listOf(job["runs-on"]).map(text).join())) return [];
        const shared = textsIn(workflow.env, context);
        const env = { ...shared, ...textsIn(job.env, { ...context, env: shared }) };
        const folderIn = (table: Table) =>
          textOf(resolved(tableAt(table, "defaults", "run")["working-directory"], { ...context, env }));
        const steps = stepsOf(job.steps, {
          ...{ source, env, context, depth, job: { checkout: "" } },
          folder: folderIn(job) || folderIn(workflow) || ".",
          barred: job.environment
            ? WHY.environment
            : text(job["continue-on-error"]) === "true"
            ? WHY.unheeded
            : undefined,
          testsNeed: Object.keys(tableAt(job.services)).length > 0
            ? WHY.services
            : holdsSecret(env)
            ? WHY.secret
            : undefined,
        });
        return [{ name: `${basename(source).replace(/\.\w+$/, "")} ${id}`, steps }];
      });
    });
  }

  // oah's own workflows only repeat what it has learnt.
  const runs = tree.namesIn(FOLDER).filter((name) => /\.ya?ml$/.test(name) && !/^oah\b/.test(name)).sort()
    .slice(0, MAX_WORKFLOWS).map((name) => `${FOLDER}/${name}`)
    .flatMap((source) => eventsOf(tree.yaml(source)).map((github) => ({ source, github })));
  return ["pull_request", "push"].flatMap((event) =>
    runs.filter(({ github }) => github.event_name === event)
      .flatMap(({ source, github }) => jobsOf(source, { github, runner: { os: "Linux" }, inputs: {} }, 0))
  );
}
