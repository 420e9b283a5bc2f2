import { APIError, APITimeoutError, TypeSafeClient } from "@typesafe-ai/sdk";
import * as v from "valibot";
import type { JevRequest } from "./jev_request.ts";
import { isHtml, troubleOf } from "./trouble.ts";

export interface JevAnswer {
  /** The option chosen, or the place on the scale. */
  value: string | number;
  confidence: number;
}

/** `lasts` marks a failure that the next request would probably meet too. */
type Reply = { answers: Record<string, JevAnswer> } | { failure: string; lasts: boolean };

const confidence = v.pipe(v.number(), v.minValue(0), v.maxValue(1));

/** The SDK checks nothing of a reply. Only these values are kept, so no text of the server's is recorded. */
function readReply(body: unknown, { questions }: JevRequest): Reply {
  const entries = Object.entries(questions).map(([id, { type, criteria }]) =>
    [
      id,
      type === "choice"
        ? v.pipe(
          v.object({ choice: v.picklist(Object.keys(criteria)), confidence }),
          v.transform(({ choice, confidence }): JevAnswer => ({ value: choice, confidence })),
        )
        : v.pipe(
          v.object({ score: v.number(), confidence }),
          v.transform(({ score, confidence }): JevAnswer => ({ value: score, confidence })),
        ),
    ] as const
  );
  const reply = v.safeParse(v.object({ answers: v.object(Object.fromEntries(entries)) }), body);
  if (reply.success) return reply.output;
  const failure = typeof body !== "string" ? "changed answer" : isHtml(body) ? "HTML page" : "cut answer";
  return { failure, lasts: true };
}

/** One request, never repeated: a call waits for it. */
export async function sendToJev(
  request: JevRequest,
  to: { address: string; key: string; timeoutMs: number; signal: AbortSignal },
): Promise<Reply> {
  // With each of these given, none comes from the process's environment.
  const client = new TypeSafeClient({
    apiKey: to.key,
    baseURL: to.address,
    defaultModel: request.model,
    logLevel: "off",
    timeout: to.timeoutMs,
    retry: { maxRetries: 0 },
    compression: false,
  });
  try {
    return readReply(await client.systemOne(request, { signal: to.signal }), request);
  } catch (error) {
    to.signal.throwIfAborted();
    if (error instanceof APIError) {
      return { failure: troubleOf(error.status), lasts: error.status === 429 || error.status >= 500 };
    }
    return { failure: error instanceof APITimeoutError ? "timeout" : "unreachable", lasts: true };
  }
}
