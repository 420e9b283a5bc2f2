import * as v from "valibot";
import { ACTIONS_APP } from "../../github/ci_results.ts";
import { VERSION } from "../../platform/version.ts";
import { yamlValue } from "../../platform/yaml.ts";
import {
  checkout,
  checkOutSubmodules,
  fetchReceipts,
  installGitleaks,
  installOah,
  literal,
  renderWorkflow,
  RUNNERS,
  type System,
  type WorkflowStep,
} from "./steps.ts";
import type { Toolchain } from "./toolchains.ts";

export const WORKFLOW_FILE = ".github/workflows/oah.yml";
export const WORKFLOW_NAME = "oah";
const HEADING = "Written by `oah ci init`. Edit it as you like: oah then replaces it only with --force.";
const TEST_STEP = "Test";
const HEAD = "${{ github.event.pull_request.head.sha || github.sha }}";

export interface CiProject {
  release: string;
  /** The default branch. */
  branch: string;
  toolchains: Toolchain[];
  hasSubmodules: boolean;
  hasLfs: boolean;
  /** What makes a fresh checkout ready on each chosen system. */
  setup: Partial<Record<System, string>>;
  /** The test command on each chosen system. */
  tests: Partial<Record<System, string>>;
}

const testJob = (system: string) => system === "linux" ? "test" : `test-${system}`;

/** A job's id is the name of its check. */
export const checkNames = ({ tests }: CiProject): string[] => [
  "oah-preflight",
  "oah-gates",
  ...Object.keys(tests).map(testJob),
];

const commands = (name: string, lines: string[]): WorkflowStep[] =>
  lines.length === 0 ? [] : [{ name, run: lines.map((line) => literal(line, `\`${line}\``)).join("\n") }];

/** What a job needs before it can run the project's commands. */
export const toolSteps = ({ toolchains }: Pick<CiProject, "toolchains">): WorkflowStep[] => [
  ...toolchains.flatMap(({ steps }) => steps),
  ...commands("Install packages", toolchains.flatMap(({ packages }) => packages)),
];

export function ciWorkflow(project: CiProject): string {
  const { release, branch, setup, tests, hasLfs: lfs } = project;
  // What is on the default branch has been judged, and has no base left to be judged by.
  const isProposed =
    "github.event_name == 'pull_request' || github.ref_name != github.event.repository.default_branch";
  const baseSettings = [fetchReceipts(), installOah(release), installGitleaks()];
  const tools = [...project.hasSubmodules ? [checkOutSubmodules()] : [], ...toolSteps(project)];
  const judge = (name: string, flags = ""): WorkflowStep => ({
    name,
    env: {
      TARGET: "${{ github.base_ref }}",
      COMMIT: HEAD,
    },
    // A push has no base of its own.
    run: `oah ci check \${TARGET:+"--base=refs/remotes/origin/$TARGET"} --head "$COMMIT"${flags}`,
  });
  const job = (system: System, minutes: number, steps: WorkflowStep[]) => (
    { "runs-on": RUNNERS[system], "timeout-minutes": minutes, steps }
  );
  const needs = "oah-preflight";
  return renderWorkflow({
    name: WORKFLOW_NAME,
    on: {
      pull_request: null,
      // `oah land` pushes a task's branch and waits for these checks, with or without a pull request.
      push: { branches: [literal(branch, "The default branch").replace(/[+!]/g, "\\$&"), "oah/**"] },
    },
    permissions: { contents: "read" },
    defaults: { run: { shell: "bash" } },
    jobs: {
      [needs]: job("linux", 15, [checkout({ whole: true }), ...baseSettings, {
        ...judge("Policy, receipt and secrets"),
        if: isProposed,
      }]),
      "oah-gates": {
        needs,
        if: isProposed,
        ...job("linux", 60, [
          // The gates run on the head, and by then there is no token to fetch its large files with.
          checkout({ whole: true, ...lfs && { lfs, ref: HEAD } }),
          ...baseSettings,
          ...tools,
          judge("Run the gates again", " --gates"),
        ]),
      },
      ...Object.fromEntries(
        Object.entries(tests).map(([system, test]) => [testJob(system), {
          needs,
          ...job(system as System, 60, [
            checkout({ lfs }),
            ...tools,
            ...commands("Set up", setup[system as System] ? [setup[system as System]!] : []),
            ...commands(TEST_STEP, [test]),
          ]),
        }]),
      ),
    },
  }, HEADING);
}

/** What GitHub takes under Settings, Rules, Rulesets, "Import a ruleset". */
export const rulesetFor = (project: CiProject) => ({
  name: "oah",
  target: "branch",
  enforcement: "active",
  conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
  rules: [{ type: "deletion" }, { type: "non_fast_forward" }, {
    type: "required_status_checks",
    parameters: {
      strict_required_status_checks_policy: true,
      required_status_checks: checkNames(project).map((context) => ({
        context,
        // It keeps anyone else from reporting a check of the same name.
        integration_id: ACTIONS_APP,
      })),
    },
  }],
});

const written = v.object({
  jobs: v.record(
    v.string(),
    v.object({
      steps: v.optional(
        v.array(v.object({
          name: v.optional(v.string()),
          run: v.optional(v.string()),
          env: v.optional(v.record(v.string(), v.unknown())),
        })),
        [],
      ),
    }),
  ),
});

/** The choices in a workflow that oah wrote before, so that they need not be given again. */
export function earlierChoices(text: string | null): { release?: string; tests: CiProject["tests"] } {
  const parsed = v.safeParse(written, yamlValue(text ?? ""));
  const jobs = parsed.success ? parsed.output.jobs : {};
  const env = jobs["oah-preflight"]?.steps.find((step) => step.env?.OAH_RELEASE)?.env;
  return {
    release: env && String(env.OAH_RELEASE).replace(`/v${env.OAH_VERSION}`, `/v${VERSION}`),
    tests: !env ? {} : Object.fromEntries(
      Object.keys(RUNNERS).flatMap((system) => {
        const command = jobs[testJob(system)]?.steps.find(({ name }) => name === TEST_STEP)?.run;
        return command ? [[system, command]] : [];
      }),
    ),
  };
}
