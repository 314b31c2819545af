import { useMutation } from "@tanstack/react-query";
import { useMemo } from "react";

import headers from "../../../examples/p4/headers.p4?raw";
import router from "../../../examples/p4/router.p4?raw";
import traffic from "../../../examples/p4/traffic.yaml?raw";
import { amended, go, useParameter } from "../address";
import { ask } from "../api/http";
import type { Cost, Diagnostic } from "../api/types";
import { AddressInput } from "../parts/AddressInput";
import { useDraft } from "../parts/draft";
import { Editor } from "../parts/Editor";
import { FileButton } from "../parts/FileButton";
import { Empty, Problem } from "../parts/Notices";
import { Page, Panel } from "../parts/Page";
import { CostReport } from "./CostReport";

type Files = Record<string, string>;

const example = { "router.p4": router, "headers.p4": headers, "traffic.yaml": traffic };
const targets = ["paper", "paper-words", "dpdk"];
const keywords =
  "#include #define action actions apply bit bool const control default else enum error exit extern header if in " +
  "inout int key out package parser return select size state struct switch table transition typedef";

// The program is the file that makes `main`, and a YAML file beside it is a profile of the traffic.
function rolesOf(files: Files) {
  const names = Object.keys(files);
  const profile = names.find((name) => /\.ya?ml$/.test(name));
  return {
    program: names.find((name) => /\)\s*main\s*;/.test(files[name] ?? "")) ?? names[0],
    traffic: profile && files[profile],
    files: Object.fromEntries(Object.entries(files).filter(([name]) => name !== profile)),
  };
}

export default function P4() {
  const [draft, setDraft] = useDraft<{ files: Files; shown: string }>("p4", {
    files: { "main.p4": "" },
    shown: "main.p4",
  });
  const { files, shown } = draft;
  const target = useParameter("target") || "paper";
  const rate = useParameter("rate") || "10G";
  const budget = useParameter("budget");
  const question = { target, ...(budget ? { budget } : { line_rate: rate }) };

  const cost = useMutation({
    mutationFn: ({ sent, asked }: { sent: Files; asked: typeof question }) => {
      const body = { ...rolesOf(sent), ...asked };
      return ask<Cost | { diagnostics: Diagnostic[] }>("/p4/cost", { body });
    },
    onSuccess: (answer, { sent }) => {
      const faulty = "diagnostics" in answer && answer.diagnostics[0]?.file;
      if (faulty && faulty in sent) setDraft({ files: sent, shown: faulty });
    },
  });
  const load = (loaded: Files) => {
    setDraft({ files: loaded, shown: rolesOf(loaded).program ?? "" });
    cost.mutate({ sent: loaded, asked: question });
  };
  const blank = Object.values(files).every((text) => text.trim() === "");
  const submit = () => !blank && cost.mutate({ sent: files, asked: question });
  const problems = useMemo(() => {
    const all = cost.data && "diagnostics" in cost.data ? cost.data.diagnostics : [];
    const elsewhere = ({ file, line, message }: Diagnostic) => ({
      line: 0,
      column: 0,
      message: file ? `in ${file}:${line}, ${message}` : message,
    });
    return all.map((problem) => (problem.file === shown ? problem : elsewhere(problem)));
  }, [cost.data, shown]);

  const settings = (
    <form className="line" action={() => void submit()}>
      <select
        aria-label="Target"
        value={target}
        onChange={(event) => go(amended({ target: event.target.value }), "replace")}
      >
        {targets.map((name) => (
          <option key={name} value={name}>
            Target: {name}
          </option>
        ))}
      </select>
      <AddressInput
        parameter="rate"
        label="Line rate"
        placeholder="Line rate: 10G"
        size={13}
        disabled={budget !== ""}
      />
      <AddressInput parameter="budget" label="Budget in cycles" placeholder="or cycle budget" size={17} />
      <button className="primary" disabled={blank || cost.isPending}>
        {cost.isPending ? "Working…" : "Work out the cost"}
      </button>
    </form>
  );

  return (
    <Page title="P4" heading="P4 cost" actions={settings}>
      <div className="columns even">
        <Panel
          title="Program"
          actions={
            <>
              {blank && <button onClick={() => load(example)}>Example</button>}
              <FileButton label="Open files…" multiple onRead={load} />
            </>
          }
        >
          <div className="tabs" role="group" aria-label="Files">
            {Object.keys(files).map((name) => (
              <button
                key={name}
                aria-pressed={name === shown}
                onClick={() => setDraft({ files, shown: name })}
              >
                {name}
              </button>
            ))}
          </div>
          <Editor
            key={shown}
            label="P4 program"
            hint="Paste a program, or open its files."
            keywords={keywords}
            text={files[shown] ?? ""}
            problems={problems}
            onChange={(text) => setDraft({ files: { ...files, [shown]: text }, shown })}
            onSubmit={submit}
          />
        </Panel>
        <div className="stack">
          <Problem error={cost.error} />
          {cost.data && "stages" in cost.data ? (
            <CostReport
              cost={cost.data}
              files={cost.variables.sent}
              stale={
                cost.variables.sent !== files ||
                JSON.stringify(cost.variables.asked) !== JSON.stringify(question)
              }
            />
          ) : (
            <Panel title="Cost">
              <Empty title={problems.length > 0 ? "The program has an error" : "Will it hold line rate?"}>
                {problems.length > 0
                  ? "It is shown below the editor."
                  : "See a program's cycles per packet against its budget, by stage and along its worst path. A YAML file opened with it is its traffic profile."}
              </Empty>
            </Panel>
          )}
        </div>
      </div>
    </Page>
  );
}
