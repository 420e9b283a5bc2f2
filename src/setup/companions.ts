import { join } from "pathe";
import asideForWindows from "../../templates/install-aside.ps1" with { type: "text" };
import type { Context } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import { exists } from "../platform/files.ts";
import { claudeUserFile, codexFolder } from "../platform/paths.ts";
import { findProgram } from "../platform/programs.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { linesOf } from "../platform/text.ts";
import { applyChanges, planChanges } from "./changes.ts";
import type { DoctorFinding } from "./finding.ts";
import type { Action, InitOption } from "./step.ts";
import { brew, installLine, probe, type Way, winget } from "./tools.ts";

const ORCA = {
  adds: "a desktop app that shows worktrees and their terminals side by side",
  page: "https://github.com/stablyai/orca",
  // The short cask name is another product.
  ways: [brew("--cask stablyai/orca/orca"), winget("StablyAI.Orca")],
};
const ASIDE = { adds: "a browser that both engines can drive over MCP", page: "https://aside.com/download" };
const ASIDE_COMMAND: Way[] = [
  {
    on: ["darwin"],
    needs: "curl",
    line: 'script=$(curl -fsSL https://releases.aside.com/install.sh) && bash -c "$script"',
  },
  { on: ["windows"], needs: null, line: asideForWindows },
];

const hasApp = ({ platform, env }: Context, name: string) =>
  platform === "darwin" && ["", env.HOME].some((top) => exists(`${top}/Applications/${name}.app`));

/** On Linux `orca` is also the name of GNOME's screen reader, so it is never started. */
const hasOrca = (context: Context) =>
  hasApp(context, "Orca") || (context.platform !== "linux" && findProgram("orca", context) !== null);

function installing(what: string, line: string | null, shown = line): Action[] {
  return line
    ? [{ about: `Install ${what}: ${shown}`, explicit: true, run: (install) => install(line) }]
    : [];
}

export const orca: InitOption = {
  offer: `[global] ${ORCA.adds}`,
  byDefault: false,
  actions: (context) => hasOrca(context) ? [] : installing("Orca", installLine(ORCA.ways, context)),
  remarks: (context) =>
    hasOrca(context) || installLine(ORCA.ways, context)
      ? []
      : [`Orca is installed by hand here: ${ORCA.page}`],
};

/** With each engine that is installed, in the user's own settings. A server of that name is left as it is. */
async function missingRegistrations(context: Context): Promise<SettingsChange[]> {
  const server = { command: "aside", args: ["mcp"] };
  const entry = { kind: "entry", about: "Aside's MCP server" } as const;
  const byEngine: Record<string, SettingsChange> = {
    claude: {
      ...entry,
      path: claudeUserFile(context.env),
      at: ["mcpServers", "aside"],
      value: { type: "stdio", ...server },
    },
    codex: {
      ...entry,
      path: join(codexFolder(context.env), "config.toml"),
      at: ["mcp_servers", "aside"],
      value: server,
    },
  };
  const changes = Object.entries(byEngine).filter(([name]) => findProgram(name, context)).map(([, change]) =>
    change
  );
  const planned = await planChanges(context, changes);
  return planned.filter(({ state }) => state === "missing" || state === "blocked").map(({ change }) =>
    change
  );
}

async function asideActions(context: Context): Promise<Action[]> {
  const changes = await missingRegistrations(context);
  const register: Action = {
    about: `Register Aside's MCP server in ${changes.map(({ path }) => path).join(" and ")}`,
    run: () =>
      findProgram("aside", context) ? applyChanges(context, changes) : refuse(
        "OAH_TOOL_INSTALL_FAILED",
        "The aside command is not on PATH, so it was not registered. A new terminal may find it.",
      ),
  };
  const command = installLine(ASIDE_COMMAND, context);
  const signed = "https://releases.aside.com/install.ps1, if its signature is valid and Aside's";
  return [
    ...(findProgram("aside", context) ? [] : [
      ...(hasApp(context, "Aside")
        ? []
        : installing("the Aside browser", installLine([brew("--cask aside")], context))),
      ...installing("the aside command", command, context.platform === "windows" ? signed : command),
    ]),
    ...(changes.length > 0 ? [register] : []),
  ];
}

export const aside: InitOption = {
  offer: `[global] ${ASIDE.adds}`,
  byDefault: false,
  unavailable: ({ platform }) => platform === "linux" ? "Aside has no browser for Linux." : null,
  actions: asideActions,
  remarks: () => [`Aside needs its browser (${ASIDE.page}), and a sign-in: aside login`],
};

/** The state column of the current account's row, as in `* u0  <email>  signed in`. Nothing else is kept. */
export function isSignedIn(output: string): boolean {
  const rows = linesOf(output).filter((line) => /^[\s*]*u\d+\s/.test(line));
  const current = rows.find((row) => /^\s*\*/.test(row)) ?? rows[0];
  return /^[\s*]*u\d+\s+\S+\s+signed in(\s|$)/.test(current ?? "");
}

async function asideFinding(context: Context): Promise<DoctorFinding> {
  const finding = { name: "aside", need: "optional", ok: false, fix: "oah init --with-aside" } as const;
  const path = findProgram("aside", context);
  if (!path) return { ...finding, detail: `not found; ${ASIDE.adds}` };
  if (!isSignedIn((await probe(context, [path, "account", "status"])).stdout)) {
    return { ...finding, detail: "not signed in", fix: "aside login" };
  }
  return (await missingRegistrations(context)).length > 0
    ? { ...finding, detail: "signed in, but not registered with each engine" }
    : { ...finding, ok: true, detail: "signed in and registered", fix: undefined };
}

export async function companionFindings(context: Context): Promise<DoctorFinding[]> {
  const named = { name: "orca", need: "optional" } as const;
  const fix = installLine(ORCA.ways, context) ? "oah init --with-orca" : `Install it from ${ORCA.page}`;
  return [
    hasOrca(context)
      ? { ...named, ok: true, detail: "installed" }
      : { ...named, ok: false, detail: `not found; ${ORCA.adds}`, fix },
    ...(aside.unavailable!(context) ? [] : [await asideFinding(context)]),
  ];
}
