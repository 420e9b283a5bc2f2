import { refuseWorker } from "../../loop/control.ts";
import { openSession } from "../../platform/repository.ts";
import { applyChanges, describeChanges } from "../../setup/changes.ts";
import { presentRules, rulesDrift, type RulesLanguage, rulesWarnings } from "../../setup/rules.ts";
import type { Handler } from "../terminal/result.ts";

const IN_STEP = "The rules are up to date.";

export const sync: Handler<{ lang?: RulesLanguage }> = async (terminal, { lang }) => {
  const session = await openSession(terminal);
  refuseWorker(session);
  const done = (await applyChanges(session, await presentRules(session, lang))).filter(({ action }) =>
    action !== "keep"
  );
  const warnings = rulesWarnings(session);
  return {
    data: { changed: done.map(({ change }) => change.path), warnings },
    lines: [...done.length > 0 ? describeChanges(session, done, "Did") : [IN_STEP], ...warnings],
  };
};

export const check: Handler<{ lang?: RulesLanguage }> = async (terminal, { lang }) => {
  const session = await openSession(terminal);
  const [refusal, warnings] = [await rulesDrift(session, lang), rulesWarnings(session)];
  return { data: { warnings }, lines: [...refusal ? [] : [IN_STEP], ...warnings], refusal };
};
