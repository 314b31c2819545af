import { useEffect, useState } from "react";

import { go } from "../address";
import { Dialog } from "../parts/Dialog";
import { Icon } from "../parts/Icon";
import { sections } from "./sections";

const isTyping = (target: EventTarget | null) =>
  target instanceof Element && target.closest("input, textarea, select, [contenteditable], dialog") !== null;

// Rows are the links that say data-row.
function moveAmongRows(by: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
  const at = rows.findIndex((row) => row === document.activeElement);
  rows[at < 0 ? 0 : at + by]?.focus();
}

const keys = [
  ...sections.map(({ key, label }) => [`g ${key}`, `Go to ${label}`]),
  ["j", "Next row"],
  ["k", "Previous row"],
  ["/", "Search or filter"],
  ["Ctrl+Enter", "Solve or cost what is in the editor"],
  ["?", "This list"],
];

/** Handles the keyboard's shortcuts, and is the button that lists them. */
export function Shortcuts() {
  const [listed, setListed] = useState(false);

  useEffect(() => {
    let previous = "";
    const press = (event: KeyboardEvent) => {
      if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target)) return;
      const section = previous === "g" && sections.find(({ key }) => key === event.key);
      previous = event.key;
      if (section) go(section.path);
      else if (event.key === "j" || event.key === "k") moveAmongRows(event.key === "j" ? 1 : -1);
      else if (event.key === "/") document.querySelector<HTMLElement>("main input[type=search]")?.focus();
      else if (event.key === "?") setListed(true);
      else return;
      event.preventDefault();
    };
    addEventListener("keydown", press);
    return () => removeEventListener("keydown", press);
  }, []);

  return (
    <>
      <button className="bare wide-only" title="Keyboard shortcuts" onClick={() => setListed(true)}>
        <Icon name="keyboard" />
      </button>
      {listed && (
        <Dialog title="Keyboard shortcuts" onClose={() => setListed(false)}>
          <dl className="facts">
            {keys.map(([key, meaning]) => (
              <div key={key}>
                <dt>
                  <kbd>{key}</kbd>
                </dt>
                <dd>{meaning}</dd>
              </div>
            ))}
          </dl>
        </Dialog>
      )}
    </>
  );
}
