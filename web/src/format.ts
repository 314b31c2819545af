import type { Json } from "./api/types";

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const times = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });
const days = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

export const number = (value: number) => numbers.format(value);

/** "1 device", "2,048 devices". */
export const countOf = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export function duration(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 1) return `${Math.max(0, Math.round(milliseconds))} ms`;
  if (minutes < 1) return `${seconds} s`;
  if (hours < 1) return `${minutes} min ${seconds % 60} s`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** The local time, with the day unless that is today. */
export function clock(time: string | number): string {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return today ? times.format(date) : `${days.format(date)} ${times.format(date)}`;
}

/** A string as it is, and any other value as JSON. */
export const plain = (value: Json) => (typeof value === "string" ? value : JSON.stringify(value));

/** With a capital, unless it begins with what may be the name of a device or a file. */
export const sentence = (text: string) =>
  text.replace(/^[a-z](?=[a-z]*[ ,])/, (first) => first.toUpperCase());
