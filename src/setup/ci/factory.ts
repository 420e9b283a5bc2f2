// The workflow that gives each of the factory's issues a runner of its own.
import listScript from "../../../templates/ci/list-issues.sh" with { type: "text" };
import signInScript from "../../../templates/ci/sign-git-in.sh" with { type: "text" };
import type { Config } from "../../platform/config.ts";
import { unique } from "../../platform/text.ts";
import { DEFAULT_LABEL } from "../../workflow/factory/defaults.ts";
import { CLAUDE, CODEX } from "./engine_versions.ts";
import { checkout, installGitleaks, installOah, renderWorkflow, RUNNERS, type Step } from "./steps.ts";
import { type Project, toolSteps } from "./workflow.ts";

const FACTORY_FILE = ".github/workflows/oah-factory.yml";
const HEADING = [
  "Written by `oah ci init --factory`. Edit it as you like: oah then replaces it only with --force.",
  `Committing it is your standing consent: for issues with the label "${DEFAULT_LABEL}" by a collaborator, oah accepts plans,`,
  "runs their checks, pushes branches, opens pull requests and comments. It never lands.",
].join("\n");
const RUNNERS_AT_ONCE = 4;
/** The budget ends first, with a comment. A job that is cut off says nothing, and starts over next time. */
const [BUDGET_MINUTES, JOB_MINUTES] = [240, 330];

const ENGINES = new Map([
  ["claude", { release: `@anthropic-ai/claude-code@${CLAUDE}`, key: "ANTHROPIC_API_KEY" }],
  ["codex", { release: `@openai/codex@${CODEX}`, key: "CODEX_API_KEY" }],
]);

const namesIn = ({ stages }: Config): string[] => unique(Object.values(stages));
const enginesOf = (config: Config) => namesIn(config).flatMap((name) => ENGINES.get(name) ?? []);

function engineSteps(config: Config): Step[] {
  const releases = enginesOf(config).map(({ release }) => release);
  const sandbox = "sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";
  return [
    ...releases.length > 0
      ? [{ name: "Install the engines", run: `npm install --global ${releases.join(" ")}` }]
      : [],
    ...namesIn(config).includes("codex") ? [{ name: "Let Codex start its sandbox", run: sandbox }] : [],
  ];
}

function factoryWorkflow(project: Project, config: Config): string {
  const reading = { actions: "read", checks: "read", statuses: "read" };
  const access = (level: string) => ({ ...reading, contents: level, issues: level, "pull-requests": level });
  const signIn: Step = { name: "Let git ask gh for the token", run: signInScript };
  const keys = enginesOf(config).map(({ key }) => [key, `\${{ secrets.${key} }}`]);
  return renderWorkflow({
    name: "oah factory",
    // Each of these runs the default branch's copy of this file, whoever caused it.
    on: {
      issues: { types: ["labeled"] },
      issue_comment: { types: ["created"] },
      schedule: [{ cron: "23 * * * *" }],
      workflow_dispatch: null,
    },
    permissions: {},
    env: { FACTORY_LABEL: DEFAULT_LABEL },
    defaults: { run: { shell: "bash" } },
    jobs: {
      list: {
        if: `!github.event.issue || contains(github.event.issue.labels.*.name, '${DEFAULT_LABEL}')`,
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
          checkout({ whole: true }),
          signIn,
          installOah(project.release),
          installGitleaks(),
          ...engineSteps(config),
          ...toolSteps(project),
          {
            name: "Work on the issue",
            env: {
              FACTORY_ISSUE: "${{ matrix.issue }}",
              GH_TOKEN: "${{ secrets.OAH_FACTORY_TOKEN || github.token }}",
              ...Object.fromEntries(keys),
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
  const keys = enginesOf(config).map(({ key }) => key);
  const own = namesIn(config).filter((name) => !ENGINES.has(name));
  return [
    `Committing ${FACTORY_FILE} is your standing consent to accept plans and push branches for issues labelled "${DEFAULT_LABEL}". It never lands.`,
    ...keys.length > 0 ? [`The factory needs these repository secrets: ${keys.join(", ")}.`] : [],
    ...own.length > 0 ? [`Add a step to it that installs your own engines: ${own.join(", ")}.`] : [],
    "Add a token as the secret OAH_FACTORY_TOKEN, with write access to contents, issues and pull requests. Without it,",
    "Actions must be allowed to create pull requests, and CI does not start on them by itself.",
  ];
}

export function planFactory(project: Project, config: Config) {
  const about = "labelled issues into pull requests, with a runner for each";
  return {
    change: { kind: "file", path: FACTORY_FILE, text: factoryWorkflow(project, config), about } as const,
    remarks: factoryRemarks(config),
  };
}
