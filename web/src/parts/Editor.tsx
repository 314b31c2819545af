import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef } from "react";

import type { Diagnostic } from "../api/types";
import { sentence } from "../format";

// SFp and P4 both write comments, strings and numbers as C does.
function languageWith(keywords: string) {
  const known = new Set(keywords.split(" "));
  return StreamLanguage.define({
    startState: () => ({ inComment: false }),
    token(stream, state) {
      if (state.inComment || stream.match("/*")) {
        state.inComment = !stream.match(/^.*?\*\//);
        if (state.inComment) stream.skipToEnd();
        return "comment";
      }
      if (stream.match(/^\/\/.*/)) return "comment";
      if (stream.match(/^"(\\.|[^"\\])*"?/)) return "string";
      if (stream.match(/^\d\w*/)) return "number";
      if (stream.match(/^[#$]?\w+/)) return known.has(stream.current()) ? "keyword" : null;
      stream.next();
      return null;
    },
  });
}

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--dim)" },
  { tag: tags.keyword, color: "var(--busy)" },
  { tag: tags.string, color: "var(--good)" },
  { tag: tags.number, color: "var(--drain)" },
]);

// From the place to the end of the word that starts there.
function rangeOf({ doc }: EditorState, { line, column }: Diagnostic) {
  const row = doc.line(Math.min(Math.max(line, 1), doc.lines));
  const from = Math.min(row.from + Math.max(column - 1, 0), row.to);
  return { from, to: from + (/^([\w$#.]+|.)/.exec(doc.sliceString(from, row.to))?.[0].length ?? 0) };
}

interface Props {
  label: string;
  text: string;
  hint: string;
  keywords: string;
  problems: Diagnostic[];
  onChange: (text: string) => void;
  /** On Ctrl+Enter. */
  onSubmit: () => void;
}

/** A code editor that marks problems where they are, and lists them below. Tab leaves it. */
export function Editor({ label, text, hint, keywords, problems, onChange, onSubmit }: Props) {
  const container = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const handlers = useRef({ onChange, onSubmit });
  useEffect(() => void (handlers.current = { onChange, onSubmit }));

  useEffect(() => {
    const submit = () => {
      handlers.current.onSubmit();
      return true;
    };
    const made = new EditorView({
      parent: container.current ?? undefined,
      extensions: [
        lintGutter(),
        lineNumbers(),
        history(),
        bracketMatching(),
        languageWith(keywords),
        syntaxHighlighting(colours),
        placeholder(hint),
        keymap.of([{ key: "Mod-Enter", run: submit }, ...defaultKeymap, ...historyKeymap]),
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of((update) => {
          if (update.transactions.some((change) => change.docChanged && !change.isUserEvent("load"))) {
            handlers.current.onChange(update.state.doc.toString());
          }
        }),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, [label, hint, keywords]);

  useEffect(() => {
    const shown = view.current;
    if (shown && shown.state.doc.toString() !== text) {
      shown.dispatch({ changes: { from: 0, to: shown.state.doc.length, insert: text }, userEvent: "load" });
    }
  }, [text, label, hint, keywords]);

  useEffect(() => {
    const shown = view.current;
    if (!shown) return;
    const marks = problems
      .filter(({ line }) => line > 0)
      .map((problem) => ({
        ...rangeOf(shown.state, problem),
        severity: "error" as const,
        message: problem.message,
      }));
    shown.dispatch(setDiagnostics(shown.state, marks));
  }, [problems, label]);

  const jumpTo = (problem: Diagnostic) => {
    const shown = view.current;
    shown?.dispatch({ selection: { anchor: rangeOf(shown.state, problem).from }, scrollIntoView: true });
    shown?.focus();
  };

  return (
    <>
      <div className="editor" ref={container} />
      <div aria-live="polite">
        {problems.map((problem, index) => (
          <button key={index} className="problem bad" onClick={() => jumpTo(problem)}>
            {problem.line > 0 && <b>Line {problem.line}</b>} {sentence(problem.message)}
          </button>
        ))}
      </div>
    </>
  );
}
