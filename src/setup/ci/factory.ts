// The workflow that gives each of the factory's issues a runner of its own, and its timer.
import barrierScript from "../../../templates/ci/install-barrier.sh" with { type: "text" };
import listScript from "../../../templates/ci/list-issues.sh" with { type: "text" };
import signInScript from "../../../templates/ci/sign-git-in.sh" with { type: "text" };
import startScript from "../../../templates/ci/start-factory.sh" with { type: "text" };
import { DEFAULT_LABEL } from "../../factory/defaults.ts";
import { FACTORY_FILE } from "../../github/ci_results.ts";
import { WORKFLOWS } from "../../github/workflow_right.ts";
import type { Config } from "../../platform/config.ts";
import { listFolder, readText } from "../../platform/files.ts";
import { unique } from "../../platform/text.ts";
import { yamlValue } from "../../platform/yaml.ts";
import { CLAUDE, CODEX } from "./engine_versions.ts";
import {
  checkout,
  checkOutSubmodules,
  installGitleaks,
  installOah,
  renderWorkflow,
  RUNNERS,
  type WorkflowStep,
} from "./steps.ts";
import { type CiProject, toolSteps, WORKFLOW_FILE, WORKFLOW_NAME } from "./workflow.ts";

const TIMER_FILE = `${WORKFLOWS}/oah-factory-timer.yml`;
const BRANCHES = "oah/factory-";
const TOKEN = "${{ secrets.OAH_FACTORY_TOKEN || github.token }}";
const HEADING = [
  "Written by `oah ci init --factory`. Edit it as you like: oah then replaces it only with --force.",
  `Committing it is your standing consent: for issues with the label "${DEFAULT_LABEL}" by a collaborator, oah accepts plans,`,
  "runs their checks, pushes branches, opens pull requests and comments. It never lands.",
].join("\n");
const TIMER_HEADING = [
  "Written by `oah ci init --factory`. It starts the factory for what no event reports, such as a usage limit that has ended.",
  "It is a file of its own because GitHub turns off a public repository's scheduled workflow, whole, after 60 quiet days.",
].join("\n");
const RUNNERS_AT_ONCE = 4;
/** The budget ends first, with a comment. A job that is cut off says nothing, and starts over next time. */
const [BUDGET_MINUTES, JOB_MINUTES] = [240, 330];

const ENGINES = new Map([
  ["claude", {
    release: `@anthropic-ai/claude-code@${CLAUDE}`,
    secrets: "CLAUDE_CODE_OAUTH_TOKEN (from `claude setup-token`, for your plan) or ANTHROPIC_API_KEY",
    env: {
      CLAUDE_CODE_OAUTH_TOKEN: "${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}",
      // Given both, Claude Code bills the key.
      ANTHROPIC_API_KEY: "${{ !secrets.CLAUDE_CODE_OAUTH_TOKEN && secrets.ANTHROPIC_API_KEY || '' }}",
    } as Record<string, string>,
  }],
  ["codex", {
    release: `@openai/codex@${CODEX}`,
    secrets: "CODEX_API_KEY",
    env: { CODEX_API_KEY: "${{ secrets.CODEX_API_KEY }}" },
  }],
]);

const namesIn = ({ stages }: Config): string[] => unique(Object.values(stages));
const enginesOf = (config: Config) => namesIn(config).flatMap((name) => ENGINES.get(name) ?? []);

function engineSteps(config: Config): WorkflowStep[] {
  const releases = enginesOf(config).map(({ release }) => release);
  return [
    ...releases.length > 0
      ? [{ name: "Install the engines", run: `npm install --global ${releases.join(" ")}` }]
      : [],
    { name: "Install the write barrier", run: barrierScript },
  ];
}

/** The names of the workflows that may judge a pull request, as the patterns that GitHub takes them for. */
function checkingWorkflows(root: string): string[] {
  const names = listFolder(`${root}/${WORKFLOWS}`).map(({ name }) => `${WORKFLOWS}/${name}`).sort()
    .filter((path) => /\.ya?ml$/.test(path) && ![WORKFLOW_FILE, FACTORY_FILE, TIMER_FILE].includes(path))
    .map((path) =>
      String((yamlValue(readText(`${root}/${path}`) ?? "") as { name?: unknown } | null)?.name ?? path)
    )
    .filter((name) => name && !name.includes("${{"));
  return unique([WORKFLOW_NAME, ...names]).map((name) => name.replace(/[\\*+?![\]]/g, "\\$&"));
}

/** A job that has the default branch's copy of the factory run, and does nothing else. */
const startJob = () => ({
  "runs-on": RUNNERS.linux,
  "timeout-minutes": 5,
  permissions: { actions: "write", issues: "read" },
  steps: [{ name: "Start the factory", env: { GH_TOKEN: "${{ github.token }}" }, run: startScript }],
});

const SETTINGS = {
  permissions: {},
  env: { FACTORY_LABEL: DEFAULT_LABEL },
  defaults: { run: { shell: "bash" } },
};

const timerWorkflow = (): string =>
  renderWorkflow({
    name: "oah factory timer",
    on: { schedule: [{ cron: "23 */6 * * *" }] },
    ...SETTINGS,
    jobs: { start: startJob() },
  }, TIMER_HEADING);

function factoryWorkflow(root: string, project: CiProject, config: Config): string {
  const reading = { actions: "read", checks: "read", statuses: "read" };
  const access = (level: string) => ({ ...reading, contents: level, issues: level, "pull-requests": level });
  const signIn: WorkflowStep = { name: "Let git ask gh for the token", run: signInScript };
  return renderWorkflow({
    name: "oah factory",
    on: {
      issues: { types: ["labeled"] },
      issue_comment: { types: ["created"] },
      workflow_run: { workflows: checkingWorkflows(root), types: ["completed"], branches: [`${BRANCHES}*`] },
      // This one alone runs on the pull request's own files, so it only starts another run.
      pull_request_review: { types: ["submitted"] },
      workflow_dispatch: null,
    },
    ...SETTINGS,
    jobs: {
      start: {
        if:
          `github.event_name == 'pull_request_review' && startsWith(github.event.pull_request.head.ref, '${BRANCHES}') && ` +
          "github.event.pull_request.head.repo.full_name == github.repository",
        ...startJob(),
      },
      list: {
        if: `github.event_name != 'pull_request_review' && ` +
          `(!github.event.issue || contains(github.event.issue.labels.*.name, '${DEFAULT_LABEL}'))`,
        "runs-on": RUNNERS.linux,
        "timeout-minutes": 15,
        permissions: access("read"),
        outputs: { issues: "${{ steps.due.outputs.issues }}" },
        steps: [checkout(), signIn, installOah(project.release), {
          name: "Find the issues that are due",
          id: "due",
          env: { GH_TOKEN: "${{ github.token }}" },
          run: listScript,
        }],
      },
      work: {
        needs: "list",
        if: "!cancelled() && needs.list.outputs.issues && needs.list.outputs.issues != '[]'",
        "runs-on": RUNNERS.linux,
        "timeout-minutes": JOB_MINUTES,
        permissions: access("write"),
        strategy: {
          "fail-fast": false,
          "max-parallel": RUNNERS_AT_ONCE,
          matrix: { issue: "${{ fromJSON(needs.list.outputs.issues) }}" },
        },
        concurrency: "oah-factory-${{ matrix.issue }}",
        steps: [
          checkout({ whole: true, lfs: project.hasLfs }),
          signIn,
          // A task's worktree gets the submodules that this checkout has.
          ...project.hasSubmodules ? [{ ...checkOutSubmodules(), env: { GH_TOKEN: TOKEN } }] : [],
          installOah(project.release),
          installGitleaks(),
          ...engineSteps(config),
          ...toolSteps(project),
          {
            name: "Work on the issue",
            env: {
              FACTORY_ISSUE: "${{ matrix.issue }}",
              GH_TOKEN: TOKEN,
              // For check runs, which a fine-grained token cannot read.
              GITHUB_TOKEN: "${{ github.token }}",
              ...Object.assign({}, ...enginesOf(config).map(({ env }) => env)),
            },
            run:
              `oah factory --once --issue="$FACTORY_ISSUE" --label="$FACTORY_LABEL" --max-minutes=${BUDGET_MINUTES}`,
          },
        ],
      },
    },
  }, HEADING);
}

function factoryRemarks(config: Config): string[] {
  const keys = enginesOf(config).map(({ secrets }) => secrets);
  const own = namesIn(config).filter((name) => !ENGINES.has(name));
  return [
    `Committing ${FACTORY_FILE} is your standing consent to accept plans and push branches for issues labelled "${DEFAULT_LABEL}". It never lands.`,
    ...keys.length > 0 ? [`The factory needs these repository secrets: ${keys.join("; ")}.`] : [],
    ...own.length > 0 ? [`Add a step to it that installs your own engines: ${own.join(", ")}.`] : [],
    "Add a fine-grained token as the secret OAH_FACTORY_TOKEN: write access to contents, issues and pull requests, and",
    "read access to actions and commit statuses. Add write access to workflows only if issues may change those.",
    "Without it, Actions must be allowed to create pull requests, and CI waits on each of them until somebody presses",
    '"Approve workflows to run".',
  ];
}

export function planFactory(root: string, project: CiProject, config: Config) {
  const file = (path: string, text: string, about: string) => ({ kind: "file", path, text, about } as const);
  return {
    changes: [
      file(
        FACTORY_FILE,
        factoryWorkflow(root, project, config),
        "labelled issues into pull requests, with a runner for each",
      ),
      file(TIMER_FILE, timerWorkflow(), "starts the factory every six hours, while it has open issues"),
    ],
    remarks: factoryRemarks(config),
  };
}
