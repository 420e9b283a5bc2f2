// Gates in the clean room, which is where they count.
import { join } from "pathe";
import { cleanKey, type GateInputs } from "../gates/inputs.ts";
import type { Gate } from "../gates/ledger.ts";
import { type CheckOptions, isDue, runGate, timeLimitOf } from "../gates/run.ts";
import { awaitsRoom, statusOf } from "../gates/status.ts";
import { Task } from "../task/task.ts";
import { hasPlaywright, keepScreenshots } from "./pages.ts";
import { CleanRoom } from "./room.ts";

/** Runs those of `gates` that have no verdict from the room for these inputs, in order. */
export async function checkInRoom(
  task: Task,
  room: CleanRoom,
  { inputs, head }: { inputs: GateInputs; head: string },
  gates: Gate[],
  options: CheckOptions = {},
): Promise<void> {
  for (const gate of gates) {
    const status = await statusOf(task, gate, inputs);
    if (!gate.check || !(awaitsRoom(status) || isDue(status, options))) continue;
    await room.checkOut(head);
    const keepPictures = async (since: number) =>
      keepScreenshots(task.session.stateDir, inputs.content, gate, await room.filesWritten(since, ".png"));
    const afterwards = hasPlaywright(join(room.folder, gate.check.cwd ?? "")) ? keepPictures : undefined;
    const run = () => room.run(gate, timeLimitOf(task, gate, options), afterwards);
    await runGate(task, gate, { isClean: true, inputs, run, keys: () => [cleanKey(status.key)] });
  }
}
