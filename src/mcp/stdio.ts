import {
  deserializeMessage,
  type JSONRPCMessage,
  ProtocolErrorCode,
  serializeMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { refuse } from "../platform/errors.ts";

const MAX_MESSAGE_LENGTH = 16 << 20;
/** A script may close the input straight after its last request, and still want the answer. */
const GRACE_MS = 1000;

export interface Pipes {
  read(into: Uint8Array): Promise<number | null>;
  write(text: string): void;
}

/** In place of the SDK's stdio transport, whose Node streams take as long to load as Deno takes to start. */
export class PipeTransport implements Transport {
  onmessage?: Transport["onmessage"];
  onclose?: () => void;

  readonly #unanswered = new Set<unknown>();
  #onAnswered = () => {};

  constructor(private readonly pipes: Pipes) {}

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.pipes.write(serializeMessage(message));
    if (!("method" in message)) this.#unanswered.delete(message.id);
    if (this.#unanswered.size === 0) this.#onAnswered();
    return Promise.resolve();
  }

  close(): Promise<void> {
    return Promise.resolve(this.onclose?.());
  }

  /** Hands on each message until the input closes. */
  async listen(): Promise<void> {
    const [decoder, chunk] = [new TextDecoder(), new Uint8Array(1 << 16)];
    let rest = "";
    for (let size; (size = await this.pipes.read(chunk)) !== null;) {
      const lines = decoder.decode(chunk.subarray(0, size), { stream: true }).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop()!;
      if (rest.length > MAX_MESSAGE_LENGTH) refuse("OAH_TOOL_INPUT", "A message is longer than 16 MiB.");
      for (const line of lines) this.#deliver(line);
    }
    this.#deliver(rest);
    if (this.#unanswered.size === 0) return;
    await new Promise<void>((resolve) => setTimeout(this.#onAnswered = resolve, GRACE_MS));
  }

  #deliver(line: string): void {
    if (!line.trim()) return;
    let message: JSONRPCMessage;
    try {
      message = deserializeMessage(line);
    } catch (error) {
      const code = error instanceof SyntaxError
        ? ProtocolErrorCode.ParseError
        : ProtocolErrorCode.InvalidRequest;
      return void this.send({
        jsonrpc: "2.0",
        error: { code, message: "That line is not a JSON-RPC message." },
      });
    }
    if ("method" in message && "id" in message) this.#unanswered.add(message.id);
    this.onmessage?.(message);
  }
}
