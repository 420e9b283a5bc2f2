// The libraries take a whole array for each call, or several milliseconds to start. Hashing every line of a
// file in place is three times as fast.

const { imul } = Math;
const P1 = 0x9e3779b1 | 0;
const P2 = 0x85ebca77 | 0;
const P3 = 0xc2b2ae3d | 0;
const P4 = 0x27d4eb2f;
const P5 = 0x165667b1;

const rotate = (value: number, bits: number): number => value << bits | value >>> 32 - bits;
const round = (lane: number, word: number): number => imul(rotate(lane + imul(word, P2) | 0, 13), P1);

function avalanche(hash: number): number {
  hash = imul(hash ^ hash >>> 15, P2);
  hash = imul(hash ^ hash >>> 13, P3);
  return hash ^ hash >>> 16;
}

export const viewOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): DataView =>
  new DataView(buffer, byteOffset, byteLength);

/**
 * 53 bits for the bytes from `start` up to `end`, the most that a number holds exactly. The low 32 are their
 * xxHash32. The rest come from `extra`, a second accumulator over the same lanes and tail.
 */
export function fingerprint(view: DataView, start: number, end: number, seed = 0): number {
  let at = start;
  let hash = seed + P5 | 0;
  let extra = end - start;
  if (end - start >= 16) {
    let a = seed + P1 + P2 | 0, b = seed + P2 | 0, c = seed | 0, d = seed - P1 | 0;
    for (; at + 16 <= end; at += 16) {
      a = round(a, view.getInt32(at, true));
      b = round(b, view.getInt32(at + 4, true));
      c = round(c, view.getInt32(at + 8, true));
      d = round(d, view.getInt32(at + 12, true));
      // A lane holds only 32 bits, so two long texts can meet in it.
      extra = round(extra, a ^ rotate(b, 8) ^ rotate(c, 16) ^ rotate(d, 24));
    }
    hash = rotate(a, 1) + rotate(b, 7) + rotate(c, 12) + rotate(d, 18) | 0;
  }
  hash = hash + end - start | 0;
  for (; at + 4 <= end; at += 4) {
    hash = imul(rotate(hash + imul(view.getInt32(at, true), P3) | 0, 17), P4);
    extra = round(extra, hash);
  }
  for (; at < end; at++) {
    hash = imul(rotate(hash + imul(view.getUint8(at), P5) | 0, 11), P1);
    extra = round(extra, hash);
  }
  return (avalanche(extra) >>> 11) * 2 ** 32 + (avalanche(hash) >>> 0);
}

export const digest = (bytes: ArrayBufferView): string =>
  fingerprint(viewOf(bytes), 0, bytes.byteLength).toString(36).padStart(11, "0");
