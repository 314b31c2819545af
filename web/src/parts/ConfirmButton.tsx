import { type ReactNode, useState } from "react";

import { useMayOperate } from "../api/queries";
import { Dialog } from "./Dialog";

interface Props {
  label: string;
  question: string;
  /** The label of the button that confirms. */
  answer: string;
  primary?: boolean;
  danger?: boolean;
  disabled?: boolean;
  onConfirm: (fields: FormData) => void;
  children: ReactNode;
}

/** A button for an operator, which changes the network only after a confirmation. */
export function ConfirmButton({
  label,
  question,
  answer,
  primary,
  danger,
  disabled,
  onConfirm,
  children,
}: Props) {
  const [asking, setAsking] = useState(false);
  const allowed = useMayOperate();
  return (
    <>
      <button
        className={primary ? "primary" : undefined}
        disabled={!allowed || disabled}
        title={allowed ? undefined : "This needs the role operator"}
        onClick={() => setAsking(true)}
      >
        {label}
      </button>
      {asking && (
        <Dialog
          title={question}
          onClose={() => setAsking(false)}
          confirm={{ label: answer, danger, run: onConfirm }}
        >
          {children}
        </Dialog>
      )}
    </>
  );
}
