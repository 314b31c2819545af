import { type ReactNode, useEffect, useId, useRef } from "react";

interface Props {
  title: string;
  onClose: () => void;
  /** Makes it a question. Enter confirms only on that very button, which never starts with the focus. */
  confirm?: { label: string; danger?: boolean; run: (fields: FormData) => void };
  children: ReactNode;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, confirm, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const wayOut = useRef<HTMLButtonElement>(null);
  const id = useId();
  useEffect(() => {
    if (!dialog.current?.open) dialog.current?.showModal();
    wayOut.current?.focus();
  }, []);

  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <form
        method="dialog"
        className="stack"
        onKeyDown={(event) => {
          if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
        }}
        onSubmit={(event) => confirm?.run(new FormData(event.currentTarget))}
      >
        <h2 id={id}>{title}</h2>
        {children}
        <footer className="line">
          <button ref={wayOut} type="button" onClick={() => dialog.current?.close()}>
            {confirm ? "Go back" : "Close"}
          </button>
          {confirm && <button className={confirm.danger ? "danger" : "primary"}>{confirm.label}</button>}
        </footer>
      </form>
    </dialog>
  );
}
