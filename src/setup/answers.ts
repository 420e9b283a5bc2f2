import * as v from "valibot";
import { readText, remove, writeText } from "../platform/files.ts";
import type { Session } from "../platform/repository.ts";
import { readJson } from "../platform/schema.ts";
import type { Option } from "./steps.ts";

export type Answers = Partial<Record<Option, boolean>>;

const answersFile = ({ stateDir }: Session) => `${stateDir}/answers.json`;

/** What this clone's user has answered, so that nothing is asked twice. */
export function readAnswers(session: Session): Answers {
  const name = answersFile(session);
  const source = { name, text: readText(name) ?? "{}", invalid: "OAH_JOURNAL_INVALID" } as const;
  return readJson(v.record(v.string(), v.boolean()), source);
}

export function keepAnswers(session: Session, answers: Answers | null): void {
  if (answers) writeText(answersFile(session), JSON.stringify(answers));
  else remove(answersFile(session));
}
