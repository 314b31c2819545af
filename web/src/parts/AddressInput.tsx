import { type ComponentProps, useCallback, useEffect, useState } from "react";

import { amended, go, type Parameters, useParameter } from "../address";

const typingPause = 150;

interface Props extends ComponentProps<"input"> {
  parameter: string;
  label: string;
  /** A parameter that loses its meaning when this one changes, such as a page. */
  resets?: string;
}

/** A text box whose value is a parameter of the address, which follows when the typing pauses or ends. */
export function AddressInput({ parameter, label, resets, ...rest }: Props) {
  const value = useParameter(parameter);
  const [typed, setTyped] = useState<string>();
  const settle = useCallback(() => {
    if (typed === undefined) return;
    const changes: Parameters = resets ? { [resets]: null } : {};
    go(amended({ ...changes, [parameter]: typed }), "replace");
    setTyped(undefined);
  }, [typed, parameter, resets]);
  useEffect(() => {
    const timer = setTimeout(settle, typingPause);
    return () => clearTimeout(timer);
  }, [settle]);

  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      autoCapitalize="off"
      {...rest}
      value={typed ?? value}
      onBlur={settle}
      onKeyDown={({ key }) => key === "Enter" && settle()}
      onChange={(event) => setTyped(event.target.value)}
    />
  );
}
