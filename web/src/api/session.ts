// The token that signs the page's requests. It is no cookie, so no other site's request can carry it.

import { Cell } from "../cell";

const key = "interlock.token";

export const token = new Cell(sessionStorage.getItem(key) ?? localStorage.getItem(key));

/** Why the user is signed out, if it was not their wish. */
export const signOutReason = new Cell("");

/** A lasting token is shared by the browser's tabs. Any other ends with this one. */
export function keepToken(value: string, lasting: boolean): void {
  forgetToken("");
  (lasting ? localStorage : sessionStorage).setItem(key, value);
  token.set(value);
}

export function forgetToken(reason: string): void {
  for (const storage of [sessionStorage, localStorage]) {
    if (storage.getItem(key) === token.get()) storage.removeItem(key);
  }
  signOutReason.set(reason);
  token.set(null);
}

addEventListener("storage", () => token.set(sessionStorage.getItem(key) ?? localStorage.getItem(key)));
