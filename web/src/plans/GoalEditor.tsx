import { useQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";

import { go } from "../address";
import { ask } from "../api/http";
import { useAction, useMayOperate } from "../api/queries";
import type { Diagnostic } from "../api/types";
import { useDraft } from "../parts/draft";
import { Editor } from "../parts/Editor";
import { FileButton } from "../parts/FileButton";
import { Problem } from "../parts/Notices";
import { Panel } from "../parts/Page";
import example from "./example.sfp?raw";

const typingPause = 400;
const noProblems: Diagnostic[] = [];
const keywords =
  "class extends action precondition postcondition constraint goal global devices links as in where forall exists " +
  "count connected paths capacity to by if then else not or run fact from cost true false null";

/** The problems in a text, once it has stopped changing. Undefined until they are known. */
function useCheck(source: string) {
  const [settled, setSettled] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(source), typingPause);
    return () => clearTimeout(timer);
  }, [source]);
  const check = useQuery({
    queryKey: ["check", settled],
    queryFn: () => ask<{ diagnostics: Diagnostic[] }>("/plans/check", { body: { source: settled } }),
    enabled: settled.trim() !== "",
  });
  return settled === source ? check.data?.diagnostics : undefined;
}

export function GoalEditor() {
  const [goal, setGoal] = useDraft("goal", { name: "goal", source: "" });
  const checked = useCheck(goal.source);
  const solve = useAction<{ id?: string; diagnostics?: Diagnostic[] }>("/plans");
  const mayOperate = useMayOperate();
  const ready = mayOperate && goal.source.trim() !== "" && !solve.isPending;

  const edit = (changes: Partial<typeof goal>) => {
    setGoal({ ...goal, ...changes });
    solve.reset();
  };
  const submit = () => {
    if (ready) solve.mutate(goal, { onSuccess: ({ id }) => id && go(`/plans/${id}`) });
  };
  const problems = solve.data?.diagnostics ?? checked ?? noProblems;

  const actions = (
    <>
      {goal.source === "" && (
        <button onClick={() => edit({ name: "upgrade-spines", source: example })}>Example</button>
      )}
      <FileButton
        label="Open file…"
        onRead={(files) => {
          for (const [name, source] of Object.entries(files))
            edit({ name: name.replace(/\.sfp$/, ""), source });
        }}
      />
    </>
  );

  return (
    <Panel title="Goal and constraints" actions={actions}>
      <Editor
        label="Goal and constraints, in SFp"
        hint="Write a task in SFp, or open one."
        keywords={keywords}
        text={goal.source}
        problems={problems}
        onChange={(source) => edit({ source })}
        onSubmit={submit}
      />
      <Problem error={solve.error} />
      <footer className="row wrap">
        <label className="check">
          Name{" "}
          <input value={goal.name} maxLength={60} onChange={({ target }) => edit({ name: target.value })} />
        </label>
        {checked && problems.length === 0 && <span className="lamp good">The syntax is sound</span>}
        <span className="dim end">
          {mayOperate ? "Solving changes nothing." : "Only an operator can solve and run plans."}
        </span>
        <button className="primary" disabled={!ready} onClick={submit}>
          {solve.isPending ? "Solving…" : "Solve"}
        </button>
      </footer>
    </Panel>
  );
}
