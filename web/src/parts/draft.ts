import { useState } from "react";

/** State that outlives the view and a reload, though not the tab. */
export function useDraft<T>(name: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => readDraft(name) ?? initial);
  return [
    value as T,
    (next) => {
      saveDraft(name, next);
      setValue(next as object);
    },
  ];
}

const readDraft = (name: string): unknown =>
  JSON.parse(sessionStorage.getItem(`interlock.${name}`) ?? "null");

export function saveDraft(name: string, value: unknown): void {
  try {
    sessionStorage.setItem(`interlock.${name}`, JSON.stringify(value));
  } catch {
    // Too large to keep. It still lasts as long as the view.
  }
}
