// The steps that oah's workflows are made of. Values reach a shell through `env`, never through its text.
import { Document, isScalar, visit } from "yaml";
import submodulesScript from "../../../templates/ci/check-out-submodules.sh" with { type: "text" };
import fetchReceiptsScript from "../../../templates/ci/fetch-receipts.sh" with { type: "text" };
import gitleaksScript from "../../../templates/ci/install-gitleaks.sh" with { type: "text" };
import oahScript from "../../../templates/ci/install-oah.sh" with { type: "text" };
import { refuse } from "../../platform/errors.ts";
import { VERSION } from "../../platform/version.ts";

export interface WorkflowStep {
  name?: string;
  id?: string;
  if?: string;
  uses?: string;
  with?: Record<string, string | number | boolean>;
  env?: Record<string, string>;
  run?: string;
}

export const RUNNERS = { linux: "ubuntu-24.04", macos: "macos-15", windows: "windows-2025" } as const;
export type System = keyof typeof RUNNERS;

const PINS = {
  "actions/checkout": ["3d3c42e5aac5ba805825da76410c181273ba90b1", "v7.0.1"],
  "actions/setup-go": ["b7ad1dad31e06c5925ef5d2fc7ad053ef454303e", "v7.0.0"],
  "actions/setup-java": ["be666c2fcd27ec809703dec50e508c2fdc7f6654", "v5.2.0"],
  "actions/setup-node": ["949feb2413d6458794dcd2491c4babbbce0c15c1", "v7.1.0"],
  "actions/setup-python": ["5fda3b95a4ea91299a34e894583c3862153e4b97", "v7.0.0"],
  "denoland/setup-deno": ["22d081ff2d3a40755e97629de92e3bcbfa7cf2ed", "v2.0.5"],
} as const;

const GITLEAKS = {
  GITLEAKS_URL:
    "https://github.com/gitleaks/gitleaks/releases/download/v8.30.1/gitleaks_8.30.1_linux_x64.tar.gz",
  GITLEAKS_SHA256: "551f6fc83ea457d62a0d98237cbad105af8d557003051f41f3e7ca7b3f2470eb",
};

export const action = (name: keyof typeof PINS, inputs: WorkflowStep["with"]): WorkflowStep => (
  { uses: `${name}@${PINS[name][0]}`, with: inputs }
);

/** GitHub evaluates `${{ }}` wherever it stands, and has no way to escape it. */
export function literal(text: string, what: string): string {
  if (!/\$\{\{|[^\P{Cc}\n\t]/u.test(text)) return text;
  refuse("OAH_USAGE", `${what} holds \${{ or a control character, which a workflow cannot take as text.`, {
    next: "Put it in a script, and name that script.",
  });
}

/** `whole` brings every branch with its history, and `lfs` the large files of the commit that is checked out. */
export const checkout = ({ whole = false, lfs = false, ref = "" } = {}): WorkflowStep =>
  action("actions/checkout", {
    ...ref ? { ref } : {},
    ...whole && { "fetch-depth": 0 },
    ...lfs && { lfs },
    "persist-credentials": false,
  });

export const checkOutSubmodules = (): WorkflowStep => ({
  name: "Check out the submodules",
  run: submodulesScript,
});

/** For Linux. `release` is the folder that holds SHA256SUMS. */
export const installOah = (release: string): WorkflowStep => ({
  name: "Install oah",
  env: { OAH_VERSION: VERSION, OAH_RELEASE: literal(release, "The release address") },
  run: oahScript,
});

export const installGitleaks = (): WorkflowStep => ({
  name: "Install gitleaks",
  env: GITLEAKS,
  run: gitleaksScript,
});

export const fetchReceipts = (): WorkflowStep => ({
  name: "Fetch the receipts",
  env: { TOKEN: "${{ github.token }}" },
  run: fetchReceiptsScript,
});

/** The YAML of a workflow, with each pin's tag beside it. */
export function renderWorkflow(workflow: object, heading: string): string {
  const document = new Document(workflow, { aliasDuplicateObjects: false });
  document.commentBefore = heading.replace(/^/gm, " ");
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || key.value !== "uses" || !isScalar(value)) return;
      const pin = Object.values(PINS).find(([commit]) => String(value.value).endsWith(commit));
      if (pin) value.comment = ` ${pin[1]}`;
    },
  });
  return document.toString({ lineWidth: 0, nullStr: "" });
}
