import { useState } from "react";

import { useAction, useApi, useMayOperate } from "../api/queries";
import type { Matches, Task, Undo } from "../api/types";
import { countOf } from "../format";
import { ConfirmButton } from "../parts/ConfirmButton";
import { DeviceNames } from "../parts/Link";
import { Loaded, Notice, Problem } from "../parts/Notices";
import { Panel } from "../parts/Page";
import { Some } from "../parts/Some";

function UndoList({ undos, brief }: { undos: Undo[]; brief?: boolean }) {
  return (
    <div className="undos" role="list" aria-label="Rollback plan">
      <Some of={undos}>
        {({ op, devices, step }, index) => (
          <div key={index} className="row" role="listitem">
            <span className="ordinal">{index + 1}</span>
            <b className="mono op">{op}</b>
            {brief ? countOf(devices.length, "device") : <DeviceNames names={devices} most={3} />}
            <span className="dim end wide-only">undoes step {step}</span>
          </div>
        )}
      </Some>
    </div>
  );
}

function Irreversible({ task }: { task: Task }) {
  if (task.irreversible.length === 0) return null;
  return (
    <Notice tone="wait" title="Some steps cannot be undone">
      {task.irreversible.map(({ op, devices, step }) => (
        <span key={step}>
          Step {step}, <code>{op}</code>, on <DeviceNames names={devices} />
        </span>
      ))}
    </Notice>
  );
}

// The plan that will run, on just the devices that the server finds the pattern to match.
function Chosen({ task, pattern }: { task: Task; pattern: string }) {
  const matches = useApi<Matches>(
    "/devices",
    { pattern, mark: "held", limit: 10_000 },
    { enabled: pattern !== "" },
  );
  if (!pattern) return <UndoList undos={task.rollback} brief />;
  return (
    <Loaded query={matches}>
      {({ devices, next }) => {
        if (next)
          return <Notice tone="wait">The pattern matches too many devices to show their steps.</Notice>;
        const names = new Set(devices.map(({ name }) => name));
        const undos = task.rollback
          .map((undo) => ({ ...undo, devices: undo.devices.filter((name) => names.has(name)) }))
          .filter((undo) => undo.devices.length > 0);
        return undos.length > 0 ? (
          <UndoList undos={undos} brief />
        ) : (
          <Notice tone="wait">The pattern matches none of its devices in the inventory.</Notice>
        );
      }}
    </Loaded>
  );
}

function Options({ task, rollback }: { task: Task; rollback?: boolean }) {
  const [pattern, setPattern] = useState("");
  return (
    <>
      {rollback && <Chosen task={task} pattern={pattern} />}
      <details className="options">
        <summary>Options</summary>
        <div className="stack">
          <label className="field">
            Only the devices that match this pattern
            <input
              name="pattern"
              className="mono"
              spellCheck={false}
              onChange={({ target }) => setPattern(target.value)}
            />
          </label>
          <label className="check">
            <input type="checkbox" name="assume_ended" />I have checked that the operations in doubt have
            ended
          </label>
          {rollback && task.irreversible.length > 0 && (
            <label className="check">
              <input type="checkbox" name="skip_irreversible" />
              Pass over the steps that cannot be undone
            </label>
          )}
          {rollback && (
            <label className="field">
              Override the rules, for this reason
              <input name="override_rules" />
            </label>
          )}
        </div>
      </details>
    </>
  );
}

function remedyOf(fields: FormData): object {
  const pattern = fields.get("pattern");
  return {
    devices: pattern ? { pattern } : undefined,
    assume_ended: fields.has("assume_ended"),
    skip_irreversible: fields.has("skip_irreversible"),
    override_rules: fields.get("override_rules") || undefined,
  };
}

/** A held task's rollback plan, and the two ways to end it. */
export function WayBack({ task }: { task: Task }) {
  const rollback = useAction(`/tasks/${task.id}/rollback`);
  const release = useAction(`/tasks/${task.id}/release`);
  const mayOperate = useMayOperate();
  const busy = rollback.isPending || release.isPending || task.progress !== undefined;
  const latest = rollback.submittedAt > release.submittedAt ? rollback : release;

  const actions = (
    <>
      {!mayOperate && <span className="dim">Only an operator can do this</span>}
      <ConfirmButton
        label="Release…"
        question={`Release task ${task.id} without rolling back?`}
        answer="Release"
        danger
        disabled={busy}
        onConfirm={(fields) => release.mutate(remedyOf(fields))}
      >
        <p>
          The devices stay as they are now, <b>drained ones too</b>. The writes that completed are committed,
          those in doubt are marked unknown, and the locks are freed. The rollback plan is then gone for good.
        </p>
        <Options task={task} />
      </ConfirmButton>
      <ConfirmButton
        label="Roll back…"
        question={`Roll back task ${task.id}?`}
        answer="Roll back"
        primary
        disabled={busy}
        onConfirm={(fields) => rollback.mutate(remedyOf(fields))}
      >
        <p>These steps will run in order. If one fails, the task stays held.</p>
        <Irreversible task={task} />
        <Options task={task} rollback />
      </ConfirmButton>
    </>
  );

  return (
    <Panel title="The way back" actions={actions}>
      <Problem error={latest.error} />
      <Irreversible task={task} />
      <UndoList undos={task.rollback} />
      {task.rollback.length === 0 && (
        <p className="row dim">
          {task.progress ? "The rollback is running." : "There is nothing left to undo."}
        </p>
      )}
    </Panel>
  );
}
