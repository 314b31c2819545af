import { lazy, Suspense, useEffect, useRef } from "react";

import { usePath } from "../address";
import { ask } from "../api/http";
import { keepToken, signOutReason, token } from "../api/session";
import { Cell, useCell } from "../cell";
import { Home } from "../home/Home";
import { DevicePage } from "../network/DevicePage";
import { Network } from "../network/Network";
import { Empty, Loading } from "../parts/Notices";
import { Page } from "../parts/Page";
import { Services } from "../services/Services";
import { TaskPage } from "../tasks/TaskPage";
import { Tasks } from "../tasks/Tasks";
import { Boundary } from "./Boundary";
import { Frame } from "./Frame";
import { SignIn } from "./SignIn";

// These bring the editor, which the other views need not wait for.
const Plans = lazy(() => import("../plans/Plans"));
const P4 = lazy(() => import("../p4/P4"));

const redeeming = new Cell(false);

// `interlock ui` opens /#code=..., which is good for one token.
async function redeemCode(): Promise<void> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  redeeming.set(true);
  try {
    keepToken((await ask<{ token: string }>("/sign-in", { body: { code }, bearer: "" })).token, true);
  } catch {
    signOutReason.set("That sign-in link has been used, or is too old.");
  }
  redeeming.set(false);
}
addEventListener("hashchange", () => void redeemCode());
void redeemCode();

function View({ path }: { path: string }) {
  const [, section, subject] = path.split("/");
  if (section === "") return <Home />;
  if (section === "tasks" && !subject) return <Tasks />;
  if (section === "tasks" && /^\d+$/.test(subject ?? "")) return <TaskPage id={Number(subject)} />;
  if (section === "network") return subject === "device" ? <DevicePage /> : <Network />;
  if (section === "services") return <Services />;
  if (section === "plans") return <Plans id={subject} />;
  if (section === "p4") return <P4 />;
  return (
    <Page title="Not found">
      <Empty title="There is no page at this address" />
    </Page>
  );
}

export function App() {
  const path = usePath();
  const bearer = useCell(token);
  const waiting = useCell(redeeming);
  const shown = useRef(path);

  // As a browser would on loading a page, so that the keyboard starts at the new content.
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    document.querySelector("main")?.focus();
    scrollTo(0, 0);
  }, [path]);

  if (waiting) return <Loading />;
  if (!bearer) return <SignIn />;
  return (
    <Frame key={bearer}>
      <Boundary key={path}>
        <Suspense fallback={<Loading />}>
          <View path={path} />
        </Suspense>
      </Boundary>
    </Frame>
  );
}
