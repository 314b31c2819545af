import { useAction } from "../api/queries";
import type { Task } from "../api/types";
import { ConfirmButton } from "../parts/ConfirmButton";
import { Problem } from "../parts/Notices";

/** Cancels a task that waits or runs, or stops the rollback of one that is held. */
export function CancelButton({ task }: { task: Task }) {
  const cancel = useAction(`/tasks/${task.id}/cancel`);
  const held = task.state === "held";
  if (task.ended || (held && !task.progress && !task.waits_for)) return null;
  return (
    <>
      <Problem error={cancel.error} />
      <ConfirmButton
        label={held ? "Stop the rollback…" : "Cancel task…"}
        question={held ? `Stop the rollback of task ${task.id}?` : `Cancel task ${task.id}?`}
        answer={held ? "Stop the rollback" : "Cancel the task"}
        danger
        disabled={cancel.isPending}
        onConfirm={() => cancel.mutate({})}
      >
        <p>
          Operations that are running will end, and no more will start.{" "}
          {held
            ? "The task stays held."
            : "If it has touched a device, it is held or rolled back, as it asked."}
        </p>
      </ConfirmButton>
    </>
  );
}
