import { digestOf } from "../platform/text.ts";

/** What differs between two runs of one and the same failure. */
const NOISE = [
  /\d{4}-\d\d-\d\d[T ][\d:_.]+(,\d+)?Z?|\b\d\d?:\d\d:\d\d([.,]\d+)?|\b1\d{9}(\d{3}){0,3}(\.\d+)?\b/g,
  /\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi,
  /(< ?)?\b(\d+ ?m ?)?\d+([.,]\d+){0,3}\s?(ns|[µμum]?s|(milli|micro|nano|m)?sec(ond)?s?|min(ute)?s?)\b/g,
  // A time whose unit is in its label, and a rate.
  /\b(time|duration|elapsed)(_?ms)?"?[ =:]{1,4}"?\d[\d.,:]*|\b\d+(\.\d+)? \w+\/s\b/gi,
  /(\/private)?(\/var\/folders|(\/var)?\/tmp)\/[^\s'":)]*|[A-Za-z]:\\[^\s'":]*\\Temp\\[^\s'":)]*/g,
  /\b0x[0-9a-f]{6,}\b|\b(pid|port|seed)[ =:]+\d+|\((node|deno):\d+\)|\(\d+\) panicked|(localhost|127\.0\.0\.1):\d+/gi,
];
/** A long output arrives cut at a point that moves with the length of its noise, so only its end is compared. */
const COMPARED = 3000;

/** The same for two failures that differ only in times, temp paths, addresses and process ids. */
export function failureSignature(why: string, output: string, tempFolder = ""): Promise<string> {
  const usual = tempFolder.length > 1 ? output.replaceAll(tempFolder.replace(/[\\/]$/, ""), "/tmp") : output;
  return digestOf(why, NOISE.reduce((text, noise) => text.replace(noise, "_"), usual).slice(-COMPARED));
}
