import { useRef } from "react";

interface Props {
  label: string;
  multiple?: boolean;
  /** Gets each chosen file's text, by its name. */
  onRead: (files: Record<string, string>) => void;
}

export function FileButton({ label, multiple, onRead }: Props) {
  const input = useRef<HTMLInputElement>(null);
  const read = async (files: File[]) => {
    const texts = await Promise.all(files.map(async (file) => [file.name, await file.text()] as const));
    if (texts.length > 0) onRead(Object.fromEntries(texts));
  };
  return (
    <>
      <button onClick={() => input.current?.click()}>{label}</button>
      <input
        ref={input}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ target }) => {
          void read([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
