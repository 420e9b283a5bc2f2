import { refuseWorker } from "../../loop/control.ts";
import { count } from "../../platform/text.ts";
import { diagnose, type Diagnosis } from "../../setup/doctor.ts";
import type { Action } from "../../setup/step.ts";
import type { Handler, Terminal } from "../terminal/result.ts";
import { act, actedData, actedLine, actionLine, ask, findingLines } from "../terminal/setting_up.ts";

const HEADINGS = { required: "Required", recommended: "Recommended", optional: "Optional" };

function report({ machine, project }: Diagnosis): string[] {
  const groups = [
    ...Object.entries(HEADINGS).map(([need, heading]) =>
      [heading, machine.filter((each) => each.need === need)] as const
    ),
    ["This project", project ?? []] as const,
  ];
  return groups.filter(([, findings]) => findings.length > 0).flatMap(([heading, findings], index) => [
    ...(index > 0 ? [""] : []),
    heading,
    ...findingLines(findings).map((line) => `  ${line}`),
  ]);
}

/** Companions carry no install command, so they are never among these. */
function installMissing(terminal: Terminal, { machine }: Diagnosis, yes?: boolean) {
  refuseWorker(terminal);
  const actions = machine.flatMap(({ name, need, install: line }): Action[] =>
    line && need !== "optional"
      ? [{ about: `Install ${name}: ${line}`, run: (install) => install(line) }]
      : []
  );
  return act(
    terminal,
    actions,
    (action) => yes || (terminal.user.reach === "terminal" && ask(terminal, `${actionLine(action)}?`, true)),
  );
}

export const doctor: Handler<{ install?: boolean; yes?: boolean }> = async (terminal, { install, yes }) => {
  const first = await diagnose(terminal);
  const acted = install ? await installMissing(terminal, first, yes) : [];
  const hasInstalled = acted.some(({ result }) => result === "done");
  const found = hasInstalled ? await diagnose(terminal) : first;
  const failed = [...found.machine, ...found.project ?? []].filter(({ ok, need }) =>
    !ok && need === "required"
  );
  return {
    data: { ...found, ...install ? { installed: acted.map(actedData) } : {} },
    lines: [
      ...(acted.length > 0 ? [...acted.map(actedLine), ""] : []),
      ...report(found),
      ...(hasInstalled && found.machine.some(({ install, need }) => install && need !== "optional")
        ? ["", "A tool that was just installed may be found only by a new terminal."]
        : []),
    ],
    refusal: failed.length === 0 ? null : {
      code: "OAH_DOCTOR_FAILED",
      message: `${count(failed.length, "required check")} failed: ${
        failed.map(({ name }) => name).join(", ")
      }.`,
      next: failed[0]!.fix,
    },
  };
};
