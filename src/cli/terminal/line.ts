// One line of text from the keyboard. Imported on use, like the prompts.
import { isCancel, text, type TextOptions } from "@clack/prompts";
import process from "node:process";
import { PassThrough } from "node:stream";
import { Pastes } from "./pastes.ts";
import { write } from "./write.ts";

/** With this mode on, a terminal marks where a paste starts and ends. */
const [MARKING_ON, MARKING_OFF] = ["\x1b[?2004h", "\x1b[?2004l"];

interface Options extends Omit<TextOptions, "validate"> {
  validate(line: string): string | undefined;
}

/** Null when the user leaves the question. */
export async function askLine(options: Options): Promise<string | null> {
  const { stdin } = process;
  const input = Object.assign(new PassThrough(), {
    isTTY: true,
    setRawMode: (isRaw: boolean) => stdin.setRawMode(isRaw),
  });
  const [pastes, decoder] = [new Pastes(), new TextDecoder()];
  const pass = (bytes: Uint8Array) => input.write(pastes.fold(decoder.decode(bytes, { stream: true })));
  const end = () => input.end();
  stdin.on("data", pass).on("end", end).on("error", end).resume();
  write(Deno.stdout, MARKING_ON);
  try {
    const validate = (line = "") => options.validate(pastes.unfold(line));
    const line = await text({ ...options, validate, input });
    return isCancel(line) ? null : pastes.unfold(line as string | undefined ?? "");
  } finally {
    write(Deno.stdout, MARKING_OFF);
    stdin.off("data", pass).off("end", end).off("error", end).pause();
  }
}
