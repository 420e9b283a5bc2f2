import { count, unique } from "../platform/text.ts";
import type { Round } from "../task/events.ts";
import type { Panel, Trigger, Vote } from "../task/panel.ts";

const TRIGGERS: Record<Trigger, string> = {
  policy: "the policy asks for it",
  confidence: "the reviewer's confidence was low",
  spec: "the spec changed",
};

export const describeTriggers = (triggers: Trigger[]): string =>
  triggers.map((trigger) => TRIGGERS[trigger]).join(" and ");

const voiceOf = ({ engine, model }: Vote): string => model ? `${engine} (${model})` : engine;

function describeVoices({ votes }: Panel): string {
  const voices = unique(votes.map(voiceOf));
  if (voices.length === votes.length) return `its members were ${voices.join(", ")}`;
  return voices.length === 1
    ? `every member was ${voices[0]}, so their votes are not independent of each other`
    : `its ${votes.length} members shared ${
      voices.join(" and ")
    }, so some votes are not independent of each other`;
}

export function panelLines({ panel }: Round): string[] {
  if (!panel) return [];
  const { triggers, seats, votes } = panel;
  const approvals = votes.filter(({ approves }) => approves).length;
  const result = [
    `${approvals} approved`,
    approvals < votes.length && `${votes.length - approvals} objected`,
    votes.length < seats && `${seats - votes.length} could not run`,
  ];
  return [
    `a panel of ${seats}, because ${describeTriggers(triggers)}: ${result.filter(Boolean).join(", ")}`,
    describeVoices(panel),
  ];
}

/** Nothing for a reviewer that judged neither the conditions nor drift. */
export function assessmentLines({ assessment }: Round): string[] {
  const { conditions = null, drift = null } = assessment ?? {};
  if (conditions === null && drift === null) return [];
  const met = conditions
    ? `${conditions.filter(({ met }) => met).length} of ${count(conditions.length, "condition")} met`
    : "conditions not judged";
  return [`${met}, drift ${drift ?? "not judged"}`];
}
