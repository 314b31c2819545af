import { type ReactNode, useEffect } from "react";

import { usePath } from "../address";
import { followEvents, lostAt } from "../api/events";
import { send } from "../api/http";
import { useOpenTasks, useOverview, usePrincipal } from "../api/queries";
import { forgetToken } from "../api/session";
import { useCell } from "../cell";
import { clock } from "../format";
import { Icon } from "../parts/Icon";
import { Link } from "../parts/Link";
import { sections } from "./sections";
import { Shortcuts } from "./Shortcuts";
import { toggleTheme } from "./theme";

async function signOut(): Promise<void> {
  await send("/sign-out", { body: {} }).catch(() => undefined); // A pasted token is only forgotten.
  forgetToken("");
  sessionStorage.clear(); // Drafts are not for whoever signs in next.
}

/** What surrounds every view. */
export function Frame({ children }: { children: ReactNode }) {
  const section = `/${usePath().split("/")[1] ?? ""}`;
  const principal = usePrincipal();
  const workspace = useOverview().data?.workspace;
  const held = useOpenTasks().data?.tasks.filter((task) => task.state === "held").length ?? 0;
  const lost = useCell(lostAt);
  useEffect(followEvents, []);

  return (
    <div className={lost ? "frame offline" : "frame"}>
      <button className="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <header className="bar">
        <Link to="/" className="brand">
          <img src="/icon.svg" alt="" />
          <b>Interlock</b>
          <span className="dim clip">{workspace}</span>
        </Link>
        <nav aria-label="Views">
          {sections.map(({ label, path, icon }) => (
            <Link key={path} to={path} aria-current={path === section ? "page" : undefined}>
              <Icon name={icon} />
              {label}
              {path === "/" && held > 0 && (
                <span className="count" title="Held tasks">
                  {held}
                </span>
              )}
            </Link>
          ))}
        </nav>
        <div className="account">
          <span className={lost ? "lamp bad" : "lamp good"}>{lost ? "Offline" : "Live"}</span>
          {principal && (
            <span className="clip wide-only" title={principal.region && `Confined to ${principal.region}`}>
              {principal.name} <span className="dim">{principal.role}</span> <code>{principal.region}</code>
            </span>
          )}
          <Shortcuts />
          <button className="bare" title="Light or dark" onClick={toggleTheme}>
            <Icon name="theme" />
          </button>
          <button className="bare" title="Sign out" onClick={() => void signOut()}>
            <Icon name="leave" />
          </button>
        </div>
      </header>
      {lost && (
        <div className="lost" role="alert">
          <b>The connection to the server was lost at {clock(lost)}.</b> What you see may be out of date.
          Trying again; if the server was stopped, <code>interlock ui</code> starts it.
        </div>
      )}
      <main tabIndex={-1}>{children}</main>
    </div>
  );
}
