import { lookAtBoard } from "../leases/shared/team_board.ts";
import type { Config } from "../platform/config.ts";
import type { Session } from "../platform/repository.ts";
import { count, unique } from "../platform/text.ts";
import type { Policy } from "../policy/policy.ts";
import { examine, type Finding } from "./finding.ts";

function evidenceFinding({ evidence: { command } }: Config, { mergePolicy }: Policy): Finding[] {
  const flows = unique(Object.values(mergePolicy).flatMap(({ browserFlows }) => browserFlows)).join(", ");
  if (!flows) return [];
  const about = { name: "evidence", need: "recommended" } as const;
  return [
    command ? { ...about, ok: true, detail: `${flows}, by: ${command}` } : {
      ...about,
      ok: false,
      detail: `the policy asks for ${flows}, and a run will stop to ask for that`,
      fix: "Set [evidence] command in .oah/config.toml.",
    },
  ];
}

/** Shared leases and browser flows, where the project uses them. */
export async function teamFindings(session: Session, config: Config, policy: Policy): Promise<Finding[]> {
  const leases = async () => `shared, ${count((await lookAtBoard(session)).length, "claim")} on the remote`;
  return [
    ...config.leases.shared ? [await examine("leases", "required", leases)] : [],
    ...evidenceFinding(config, policy),
  ];
}
