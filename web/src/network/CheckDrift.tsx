import { useAction, useMayOperate } from "../api/queries";
import { countOf } from "../format";
import { ConfirmButton } from "../parts/ConfirmButton";
import { Problem } from "../parts/Notices";

interface Props {
  /** By default, all that the user may see. */
  devices?: { names: string[] };
  count: number;
}

/** Compares devices with the store. It only reads, but logging in to a whole fleet is worth a question. */
export function CheckDrift({ devices, count }: Props) {
  const check = useAction<{ unreadable: number }>("/drift/check");
  if (!useMayOperate()) return null;
  const run = () => check.mutate({ devices });
  return (
    <>
      <Problem error={check.error} />
      {check.data && check.data.unreadable > 0 && (
        <span className="lamp wait">{countOf(check.data.unreadable, "device")} could not be read</span>
      )}
      {count === 1 || check.isPending ? (
        <button disabled={check.isPending} onClick={run}>
          {check.isPending ? "Checking…" : "Check for drift"}
        </button>
      ) : (
        <ConfirmButton
          label="Check now…"
          question={`Check ${countOf(count, "device")} for drift?`}
          answer="Check"
          onConfirm={run}
        >
          <p>
            Interlock will connect to each and compare it with the store. This changes nothing and takes no
            lock.
          </p>
        </ConfirmButton>
      )}
    </>
  );
}
