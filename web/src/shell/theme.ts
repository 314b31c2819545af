import { Cell } from "../cell";

const key = "interlock.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export const theme = new Cell<"light" | "dark">("light");

function apply(): void {
  const dark = (localStorage.getItem(key) ?? (systemDark.matches ? "dark" : "light")) === "dark";
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  theme.set(dark ? "dark" : "light");
}

/** Changing back to the system's theme follows the system again. */
export function toggleTheme(): void {
  const dark = theme.get() === "light";
  if (dark === systemDark.matches) localStorage.removeItem(key);
  else localStorage.setItem(key, dark ? "dark" : "light");
  apply();
}

/** One of the colours in base.css, for drawing on a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

systemDark.addEventListener("change", apply);
apply();
