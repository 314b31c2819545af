import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { ask } from "../api/http";
import { keepToken, signOutReason } from "../api/session";
import { useCell } from "../cell";
import { Notice, Problem } from "../parts/Notices";

export function SignIn() {
  const reason = useCell(signOutReason);
  const [text, setText] = useState("");
  const [lasting, setLasting] = useState(false);
  const attempt = useMutation({
    mutationFn: async (bearer: string) => {
      if (!/^[!-~]+$/.test(bearer)) throw new Error("that is not a token");
      await ask("/whoami", { bearer });
      keepToken(bearer, lasting);
    },
  });

  return (
    <main className="sign-in">
      <title>Sign in · Interlock</title>
      <form
        className="panel stack"
        onSubmit={(event) => {
          event.preventDefault();
          attempt.mutate(text.trim());
        }}
      >
        <h1>
          <img src="/icon.svg" alt="" /> Sign in to Interlock
        </h1>
        {reason && !attempt.error && <Notice tone="wait">{reason}</Notice>}
        <p className="dim">
          Run <code>interlock ui</code> in the workspace, or paste a token from{" "}
          <code>interlock token create</code>.
        </p>
        <label className="field">
          Token
          <input
            type="password"
            autoComplete="off"
            autoFocus
            required
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        </label>
        <label className="check">
          <input type="checkbox" checked={lasting} onChange={(event) => setLasting(event.target.checked)} />
          Stay signed in on this computer
        </label>
        <Problem error={attempt.error} />
        <button className="primary" disabled={attempt.isPending}>
          Sign in
        </button>
      </form>
    </main>
  );
}
