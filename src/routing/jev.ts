import { type Key, readKey } from "../platform/keychain.ts";
import type { Session } from "../platform/repository.ts";
import { privateIn } from "../platform/privacy.ts";
import { digestOf } from "../platform/text.ts";
import type { Task } from "../task/task.ts";
import { isFresh } from "./cache.ts";
import { jevRequest, MAX_REQUEST, type Questions } from "./jev_request.ts";
import type { JevAnswer } from "./typesafe.ts";

/** After an outage, calls do not each wait for it again. */
const PAUSE_MS = 5 * 60_000;
const SERVICE = "typesafe";
const KEYCHAIN = "keychain";

type Answered = { type: "jev-answered"; answers: Record<string, JevAnswer> };
type Failed = { type: "jev-failed"; failure: string };

interface Verdict {
  rerank: string;
  answers?: Record<string, JevAnswer>;
}

/** Looks at the whole of what could be sent, so that cutting cannot hide half of a secret from it. */
function withheldFrom(texts: string[], { env }: Session, key: string): string | null {
  const text = texts.join("\n");
  return privateIn(text, env) ?? (text.includes(key) ? "a password or key" : null);
}

function outageOf({ store }: Session, what: string): string | null {
  const outage = store.latest<Failed>("jev-failed", what);
  return outage && isFresh(outage.at, PAUSE_MS) ? outage.failure : null;
}

function pause({ store }: Session, what: string, failure: string): void {
  const event: Failed = { type: "jev-failed", failure };
  store.append(event, { key: what });
}

/** A keychain whose dialog nobody answers is an outage too. */
async function keyOf(session: Session, name: string, waitMs: number): Promise<Key> {
  if (!session.env[name] && outageOf(session, KEYCHAIN)) return { value: null, why: "keychain timeout" };
  const key = await readKey(session, name, waitMs);
  if (key.value === null && key.why === "keychain timeout") pause(session, KEYCHAIN, key.why);
  return key;
}

function announce(task: Task): void {
  const { store } = task.session;
  if (store.latest("jev-announced", SERVICE)) return;
  store.append({ type: "jev-announced" }, { key: SERVICE });
  task.notice(
    "OAH_RERANK_SCOPE_WIDENED",
    `TypeSafe Jev now gets each task's intent, its scope paths, and the names and descriptions of candidate skills: at most ${MAX_REQUEST} characters, and no file's content.`,
  );
}

/**
 * Asks once for each accepted intent and question, and remembers the answer. `quoted` is whatever the questions were
 * made from. Only an interrupt is thrown.
 */
export async function askJev(task: Task, questions: Questions, quoted: string[] = []): Promise<Verdict> {
  const { session, settings: { rerank: { typesafe, timeout_seconds } } } = task;
  const subject = { intent: task.state.accepted!.intent, scope: task.state.scope };
  const unused = (why: string): Verdict => ({ rerank: `unused(${why})` });
  const failed = (why: string): Verdict => {
    task.notice("OAH_RERANK_FAILED", `rerank=unused(${why}): Jev gave no answer, so the rules decide.`);
    return unused(why);
  };
  const request = jevRequest(typesafe.model, subject, questions);
  if (!request) return failed("too long");
  const digest = await digestOf(request);
  const known = session.store.latest<Answered>("jev-answered", digest);
  if (known) return { rerank: "used", answers: known.answers };

  const key = await keyOf(session, typesafe.key_name, timeout_seconds * 1000);
  if (key.value === null) return failed(key.why);
  const withheld = withheldFrom([subject.intent, ...subject.scope, ...quoted], session, key.value);
  if (withheld) {
    task.notice("OAH_RERANK_SECRET", `Jev was sent nothing, since the text seems to hold ${withheld}.`);
    return unused("secret");
  }
  const address = session.services?.typesafe;
  if (!address) return unused("no-fetch");
  const outage = outageOf(session, SERVICE);
  if (outage) return failed(outage);

  announce(task);
  const { sendToJev } = await import("./typesafe.ts");
  const reply = await sendToJev(request, {
    address,
    key: key.value,
    timeoutMs: timeout_seconds * 1000,
    signal: session.signal,
  });
  if ("failure" in reply) {
    if (reply.lasts) pause(session, SERVICE, reply.failure);
    return failed(reply.failure);
  }
  const event: Answered = { type: "jev-answered", answers: reply.answers };
  session.store.append(event, { key: digest });
  return { rerank: "used", answers: reply.answers };
}
